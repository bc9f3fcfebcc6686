// @module-tag posix
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { denial, dispatchPlace, payloadOf } from '../support/dispatch';
import { blocksOf, hookFileOf } from '../support/guide';
import { githubToken } from '../support/secrets';
import { expectAsShown } from './reader';

const PAGE = 'docs/guides/guard-an-agent.md';

test("the guards answer Claude Code's calls through the installed entries", async () => {
  const place = dispatchPlace(hookFileOf(PAGE));
  const { work, home, state } = place;
  expectAsShown(PAGE, 'agent-hooks test', (await cli(place, ['test'])).stdout);
  expect((await cli(place, ['install', 'claude'])).code).toBe(0);

  /** Starts the entry as the agent would. The command is only ever judged. */
  function ask(event, command, more = {}) {
    const { hooks } = JSON.parse(work.read('.claude/settings.local.json'));
    const payload = payloadOf('claude', event, place);
    const { status, stdout } = spawnSync('sh', ['-c', hooks[event][0].hooks[0].command], {
      cwd: work.path,
      env: { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path },
      input: JSON.stringify({ ...payload, tool_input: { command }, ...more }),
      encoding: 'utf8',
    });
    expect(status).toBe(0);
    return stdout ? JSON.parse(stdout) : undefined;
  }

  expect(ask('PreToolUse', 'ls')).toBeUndefined();
  expect(ask('PreToolUse', 'cat .env')).toEqual(denial(blocksOf(PAGE, 'text')[0].trim()));
  expect(ask('PreToolUse', 'git push --force')).toEqual(denial('history'));
  expect(ask('PreToolUse', 'echo {} > .kiro/hooks.json')).toEqual(denial('hooks.json'));
  expect(ask('PreToolUse', 'npm publish').hookSpecificOutput.permissionDecision).toBe('ask');
  const tool_response = { stdout: `key ${githubToken}`, stderr: '' };
  expect(JSON.stringify(ask('PostToolUse', 'env', { tool_response }))).toContain('key [REDACTED]');

  const stopped = await cli(place, ['history', '--decision', 'block,ask', '--json']);
  expect(stopped.json().map((run) => run.hook)).toEqual([
    'no-env',
    'safe',
    'keep-hooks',
    'no-publish',
  ]);
});
