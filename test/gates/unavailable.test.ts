// @module-tag posix
// @module-tag slow
// What a caller gets when its gates cannot answer: a block with the cause, or a word for the person.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import {
  denial,
  dispatchPlace,
  enginesOf,
  headlessHosts,
  payloadOf,
  told,
} from '../support/dispatch';
import { startHost } from '../support/host';
import { expectGone } from '../support/processes';
import { gate, says } from '../support/scratch';

const guard = (reason = 'No', keys?) =>
  gate('guard', { ...says({ decision: 'block', reason }), ...keys });

/** While the file `broken` exists, no process that runs this bundle can start. */
function breaking(bundle, { root }) {
  const broken = root.write('broken');
  const preload = root.write(
    'break.cjs',
    `if (process.argv[1]?.endsWith('${bundle}') && require('fs').existsSync('${broken}')) process.exit(7);`,
  );
  return { env: { NODE_OPTIONS: `--require=${preload}` } };
}

describe.each([
  ['engine', 'engine.js'],
  ['host', 'commands.js'],
])('while no %s can start', (_part, bundle) => {
  test.each([
    ['a guard', {}],
    ['a guard whose matcher only an engine can check', { matcher: String.raw`Ba\x73h` }],
  ])('%s blocks with the cause, and works once one starts', async (_name, keys) => {
    const place = dispatchPlace([guard('No', keys)]);
    const options = breaking(bundle, place);
    expect(await place.dispatch('claude', 'PreToolUse', {}, options)).toEqual(
      denial('exit code 7'),
    );
    place.root.remove('broken');
    expect(await place.dispatch('claude', 'PreToolUse', {}, options)).toEqual(denial('No'));
    const [refusal, ...later] = await place.history();
    expect(refusal).toMatchObject({
      hook: '(no gate)',
      source: 'claude',
      subject: 'Bash',
      decision: 'block',
      code: 'ENGINE_UNAVAILABLE',
      reason: expect.stringContaining('exit code 7'),
    });
    expect([refusal.toolInput, later]).toMatchObject([undefined, [{ hook: 'guard' }]]);
  });

  test('each trigger follows its own gates’ onError, and no turn is kept going', async () => {
    const place = dispatchPlace([
      gate('hide', { trigger: 'PostToolUse', command: 'true', onError: 'block' }),
      gate('tests', { trigger: 'Stop', command: 'true', onError: 'block' }),
      gate('hello', { trigger: 'UserPromptSubmit', command: 'true' }),
    ]);
    const options = breaking(bundle, place);
    const ask = (name) => place.dispatch('claude', name, {}, options);
    expect(JSON.stringify((await ask('PostToolUse')).hookSpecificOutput)).toContain('exit code 7');
    expect([await ask('Stop'), await ask('UserPromptSubmit')]).toEqual([
      told('exit code 7'),
      told('exit code 7'),
    ]);
    expect(await place.history()).toMatchObject([{ trigger: 'PostToolUse', decision: 'block' }]);
  });
});

test('a guard that is added while no engine can start is not off', async () => {
  const place = dispatchPlace([gate('other', { trigger: 'Stop', command: 'true' })]);
  const options = breaking('engine.js', place);
  place.root.remove('broken');
  await place.dispatch('claude', 'Stop', {}, options);
  place.root.write('broken');
  for (const pid of enginesOf(place)) process.kill(pid, 'SIGKILL');
  place.work.writeHooks([guard('No', { matcher: String.raw`Ba\x73h` })]);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('exit code 7'));
  place.root.remove('broken');
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('No'));
});

test('an engine that froze before the call is replaced in time', async () => {
  const place = dispatchPlace([guard()]);
  await place.dispatch('claude', 'PreToolUse');
  const pids = enginesOf(place);
  process.kill(pids[0], 'SIGSTOP');
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('No'));
  await expectGone(pids);
});

test('engines that freeze as they start end in a block, long before the agent gives up', async () => {
  const place = dispatchPlace([guard()]);
  const freeze = `if (process.argv[1].endsWith('engine.js')) process.kill(process.pid, 'SIGSTOP');`;
  const env = { NODE_OPTIONS: `--require=${place.root.write('freeze.cjs', freeze)}` };
  expect(await place.dispatch('claude', 'PreToolUse', {}, { env })).toEqual(
    denial('did not respond'),
  );
}, 120_000);

