// @module-tag posix
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { example } from '../support/example';
import { startHost } from '../support/host';
import { bash, toolCall } from '../support/scratch';
import { githubToken } from '../support/secrets';

describe('agent-guards', () => {
  const start = () => startHost(undefined, {}, example('agent-guards'));

  test.each(['a plain folder', 'a repository'])('its own tests pass in %s', async (kind) => {
    const place = example('agent-guards');
    if (kind === 'a repository') place.work.init();
    const { code, stdout, stderr } = await cli(place, ['test']);
    expect([code, stderr], stdout).toEqual([0, '']);
    expect(stdout).toContain('15 passed, 0 missed.');
  });

  test('6.6 it blocks .env, its own files and destructive commands, and asks before a release', async () => {
    const { emit } = await start();
    const cases = [
      [toolCall('Read', { file_path: 'app/.env' }), 'block'],
      [toolCall('Read', { file_path: '.env.example' }), undefined],
      [toolCall('Edit', { file_path: '.kiro/hooks.json' }), 'block'],
      [toolCall('Read', { file_path: '.kiro/hooks.json' }), undefined],
      [bash('echo {} >.claude/settings.local.json'), 'block'],
      [toolCall('Write', { file_path: '.kiro/tool-budget.mjs' }), 'block'],
      [toolCall('Write', { file_path: '.kiro/specs/login/tasks.md' }), undefined],
      [bash('git push origin main --force'), 'block'],
      [bash('npm publish'), 'ask'],
      [bash('git push --force-with-lease; rm -rf node_modules'), undefined],
    ];
    for (const [event, decision] of cases)
      expect([event, (await emit(event)).decision]).toEqual([event, decision]);
  });

  test('6.6 it gives the conventions before an edit, and logs the write after it', async () => {
    const { emit, work } = await start();
    const edit = toolCall('Edit', { file_path: 'src/a.ts' });
    expect((await emit(edit)).additionalContext).toContain('In src/a.ts, indent');
    await emit({ ...edit, hook_event_name: 'PostToolUse' });
    expect(work.read('agent-writes.log')).toMatch(/^\d{4}-\S+Z api src\/a\.ts\n$/);
  });

  test('it keeps the agent going while the tests fail, and not where there are none', async () => {
    const { emit, work } = await start();
    const stop = () => emit({ hook_event_name: 'Stop' });
    expect(await stop()).toEqual({});
    work.write('package.json', '{ "scripts": { "test": "cat fixed" } }');
    expect(await stop()).toEqual({ decision: 'block', reason: expect.stringContaining('No such') });
    work.write('fixed');
    expect(await stop()).toEqual({});
  });

  test('6.6 it ends a turn after 50 tool calls, and the next turn starts afresh', async () => {
    const { emit } = await start();
    for (let n = 0; n < 50; n++) expect(await emit(bash('ls'))).toEqual({});
    expect(await emit(bash('ls'))).toMatchObject({ decision: 'block', continue: false });
    expect(await emit(bash('ls', { sessionID: 'another' }))).toEqual({});
    await emit({ hook_event_name: 'UserPromptSubmit' });
    expect(await emit(bash('ls'))).toEqual({});
  });
});

test('6.6 custom-tool answers a tool from a hook, through the built library', () => {
  const { work, home } = example('custom-tool');
  symlinkSync(resolve('.'), work.init().child('node_modules').at('agent-hooks'));
  const options = {
    cwd: work.path,
    env: { PATH: process.env.PATH, HOME: home.path },
    encoding: 'utf8',
  };
  expect(execFileSync(process.execPath, ['agent.mjs', 'CurrentBranch'], options)).toBe('main\n');
});

test('secret-scan blocks a staged token without showing it', async () => {
  const place = example('secret-scan');
  const stage = (text) => place.work.git('add', place.work.write('a.js', text));
  place.work.init().git('config', 'color.ui', 'always');
  stage(`key = ${githubToken}`);
  expect(await cli(place, ['emit', 'GitPreCommit'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('+key = [REDACTED]'),
  });
  stage('key = process.env.KEY');
  expect((await cli(place, ['emit', 'GitPreCommit'])).code).toBe(0);
});
