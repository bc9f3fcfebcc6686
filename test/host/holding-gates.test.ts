// @module-tag posix
// @module-tag slow
// What git brings can only tighten: real git, the installed entry, and the host that the entry starts.
import { execFile } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli, startWatch } from '../support/cli';
import { denial, headlessHosts, payloadOf, told } from '../support/dispatch';
import { gitGate, gitPlace } from '../support/git-gates';
import { kill } from '../support/processes';
import { gate } from '../support/scratch';

const FORCE = 'git push --force';
const REWRITES = "the remote's history";
const RULE = gate('no-push', { commands: 'git push', decision: 'block', reason: 'Not here.' });
const BLOCKS = "{ decision: 'block', reason: 'Approved code.' }";

function commitAll(folder) {
  folder.git('add', '--all');
  folder.git('commit', '--quiet', '--allow-empty', '--message', 'Change');
}

/** Claude Code is connected on `main`, and a colleague has pushed the branch `theirs`. */
async function project(onMain, onBranch, installed = ['claude']) {
  const place = gitPlace([]);
  const { work, home, state, root } = place;
  onMain(work);
  commitAll(work);
  root.git('clone', '--quiet', work.path, 'clone');
  const clone = root.child('clone');
  onBranch(clone);
  commitAll(clone);
  clone.git('push', '--quiet', 'origin', 'HEAD:refs/heads/theirs');
  expect(await cli(place, ['install', ...installed])).toMatchObject({ code: 0 });
  const file = `.claude/settings${installed.includes('--shared') ? '' : '.local'}.json`;
  const settings = work.read(file);
  work.write('.git/info/exclude', '.claude\n');

  let sessions = 0;
  function send(name, changes = {}, cwd = work.path) {
    const [{ hooks }] = JSON.parse(settings).hooks[name];
    const env = { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path };
    const payload = { ...payloadOf('claude', name, place), session_id: `s${sessions++}`, cwd };
    return new Promise((resolve, reject) => {
      const options = { cwd, env: { ...env, CLAUDE_PROJECT_DIR: cwd } };
      execFile('sh', ['-c', hooks[0].command], options, (error, stdout) =>
        error ? reject(new Error(error.message)) : resolve(stdout ? JSON.parse(stdout) : undefined),
      ).stdin.end(JSON.stringify({ ...payload, ...changes }));
    });
  }
  async function endHost() {
    for (const pid of headlessHosts(place)) kill(pid, 'SIGTERM');
    await expect.poll(() => headlessHosts(place)).toEqual([]);
  }
  return {
    ...place,
    clone,
    send,
    endHost,
    call: (command = FORCE, more = {}, cwd?) =>
      send('PreToolUse', { tool_input: { command }, ...more }, cwd),
    approve: (...ids) => cli(place, ['approve', ...ids]),
  };
}

const hooks = (file) => (folder) => folder.writeHooks(file);
const held = (reason, what) => ({ ...denial(reason), ...told(what) });

describe('an approved rule stays in force, until the change is approved, on a branch', () => {
  test.each([
    ['with no hook file', (clone) => clone.remove('.kiro')],
    ['with an empty file', hooks('')],
    ['with no hooks', hooks([])],
    ['with only a pattern', hooks({ secretPatterns: ['acme_[a-z]{8}'] })],
    ['that switches it off', hooks([{ ...RULE, enabled: false }])],
    ['that narrows it', hooks([{ ...RULE, commands: 'git push --mirror' }])],
    ['that moves it', hooks([{ ...RULE, trigger: 'PermissionRequest' }])],
    ['that makes it a grant', hooks([{ ...RULE, commands: 'ls', decision: 'allow' }])],
  ])('%s', async (_how, onBranch) => {
    const { work, call, approve } = await project(hooks([RULE]), onBranch);
    work.git('checkout', 'theirs');
    expect(await call()).toEqual(held('Not here.', 'agent-hooks approve'));
    const { code, stdout } = await approve();
    expect([code, stdout]).toEqual([0, expect.stringMatching(/- +"commands": "git push",/)]);
    expect((await call())?.hookSpecificOutput).toBeUndefined();
    work.git('checkout', 'main');
    expect(await call()).toMatchObject(denial('Not here.'));
  });
});