test('a frozen headless host blocks the call, and is replaced', async () => {
  const place = dispatchPlace([guard()]);
  await place.dispatch('claude', 'PreToolUse');
  const pids = [...headlessHosts(place), ...enginesOf(place)];
  process.kill(pids[0], 'SIGSTOP');
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('has been ended'));
  await expectGone(pids);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('No'));
});

test('a guard that fails names what it last printed, unless it was to hide a result', async () => {
  const { dispatch } = dispatchPlace([
    gate('guard', { command: './gone.sh' }),
    gate('hide', { trigger: 'PostToolUse', command: 'echo SECRET; false', onError: 'block' }),
  ]);
  expect(await dispatch('claude', 'PreToolUse')).toEqual(denial('gone.sh: not found'));
  expect(JSON.stringify(await dispatch('claude', 'PostToolUse'))).toMatch(/^(?!.*SECRET).*Blocked/);
});

test('entries that came with a copy of the project block, but serve a worktree', async () => {
  const place = dispatchPlace([guard('No', { files: 'db/**' })]);
  const { work, root } = place;
  await cli(place, ['install', 'claude']);
  work.init().git('add', '--force', '.');
  work.commit('With the entries');
  work.git('worktree', 'add', '../tree');
  cpSync(work.path, root.at('copy'), { recursive: true });
  const writeIn = ({ path: cwd }, env?) =>
    place.dispatch(
      'claude',
      'PreToolUse.write',
      { cwd, tool_input: { file_path: 'db/a' } },
      { cwd, env },
    );
  expect([
    await writeIn(root.child('copy/src')),
    await writeIn(root.child('tree')),
    await writeIn(root.child('copy'), { CLAUDE_PROJECT_DIR: work.path }),
  ]).toEqual([denial(`install claude" in ${root.at('copy')}.`), denial('No'), undefined]);
  const copy = { ...place, work: root.child('copy') };
  await cli(copy, ['install', 'codex']);
  expect((await cli(copy, ['validate'])).stderr).toContain('was installed for another folder');
});

describe('the person is told of a gate that is passed over', () => {
  test.each([
    ['is deleted', (work) => work.remove('.kiro')],
    ['is emptied', (work) => work.writeHooks('')],
  ])('once, when its file %s, with or without a live host', async (_how, lose) => {
    const place = dispatchPlace();
    const call = () => place.dispatch('claude', 'PreToolUse');
    for (const hasHost of [true, false]) {
      place.work.writeHooks([guard()]);
      expect(await call()).toEqual(denial('No'));
      for (const pid of hasHost ? [] : headlessHosts(place)) process.kill(pid, 'SIGKILL');
      lose(place.work);
      expect([await call(), await call()]).toEqual([told('no longer hold'), undefined]);
    }
  });

  test.each(['Stop', 'PostToolUse', 'UserPromptSubmit', 'SessionStart'])(
    'on %s, when it runs out of time',
    async (trigger) => {
      const hooks = [gate('tests', { trigger, command: 'sleep 300', timeoutMs: 200 })];
      expect(await dispatchPlace(hooks).dispatch('claude', trigger)).toEqual(
        told('"tests", which failed. Timed out after 200 ms'),
      );
    },
  );

  test('with the next event, once, where the agent shows no message on this one', async () => {
    const { dispatch } = dispatchPlace([
      gate('check', { trigger: 'SubagentStop', command: 'false' }),
    ]);
    const session = { session_id: 'one' };
    await dispatch('claude', 'SubagentStop', session);
    expect([
      await dispatch('claude', 'Stop', { session_id: 'another' }),
      await dispatch('claude', 'Stop', session),
      await dispatch('claude', 'Stop', session),
    ]).toEqual([undefined, told('"check", which failed'), undefined]);
  });

  test('with each prompt, when a misspelt trigger makes its file invalid', async () => {
    const { dispatch } = dispatchPlace([guard('No', { trigger: 'PreTolUse' })]);
    expect(await dispatch('claude', 'UserPromptSubmit')).toEqual(told('PreTolUse'));
  });

  test('when an imported guard cannot find its script', async () => {
    const place = dispatchPlace();
    const hooks = [{ type: 'command', command: '"$CLAUDE_PROJECT_DIR"/gone.sh' }];
    place.work.write(
      '.claude/settings.json',
      JSON.stringify({ hooks: { PreToolUse: [{ hooks }] } }),
    );
    expect((await cli(place, ['import'])).code).toBe(0);
    expect(await place.dispatch('claude', 'PreToolUse')).toEqual(told('gone.sh: not found'));
  });

  test('when the editor does not trust the workspace', async () => {
    const place = dispatchPlace([guard()]);
    place.home.writeHooks([gate('own', { command: 'true' })]);
    const stateRoot = place.state.at('agent-hooks');
    await startHost(undefined, { stateRoot, isTrusted: false }, place);
    expect(await place.dispatch('claude', 'PreToolUse')).toEqual(told('trust'));
  });
});

