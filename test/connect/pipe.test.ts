// @module-tag posix
// The installed entry while a host is up, when no Node should have to start.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readdirSync, statSync, truncateSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { cli, startWatch } from '../support/cli';
import { denial, enginesOf, headlessHosts, payloadOf } from '../support/dispatch';
import { blockedWith, gitGate, gitPlace, PASSED, recordsEvent } from '../support/git-gates';
import { expectGone, pidsIn } from '../support/processes';
import { gate, says, until } from '../support/scratch';

const SETTINGS = {
  claude: '.claude/settings.local.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
  copilot: '.github/hooks/agent-hooks.json',
};
const refuses = gate('guard', says({ decision: 'block', reason: 'Nö.' }));
const echoes = gate('echo', { module: 'echo.mjs' });

function setUp(hooks) {
  const place = gitPlace(hooks);
  const { root, work, home, state } = place;
  work.write('echo.mjs', 'export default (event) => ({ updatedInput: event.tool_input });');
  const note = `require('fs').appendFileSync(${JSON.stringify(root.at('clients'))}, 'x\\n')`;
  const spy = root.write('spy.cjs', `if (process.argv[1]?.endsWith('dispatch.js')) ${note};`);
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(spy)}`, XDG_STATE_HOME: state.path };

  /** Starts an entry as its agent would. */
  function start({ agent = 'claude', name = 'PreToolUse', changes = {}, ...options } = {}) {
    const [entry] = JSON.parse(options.settings ?? work.read(SETTINGS[agent])).hooks[name];
    const child = spawn('sh', ['-c', `${(entry.hooks?.[0] ?? entry).command}; exit $?`], {
      cwd: options.cwd ?? work.path,
      env: { PATH: '/usr/bin:/bin', HOME: home.path, ...env, ...options.env },
    });
    const payload = JSON.stringify({ ...payloadOf(agent, name, place), ...changes }, null, 1);
    child.stdin.on('error', () => undefined).end(options.input ?? payload);
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { child, ended: ended.then(([stdout, stderr, [code]]) => ({ code, stdout, stderr })) };
  }
  async function call(options?) {
    const { code, stdout, stderr } = await start(options).ended;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout ? JSON.parse(stdout) : undefined;
  }
  /** How many have started since this was last asked. */
  function clients() {
    const count = root.lines('clients').length;
    root.write('clients', '');
    return count;
  }
  async function install(...args) {
    expect(await cli(place, ['install', ...args])).toMatchObject({ code: 0 });
  }
  return { ...place, env, startEntry: start, call, clients, install };
}

/** Claude Code is connected, and a first call has started the host. */
async function withHost(hooks) {
  const place = setUp(hooks);
  await place.install('claude');
  await place.call({ name: 'SessionStart' });
  expect(place.clients()).toBe(1);
  return place;
}

test('each agent gets the same bytes through the pipe as through the client', async () => {
  const { install, startEntry, clients } = await withHost([refuses]);
  for (const agent of Object.keys(SETTINGS)) {
    await install(agent);
    const call = { agent, name: agent === 'gemini' ? 'BeforeTool' : 'PreToolUse' };
    const piped = await startEntry(call).ended;
    expect(piped.stdout).toContain('Nö.');
    expect(clients()).toBe(0);
    expect(await startEntry({ ...call, env: { PERL5OPT: '-d' } }).ended).toEqual(piped);
    expect(clients()).toBe(1);
  }
});

test('gates get the caller’s environment, and nothing of the launcher’s', async () => {
  const { call, clients, work } = await withHost([gate('env', { command: 'env -0 > env' })]);
  const own = { ODD: 'a=b\n"ü" $x', EMPTY: '', LC_ALL: 'xx_XX', NODE_EXTRA_CA_CERTS: '/dev/null' };
  await call({ env: own });
  expect(clients()).toBe(0);
  const entries = work.read('env').split('\0');
  expect(entries).toEqual(expect.arrayContaining(Object.entries(own).map((it) => it.join('='))));
  expect(entries.filter((it) => /^(PERL|ELECTRON|AGENT_HOOKS_(CA|LA|FALL))/.test(it))).toEqual([]);
});

test('a payload of any size arrives whole, and the client gets one that the engine declines', async () => {
  const { call, clients, home, root } = await withHost([echoes]);
  // An engine serves only callers who have its home folder.
  for (const HOME of [home.path, root.child('other').path]) {
    for (const bytes of [1000, 100_000, 3_000_000]) {
      const content = '€\n\0'.repeat(bytes / 10);
      const input = JSON.stringify({ tool_name: 'Write', tool_input: { content } });
      const { updatedInput } = (await call({ input, env: { HOME } })).hookSpecificOutput;
      expect([updatedInput.content === content, clients()]).toEqual([true, +(HOME !== home.path)]);
    }
  }
});

test('a payload of over 16 MB is read to its end, and blocked', async () => {
  const { call } = await withHost([echoes]);
  expect(await call({ input: ' '.repeat(20_000_000) })).toEqual(denial('over 16 MB'));
});

test('an edit or a switch holds for the very next call', async () => {
  const place = await withHost([echoes]);
  // Held still, the host cannot have loaded the change by the time that the call comes.
  async function callAfter(change) {
    const [host] = headlessHosts(place);
    process.kill(host, 'SIGSTOP');
    await change();
    const answer = place.call();
    await expect.poll(() => place.root.lines('clients')).toHaveLength(1);
    process.kill(host, 'SIGCONT');
    return answer.finally(place.clients);
  }
  expect(await callAfter(() => place.work.writeHooks([refuses]))).toEqual(denial('Nö.'));
  expect(await callAfter(() => cli(place, ['disable', 'guard']))).toBeUndefined();
});

test.each([[[]], [[{ id: 'save', trigger: 'FileSave', command: 'true' }]]])(
  'a folder with no hook for an agent needs the client only once',
  async (hooks) => {
    const { call, clients } = await withHost(hooks);
    expect([await call(), clients()]).toEqual([undefined, 0]);
  },
);

test('a payload that is no JSON is blocked by the client', async () => {
  const { call } = await withHost([echoes]);
  expect(await call({ input: '{"tool_name":' })).toEqual(denial('not a JSON object'));
});

test('a socket’s folder that others can open is not used, and a cut script passes nothing', async () => {
  const { call, startEntry, clients, state } = await withHost([refuses]);
  const sockets = state.at('agent-hooks/sockets');
  expect(statSync(sockets).mode & 0o777).toBe(0o700);
  chmodSync(sockets, 0o770);
  expect(await call()).toEqual(denial('Nö.'));
  expect(clients()).toBe(1);
  const [copy] = readdirSync(state.at('agent-hooks/runtime'));
  const script = `agent-hooks/runtime/${copy}/dist/pipe.pl`;
  truncateSync(state.at(script), state.read(script).indexOf('sub put'));
  expect(await startEntry().ended).toMatchObject({ code: 2, stdout: '' });
});

describe('while a gate runs', { tags: 'slow' }, () => {
  const waits = gate('waits', { command: `echo $$ >> pids; ${until('go')}; exit 2` });
  const notes = gate('notes', { command: 'echo x >> ran', background: true });

  test('a caller that leaves cancels it', async () => {
    const { startEntry, work, clients } = await withHost([waits]);
    const { child } = startEntry();
    const pids = await pidsIn(work, 'pids', 1);
    child.kill('SIGKILL');
    await expectGone(pids);
    expect(clients()).toBe(0);
  });

  test('the call of a dead engine is blocked, and no hook runs twice', async () => {
    const place = await withHost([waits, notes]);
    const answer = place.call();
    await pidsIn(place.work, 'pids', 1);
    const noted = async () => (await place.history()).filter(({ hook }) => hook === 'notes');
    await expect.poll(noted).toHaveLength(1);
    for (const pid of enginesOf(place)) process.kill(pid, 'SIGKILL');
    place.work.write('go');
    expect(await answer).toEqual(denial('The engine died while the hook "waits" ran'));
    expect(place.clients()).toBe(1);
    expect(await noted()).toHaveLength(1);
    expect([place.work.lines('ran').length, place.work.lines('pids').length]).toEqual([1, 1]);
    await expect
      .poll(place.history)
      .toContainEqual(
        expect.objectContaining({ hook: 'waits', status: 'interrupted', decision: 'block' }),
      );
  });
});

test.each([{}, { PERL5OPT: '' }])(
  'a gate that kills the engine at once is named',
  { tags: 'slow' },
  async (env) => {
    const { call, work, history } = await withHost([
      echoes,
      gate('killer', { module: 'kill.mjs' }),
    ]);
    work.write('kill.mjs', `export default () => process.kill(process.pid, 'SIGKILL');`);
    expect(await call({ env })).toEqual(denial('"killer"'));
    expect(await history()).toContainEqual(
      expect.objectContaining({ decision: 'block', reason: expect.stringContaining('"killer"') }),
    );
  },
);

test(
  'an engine that freezes under a call is replaced, and the refusal is recorded with the tool',
  { tags: 'slow' },
  async () => {
    const place = await withHost([gate('waits', { command: 'echo $$ > pids; sleep 300' })]);
    const answer = place.call();
    await pidsIn(place.work, 'pids', 1);
    const engines = enginesOf(place);
    process.kill(engines[0], 'SIGSTOP');
    expect(await answer).toEqual(denial('The engine froze'));
    expect(await place.history()).toContainEqual(
      expect.objectContaining({ code: 'ENGINE_REPLACED', decision: 'block', subject: 'Bash' }),
    );
    await expectGone(engines);
  },
);

test('a global entry finds its host from a subfolder, and never takes another project’s', async () => {
  const place = setUp([gate('own', says({ decision: 'block', reason: 'Untrusted.' }))]);
  const { work, home, call, clients } = place;
  home.writeHooks([gate('where', { command: 'echo "$CALL ${workspaceFolder}" >&2; exit 2' })]);
  await place.install('claude', '--global');
  const inner = work.child('inner');
  inner.writeHooks([]);
  const from = (folder, CALL) =>
    call({ settings: home.read('.claude/settings.json'), cwd: folder.path, env: { CALL } });
  await from(work, 1);
  clients();
  expect(await from(work.child('src'), 2)).toEqual(denial(`2 ${work.path}`));
  expect(clients()).toBe(0);
  expect(await from(inner, 3)).toEqual(denial(`3 ${inner.path}`));
  expect(clients()).toBe(1);
  expect(headlessHosts(place)).toHaveLength(2);
});

test('with a host, git’s gates need no client, in a linked worktree too', async () => {
  const place = setUp([
    recordsEvent('pre-commit'),
    gitGate('message', 'commit-msg', { command: ['grep', '-q', 'Change', '${file}'] }),
    recordsEvent('pre-push'),
  ]);
  const { env, git, commit, clients, events, work, root } = place;
  await place.install('git');
  work.git('worktree', 'add', '--quiet', root.at('linked'));
  for (const cwd of [work.path, root.at('linked')]) {
    await startWatch(place, [], { cwd });
    await commit({ cwd, env });
    clients();
    events();
    expect(await commit({ cwd, env })).toEqual(PASSED);
    expect(await git(['commit', '--allow-empty', '-m', 'No'], { cwd, env })).toEqual(
      blockedWith('"message" blocked'),
    );
    expect(await git(['push', '--quiet', 'origin', 'HEAD'], { cwd, env })).toEqual(PASSED);
    expect(clients()).toBe(0);
    expect(events()).toMatchObject([
      { repository_root: cwd },
      { repository_root: cwd },
      { remote: 'origin', refs: [{ local_ref: 'HEAD' }] },
    ]);
  }
});