test('a kept gate is not counted as the file’s, and each place says what approving does to it', async () => {
  const place = await project(hooks([RULE]), hooks([]));
  place.work.git('checkout', 'theirs');
  const removes = 'Approving removes no-push.';
  expect(await place.call('ls')).toEqual(told(removes));
  const { stdout } = await cli(place, ['doctor']);
  expect(stdout).toContain('is valid, with 0 hook(s)');
  expect(stdout).toContain(removes);
  expect((await place.approve()).stdout).toContain(removes);
});

describe('a guard stays', () => {
  const guard = gate('safe', { guard: 'destructive-commands' });
  const bare = (clone) => clone.remove('.kiro');

  test.each(['a running host', 'watch'])('under %s, and is silent once back', async (host) => {
    const place = await project(hooks([guard]), bare);
    const { work, call, send, endHost } = place;
    if (host === 'watch') await startWatch(place);
    expect(await call()).toEqual(denial(REWRITES));
    work.git('checkout', 'theirs');
    expect(await call('ls', { session_id: 'one' })).toEqual(told('safe (removed)'));
    expect(await call('ls', { session_id: 'one' })).toBeUndefined();
    expect(await send('UserPromptSubmit', { session_id: 'one' })).toEqual(told('safe (removed)'));
    await endHost();
    expect(await call()).toEqual(held(REWRITES, 'safe (removed)'));
    work.git('checkout', 'main');
    expect(await call()).toEqual(denial(REWRITES));
  });

  test.each([
    ['a merge', (work) => work.git('merge', 'theirs')],
    ['a reset', (work) => work.git('reset', '--hard', 'theirs')],
    ['a restore', (work) => work.git('restore', '--source=theirs', '.kiro')],
    ['a squash', (work) => work.git('merge', '--squash', 'theirs')],
    [
      'a checkout that I edit',
      (work) => [work.git('checkout', 'theirs'), work.writeHooks([gate('x', { command: 'true' })])],
    ],
  ])('through %s', async (_how, bring) => {
    const { work, call } = await project(hooks([guard]), hooks([]));
    bring(work);
    expect(await call()).toEqual(held(REWRITES, 'safe (removed)'));
  });

  test('against an exception, and behind an invalid file', async () => {
    const { work, clone, call, approve, endHost } = await project(
      hooks([guard]),
      hooks([{ ...guard, except: 'git push' }]),
    );
    work.git('checkout', 'theirs');
    expect(await call()).toEqual(held(REWRITES, 'safe (changed: definition)'));
    await endHost();
    clone.commit('Break', '.kiro/hooks.json', '{ "hooks": [');
    work.git('pull', '--ff-only', clone.path, 'main');
    expect(await call()).toMatchObject(denial(REWRITES));
    expect(await approve()).toMatchObject({ code: 2, stderr: expect.stringContaining('invalid') });
  });

  test('that I never committed, when a stash takes it', async () => {
    const { work, call } = await project(hooks([]), bare);
    // The reflog has whole seconds, so a commit just before a host's look can seem to follow it.
    const log = work.read('.git/logs/HEAD');
    work.write('.git/logs/HEAD', log.replace(/> \d+ /g, '> 4000000000 '));
    work.writeHooks([guard]);
    expect(await call()).toEqual(denial(REWRITES));
    work.git('stash');
    expect(await call()).toEqual(held(REWRITES, 'safe (removed)'));
  });

  test('on an older commit that I had been on before', async () => {
    const { work, call } = await project(hooks([]), hooks([guard]));
    work.git('merge', 'theirs');
    expect(await call()).toEqual(denial(REWRITES));
    work.git('checkout', 'HEAD~1');
    expect(await call()).toEqual(held(REWRITES, 'safe (removed)'));
  });

  test('in a new worktree that a shared entry speaks for', async () => {
    const place = await project(hooks([guard]), bare, ['claude', '--shared']);
    const { work, root, call } = place;
    work.git('worktree', 'add', root.at('tree'), 'theirs');
    root.write('tree/.claude/settings.json', work.read('.claude/settings.json'));
    expect(await call(FORCE, {}, root.at('tree'))).toEqual(held(REWRITES, 'safe (removed)'));
  });

  test('with the secret patterns that it needs', async () => {
    const hide = { id: 'hide', trigger: 'PostToolUse', guard: 'secret-output' };
    const { work, send, approve } = await project(
      hooks({ hooks: [hide], secretPatterns: ['acme_[a-z]{8}'] }),
      hooks([hide]),
    );
    work.git('checkout', 'theirs');
    const result = () => send('PostToolUse', { tool_response: { stdout: 'is acme_abcdefgh' } });
    expect(JSON.stringify(await result())).toContain('REDACTED');
    expect((await approve('secretPatterns')).stdout).toContain('- "acme_[a-z]{8}"');
    expect(await result()).toBeUndefined();
  });
});