test('the gates’ own messages are all shown, beside a block too', async () => {
  const place = dispatchPlace([
    gate('one', says({ systemMessage: 'First' })),
    gate('two', says({ systemMessage: 'Second', decision: 'block', reason: 'No' })),
  ]);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual({
    ...denial('No'),
    systemMessage: 'First\n\nSecond',
  });
});

test('a client that cannot start blocks a tool, lets a turn end, and is mended by doctor', async () => {
  const place = dispatchPlace([guard()]);
  await cli(place, ['install', 'claude']);
  place.state.remove('agent-hooks/runtime');
  const { hooks } = JSON.parse(place.work.read('.claude/settings.local.json'));
  const call = (name) =>
    spawnSync('sh', ['-c', hooks[name][0].hooks[0].command], {
      input: JSON.stringify(payloadOf('claude', name, place)),
      env: { PATH: process.env.PATH, HOME: place.home.path },
      encoding: 'utf8',
    });
  const stderr = expect.stringContaining('agent-hooks doctor');
  expect([call('PreToolUse'), call('Stop')]).toMatchObject([
    { status: 2, stderr },
    { status: 1, stderr },
  ]);
  expect((await cli(place, ['doctor', '--json'])).json()).toContainEqual(
    expect.objectContaining({ subject: 'launcher', status: 'ok' }),
  );
  expect(JSON.parse(call('PreToolUse').stdout)).toEqual(denial('No'));
  const [copy] = place.state.child('agent-hooks/runtime').list();
  place.state.write(`agent-hooks/runtime/${copy}/dist/dispatch.js`, 'throw new Error("Damaged");');
  expect((await cli(place, ['doctor', '--json'])).json()).toContainEqual(
    expect.objectContaining({ subject: 'launcher', status: 'problem' }),
  );
});

test('doctor writes a lost launcher even while the hook file is invalid', async () => {
  const place = dispatchPlace('{ "hooks": [');
  await cli(place, ['install', 'claude']);
  place.state.remove('agent-hooks');
  expect((await cli(place, ['doctor'])).code).toBe(2);
  expect(place.state.has('agent-hooks/bin/agent-hooks')).toBe(true);
});

describe('doctor', () => {
  const finding = async (place, subject, options?) =>
    (await cli(place, ['doctor', '--json'], options)).json().find((it) => it.subject === subject);

  test('makes a real round trip, runs no hook, and names a host that cannot start', async () => {
    const place = dispatchPlace([gate('guard', { command: 'touch ran' })]);
    const preload = place.root.write(
      'no-host.cjs',
      `if (process.argv[2] === 'serve') process.exit(7);`,
    );
    const env = { NODE_OPTIONS: `--require=${preload}` };
    expect(await finding(place, 'round trip', { env })).toMatchObject({
      status: 'problem',
      message: expect.stringContaining('exit code 7'),
    });
    expect((await finding(place, 'round trip')).status).toBe('ok');
    expect([place.work.has('ran'), await place.history()]).toEqual([false, []]);
  });

  test.each(['.', 'agent-hooks/sockets'])(
    'names a read-only state folder that holds %s, where gates still work',
    async (made) => {
      const place = dispatchPlace([guard('No', { matcher: 'Bash' })]);
      place.state.child(made);
      const setModes = (mode) => {
        for (const name of ['.', ...place.state.list()]) chmodSync(place.state.at(name), mode);
      };
      setModes(0o500);
      // Root would write there all the same.
      const under = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
      expect([
        await place.dispatch('claude', 'PreToolUse', {}, { under }),
        await place.dispatch('claude', 'PreToolUse.write', {}, { under }),
        await finding(place, 'state folder', { under }),
        await finding(place, 'round trip', { under }),
      ]).toMatchObject([
        denial('No'),
        {
          hookSpecificOutput: {
            permissionDecision: 'ask',
            permissionDecisionReason: expect.stringContaining('could not keep a copy'),
          },
        },
        { status: 'problem', message: expect.stringContaining('EACCES') },
        { status: 'ok' },
      ]);
      setModes(0o700);
    },
  );
});
