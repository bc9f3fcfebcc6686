// @module-tag posix
// @module-tag slow
// The hook file is invalid, in the middle of a save, or not on the disk, and its gates must not be off in silence.
import { renameSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { denial, dispatchPlace, headlessHosts, payloadOf, told } from '../support/dispatch';
import { blockedWith, gitGate, gitPlace, installedPlace, PASSED } from '../support/git-gates';
import { expectGone, kill } from '../support/processes';
import { gate, says } from '../support/scratch';

const REFUSAL = { decision: 'block', reason: 'Not here' };
const BOTH = [gate('guard', REFUSAL), gitGate('refuse', 'pre-commit', REFUSAL)];

/** Calls the entry that `install claude` wrote, as the agent would. */
async function callEntry(place, cwd = place.work.path) {
  const { hooks } = JSON.parse(place.work.read('.claude/settings.local.json'));
  const { command } = hooks.PreToolUse[0].hooks[0];
  const running = place.start('sh', ['-c', command], { cwd });
  running.child.stdin.end(JSON.stringify(payloadOf('claude', 'PreToolUse', place)));
  await running.closed;
  return running.output && JSON.parse(running.output);
}

describe('while the hook file is invalid', () => {
  const rule = (keys?) => gate('rule', { commands: 'npm publish', ...REFUSAL, ...keys });

  test.each([
    ['widened', [rule({ comands: 'echo' })]],
    ['added with a misspelt trigger', [rule(), rule({ id: 'new', trigger: 'PreTolUse' })]],
    ['cut off', '{ "hooks": [{ "id": '],
  ])('each call is told of a rule that was %s', async (_how, hooks) => {
    const { work, dispatch } = dispatchPlace([rule()]);
    expect(await dispatch('claude', 'PreToolUse')).toBeUndefined();
    work.writeHooks(hooks);
    const notice = { systemMessage: expect.stringMatching(/^Agent Hooks: a hook file is invalid/) };
    for (const event of ['PreToolUse', 'PreToolUse', 'PostToolUse', 'Stop'])
      expect(await dispatch('claude', event)).toEqual(notice);
  });

  test.each([
    ['rule', { decision: 'allow' }],
    ['script', says({ decision: 'allow' })],
  ])('its last valid version grants nothing by a %s', async (_kind, action) => {
    const grant = gate('grant', { trigger: 'PermissionRequest', matcher: '.*', ...action });
    const { work, dispatch } = dispatchPlace([grant]);
    const ask = () => dispatch('claude', 'PermissionRequest');
    expect((await ask()).hookSpecificOutput.decision).toEqual({ behavior: 'allow' });
    work.writeHooks('{ "hooks": [,] }');
    expect(await ask()).toEqual(told('is invalid'));
    work.writeHooks([grant]);
    expect((await ask()).hookSpecificOutput.decision).toEqual({ behavior: 'allow' });
  });

  test.each([
    '{ "hooks": [{ "id": "a", "trigger": "pre-comit", "command": "false" }] }',
    '{ "hooks": [{ "id": "a", "trig',
  ])('each commit and push names %s, which was never valid', async (text) => {
    const { work, commit, git } = await installedPlace([]);
    work.writeHooks(text);
    const named = { code: 0, output: expect.stringContaining('a hook file is invalid') };
    expect([await commit(), await commit()]).toEqual([named, named]);
    expect(await git(['push', '-q', 'origin', 'main'])).toEqual(named);
    work.writeHooks([]);
    expect(await commit()).toEqual(PASSED);
  });
});

test.each([
  ['the file', '.kiro/hooks.json', true],
  ['the file', '.kiro/hooks.json', false],
  ['its folder', '.kiro', true],
])(
  'no call passes while a save renames %s away (%s, with a host: %s)',
  async (_, name, hasHost) => {
    const place = await installedPlace(BOTH);
    const { work } = place;
    await cli(place, ['install', 'claude']);
    expect(await callEntry(place)).toEqual(denial('Not here'));
    if (!hasHost) {
      const hosts = headlessHosts(place);
      for (const pid of hosts) kill(pid, 'SIGTERM');
      await expectGone(hosts);
    }
    renameSync(work.at(name), work.at(`${name}~`));
    // The wait is the editor's gap, and no result depends on its length.
    const saved = setTimeout(300).then(() => renameSync(work.at(`${name}~`), work.at(name)));
    const answers = await Promise.all([callEntry(place), callEntry(place), place.commit(), saved]);
    expect(answers).toEqual([
      denial('Not here'),
      denial('Not here'),
      { code: 1, output: 'The hook "refuse" blocked the commit.\nNot here\n' },
      undefined,
    ]);
  },
);

describe('a hook file that a sparse checkout leaves out', () => {
  test.each([['--cone'], ['--no-cone'], ['--sparse-index']])('applies, with %s', async (flag) => {
    const place = gitPlace(BOTH);
    place.work.git('sparse-checkout', 'set', flag, 'src');
    await place.install();
    await cli(place, ['install', 'claude']);
    expect(await place.commit()).toEqual(blockedWith('Not here'));
    expect(await callEntry(place)).toEqual(denial('Not here'));
    expect(await place.commit()).toEqual(blockedWith('Not here'));
    expect((await cli(place, ['check', '--all-files'])).code).toBe(1);
    expect((await cli(place, ['doctor'])).stdout).toContain("read from git's index");
    expect(place.work.has('.kiro')).toBe(false);
  });

  test('applies in a linked worktree, in place of the main checkout’s', async () => {
    const { work, commit } = await installedPlace(BOTH);
    work.git('worktree', 'add', '--detach', '../linked');
    const tree = work.child('../linked');
    tree.git('sparse-checkout', 'set', 'src');
    work.writeHooks([]);
    expect(await commit({ cwd: tree.path })).toEqual(blockedWith('Not here'));
  });

  test('applies when a branch brings it to a host that is running', async () => {
    const place = gitPlace(BOTH);
    const { work, home } = place;
    home.writeHooks([gate('own', { command: 'true' })]);
    work.git('checkout', '-b', 'bare');
    work.git('rm', '-r', '.kiro');
    work.commit('No hooks');
    work.git('sparse-checkout', 'set', 'src');
    await cli(place, ['install', 'claude']);
    expect(await callEntry(place)).toBe('');
    work.git('checkout', 'main');
    expect(await callEntry(place)).toMatchObject(denial('Not here'));
  });

  test('is told from one that the person deleted', async () => {
    const { work, commit } = await installedPlace(BOTH);
    work.git('sparse-checkout', 'set', '.kiro');
    work.remove('.kiro');
    expect(await commit()).toEqual({ code: 0, output: expect.stringContaining('no longer hold') });
  });
});

test.each([
  ['{}', {}],
  ['no name', { tool_input: { command: 'cat .env' } }],
  ['no arguments', { tool_name: 'Bash' }],
  ['text as its arguments', { tool_name: 'Bash', tool_input: 'cat .env' }],
  ['a list as its arguments', { tool_name: 'Read', tool_input: ['.env'] }],
])('a tool call with %s is blocked', async (_name, payload) => {
  const { dispatch } = dispatchPlace([gate('env', { guard: 'secret-files' })]);
  expect(await dispatch('claude', 'PreToolUse', {}, { input: JSON.stringify(payload) })).toEqual(
    denial('The payload cannot be read'),
  );
});