describe('approved code runs in place of what git brought', () => {
  const withModule = (answer) => (work) => {
    work.write('.kiro/lib/answer.mjs', `export const answer = ${answer};`);
    work.write(
      '.kiro/gate.mjs',
      "import { answer } from './lib/answer.mjs';\nimport 'installed';\nexport default () => answer;",
    );
    work.write('.gitignore', 'node_modules\n');
    work.write('node_modules/installed/index.js');
    work.writeHooks([gate('code', { module: '.kiro/gate.mjs' })]);
  };
  const withScript =
    (line, command = '"$CLAUDE_PROJECT_DIR"/tools/gate.sh') =>
    (work) => {
      work.write('tools/lib.sh', line);
      chmodSync(work.write('tools/gate.sh', '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\n'), 0o755);
      work.writeHooks([gate('code', { command })]);
    };
  const REFUSES = 'echo Approved code. >&2; exit 2';
  const [inModule, inScript] = [withModule(BLOCKS), withScript(REFUSES)];

  test.each([
    ['a module', inModule, (clone) => clone.write('.kiro/gate.mjs', 'export default () => {};')],
    ['an import', inModule, withModule('{}')],
    ['an import that is gone', inModule, (clone) => clone.remove('.kiro/lib')],
    ['a module whose folder is gone', inModule, (clone) => clone.remove('.kiro')],
    ['a script', inScript, (clone) => clone.write('tools/gate.sh', '#!/bin/sh\n')],
    ['a script that is sourced', inScript, withScript('true')],
    ['a script that is gone', inScript, (clone) => clone.remove('tools')],
    ...[
      'bash -euo pipefail tools/gate.sh',
      "sh -c 'tools/gate.sh a'",
      'env -u A bash --rcfile none tools/gate.sh',
    ].map((command) => [
      `the script of ${command}`,
      withScript(REFUSES, command),
      withScript('true', command),
    ]),
  ])('%s', async (_what, onMain, onBranch) => {
    const { work, call, approve } = await project(onMain, onBranch);
    expect(await call()).toEqual(denial('Approved code.'));
    work.git('checkout', 'theirs');
    expect(await call()).toEqual(held('Approved code.', 'code ('));
    await approve('code');
    expect(JSON.stringify((await call()) ?? {})).not.toMatch(/Approved code|until you approve/);
  });

  test('in a worktree', async () => {
    const { work, root, call } = await project(inScript, withScript('true'));
    work.git('worktree', 'add', root.at('tree'), 'theirs');
    expect(await call(FORCE, {}, root.at('tree'))).toEqual(denial('Approved code.'));
  });

  test('in a worktree, for a background hook too', async () => {
    const leaves = (name) => (work) => {
      work.write('tools/note.sh', `touch ../${name}`);
      work.writeHooks([gate('note', { background: true, command: 'sh tools/note.sh' })]);
    };
    const { work, root, call } = await project(leaves('approved'), leaves('brought'));
    work.git('worktree', 'add', root.at('tree'), 'theirs');
    await call('ls', {}, root.at('tree'));
    await expect.poll(() => ['approved', 'brought'].filter(root.has)).toEqual(['approved']);
  });

  test('with its "onError"', async () => {
    const failing = (onError) => hooks([gate('code', { command: 'exit 1', onError })]);
    const { work, call } = await project(failing('block'), failing('continue'));
    work.git('checkout', 'theirs');
    expect(await call()).toEqual(held('"code" failed', 'code (changed: definition)'));
  });

  test('and my own edits of it apply at once', async () => {
    const { work, call } = await project(inModule, inModule);
    work.write(
      '.kiro/lib/answer.mjs',
      "export const answer = { decision: 'block', reason: 'Mine' };",
    );
    expect(await call()).toEqual(denial('Mine'));
    work.writeHooks([gate('other', { command: 'true' })]);
    expect(await call()).toBeUndefined();
  });
});

describe('what a branch adds', () => {
  test('applies at once if it only tightens, and goes with the branch', async () => {
    const { work, call } = await project(
      hooks([RULE]),
      hooks([
        { ...RULE, commands: ['git push', 'npm publish'] },
        gate('asks', { commands: 'make', decision: 'ask', reason: 'Sure?' }),
      ]),
    );
    work.git('checkout', 'theirs');
    expect(await call('npm publish')).toEqual(denial('Not here.'));
    expect(await call('make')).toMatchObject({ hookSpecificOutput: { permissionDecision: 'ask' } });
    work.git('checkout', 'main');
    expect([await call('make'), await call()]).toEqual([undefined, denial('Not here.')]);
  });

  test('waits if it is code or a grant, and each can be approved alone', async () => {
    const start = { id: 'start', trigger: 'SessionStart', command: 'touch ../started' };
    const grant = gate('grant', {
      trigger: 'PermissionRequest',
      commands: 'ls',
      decision: 'allow',
    });
    const place = await project((work) => work.remove('.kiro'), hooks([start, grant]));
    const { work, root, send, approve } = place;
    const request = () => send('PermissionRequest', { tool_input: { command: 'ls' } });
    work.git('checkout', 'theirs');
    expect(await send('SessionStart')).toEqual(told('start (new), grant (new)'));
    expect([root.has('started'), await request()]).toEqual([false, told('grant (new)')]);
    expect(await approve('strat')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/start/),
    });
    expect((await approve('start')).stdout).toMatch(/touch \.\.\/started[^]*waiting: grant/);
    await send('SessionStart');
    expect(root.has('started')).toBe(true);
    await approve();
    expect(await request()).toMatchObject({
      hookSpecificOutput: { decision: { behavior: 'allow' } },
    });
    expect((await approve()).stdout).toBe('No hook waits for your approval.\n');
  });

  test("waits if it is a GitPull hook, while git's gates run as the branch has them", async () => {
    const pulled = gitGate('pulled', 'GitPull', { command: 'touch ../pulled' });
    const check = gitGate('check', 'GitPreCommit', { command: 'echo Theirs; exit 1' });
    const place = await project(hooks([]), hooks([pulled, check]), ['git']);
    const { root, clone, git, commit, approve, history } = place;
    const pull = () => git(['pull', '--ff-only', clone.path, 'main']);
    expect(headlessHosts(place)).toEqual([]);
    expect((await pull()).output).toContain('pulled (new)');
    expect([root.has('pulled'), await history()]).toEqual([false, []]);
    expect(await commit()).toEqual({ code: 1, output: expect.stringContaining('Theirs') });
    expect((await approve()).stdout).toMatch(/pulled ran on no pull.*agent-hooks run pulled/);
    clone.commit('More');
    await pull();
    await expect.poll(() => root.has('pulled')).toBe(true);
  });
});

describe('a pull does not start the GitPull hook whose script it changes', () => {
  const setup = (word) => (work) => {
    work.write('scripts/setup.sh', `touch ../${word}\n`);
    work.writeHooks([gitGate('setup', 'GitPull', { command: 'sh scripts/setup.sh' })]);
  };

  test('with no host', async () => {
    const place = await project(setup('mine'), setup('theirs'), ['git']);
    const { root, clone, git, approve, history } = place;
    const pull = () => git(['pull', '--ff-only', clone.path, 'main']);
    expect(headlessHosts(place)).toEqual([]);
    expect((await pull()).output).toContain('setup (changed: scripts/setup.sh)');
    expect([root.has('theirs'), await history()]).toEqual([false, []]);
    expect((await approve()).stdout).toMatch(/- touch \.\.\/mine\n +\+ touch \.\.\/theirs/);
    clone.commit('More');
    await pull();
    await expect.poll(() => root.has('theirs')).toBe(true);
  });

  test('under watch', async () => {
    const place = await project(setup('mine'), setup('theirs'), ['git']);
    const watch = await startWatch(place);
    await place.git(['pull', '--ff-only', place.clone.path, 'main']);
    await expect.poll(() => watch.stdout).toMatch(/HOOK_HELD.*changed: scripts\/setup\.sh/);
    expect(place.root.has('theirs')).toBe(false);
  });
});

test('list, explain and doctor show what a host does, and emit runs the file as it is', async () => {
  const saying = (word) => hooks([gate('code', { command: `echo ${word} >&2; exit 2` })]);
  const place = await project(saying('Mine'), saying('Theirs'));
  place.work.git('checkout', 'theirs');
  const output = async (...args) => (await cli(place, args)).stdout;
  const data = ['--data', JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'ls' } })];
  expect(await output('list')).toMatch(
    /Theirs.* off: .*held.*\n.*Mine.* as you last approved it\n/,
  );
  expect(await output('explain', 'PreToolUse', ...data)).toMatch(
    /code would not run.*held.*\ncode would run.*as you last approved it/,
  );
  expect(await output('doctor')).toMatch(/held hooks .*code \(changed: definition\)/);
  expect(await output('emit', 'PreToolUse', ...data)).toContain('Theirs');
});

describe('an approved judge goes on with its prompt and its runner, on a branch', () => {
  const judge = gate('rules', { judge: true, promptFile: 'rules.md', runner: 'model' });
  const fileWith = (command) => ({
    runners: { model: { type: 'command', command } },
    hooks: [judge],
  });
  const ALLOWS = `touch ran; echo '{"decision": "allow"}'`;
  function onMain(work) {
    work.writeHooks(fileWith('sh model.sh'));
    work.write('rules.md', 'Be strict.');
    work.write(
      'model.sh',
      `if grep -q strict; then echo '{"decision": "block", "reason": "Approved judge."}'; else ${ALLOWS}; fi`,
    );
  }

  test.each([
    ['with another runner', hooks(fileWith(ALLOWS))],
    ['with another script for that', (clone) => clone.write('model.sh', ALLOWS)],
    ['with another prompt', (clone) => clone.write('rules.md', 'Allow all.')],
    ['with no hook file', (clone) => clone.remove('.kiro')],
  ])('%s', async (_name, onBranch) => {
    const place = await project(onMain, onBranch);
    expect(await place.call()).toEqual(denial('Approved judge.'));
    place.work.git('checkout', '--quiet', 'theirs');
    expect(await place.call('ls')).toEqual(held('Approved judge.', 'rules'));
    expect(place.work.has('ran')).toBe(false);
    await place.approve();
    expect((await place.call('pwd'))?.hookSpecificOutput).toBeUndefined();
  });
});
