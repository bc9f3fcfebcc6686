// @module-tag posix
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, lstatSync, symlinkSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { arrive } from '../../src/connect/client/call-ledger';
import { DIALECTS } from '../../src/model/agents';
import { cli } from '../support/cli';
import { denial, dispatchPlace, payloadOf, told } from '../support/dispatch';
import { gate, says, scratch } from '../support/scratch';

const GLOBAL = {
  claude: '.claude/settings.json',
  codex: '.codex/hooks.json',
  gemini: '.gemini/settings.json',
  copilot: '.copilot/hooks/agent-hooks.json',
};
const SHARED = { ...GLOBAL, copilot: '.github/hooks/agent-hooks.json' };
const LOCAL = { ...SHARED, claude: '.claude/settings.local.json' };
const AGENTS = Object.keys(GLOBAL);
const refuses = (reason) => gate('guard', says({ decision: 'block', reason }));
// The tally lies outside the project. The test empties it during an open call, which a turn would merge as the agent's write.
const notes = (name, keys?) =>
  gate(name, { command: `echo ${name} >> ../ran`, cwd: '${workspaceFolder}', ...keys });

function setUp(own?, global?) {
  const place = dispatchPlace(own);
  const { root, work, home, state } = place;
  if (global) home.writeHooks(global);
  async function run(...args) {
    const result = await cli(place, args);
    expect(result.code, result.stderr).toBe(0);
    return result.stdout;
  }
  /** Runs an entry as its agent would. */
  async function enter(agent, file, { name = 'PreToolUse', changes = {}, ...options } = {}) {
    const { cwd = work.path, env = {} } = options as { cwd?: string; env?: object };
    const [entry] = parse(file).hooks[name].slice(-1);
    const child = spawn('sh', ['-c', (entry.hooks?.[0] ?? entry).command], {
      cwd,
      env: { PATH: '/usr/bin:/bin', HOME: home.path, XDG_STATE_HOME: state.path, ...env },
    });
    child.stdin.end(JSON.stringify({ ...payloadOf(agent, name, place), ...changes }));
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    return stdout ? JSON.parse(stdout) : undefined;
  }
  const entries = (agent) => ({
    global: (options?) => enter(agent, home.read(GLOBAL[agent]), options),
    shared: (options?) => enter(agent, work.read(SHARED[agent]), options),
    local: (options?) => enter(agent, work.read(LOCAL[agent]), options),
  });
  function ran() {
    const names = root.lines('ran');
    root.write('ran', '');
    return names;
  }
  const gaps = async () =>
    (await cli(place, ['doctor', '--json']))
      .json()
      .flatMap(({ subject, message }) => (subject === 'gates' ? message : []));
  return { ...place, run, enter, entries, ran, gaps };
}

test.each(AGENTS)('%s: both installs keep a user’s text, and can be undone', async (agent) => {
  const { work, home, root, run } = setUp();
  const mine = '{\n  // mine\n  "hooks": { "Stop": [{ "type": "command", "command": "x" }] }\n}\n';
  for (const [flag, folder, file] of [
    ['--global', home, GLOBAL[agent]],
    ['--shared', work, SHARED[agent]],
  ]) {
    folder.write(file, mine);
    await run('install', agent, flag);
    const installed = folder.read(file);
    expect(installed).toMatch(/\/\/ mine[^]*"command": "x"/);
    expect(Object.keys(parse(installed).hooks)).toEqual(
      expect.arrayContaining(Object.keys(DIALECTS[agent].events)),
    );
    expect(installed).not.toContain(flag === '--shared' ? root.path : work.path);
    expect(await run('install', agent, flag)).toContain('already connected');
    expect(await run('uninstall', agent)).toContain(`uninstall ${agent} ${flag}`);
    expect(folder.read(file)).toBe(installed);
    await run('uninstall', agent, flag);
    expect(folder.read(file)).toBe(mine);
  }
});

test.each([
  [['install', 'git', '--global'], 'is for agents'],
  [['uninstall', 'git', '--shared'], 'is for agents'],
  [['install', 'claude', '--global', '--shared'], 'cannot be used with'],
  [['install', 'claude', '--shared', '--workspace', '../home'], 'your home folder'],
  [['dispatch', 'claude', 'Stop', '--global', '--workspace', '.'], 'takes no --workspace'],
])('%j is refused', async (args, message) => {
  const place = scratch();
  const { code, stderr } = await cli(place, args, { input: '{}' });
  expect([code, stderr, place.home.list()]).toEqual([2, expect.stringContaining(message), []]);
});

describe('--global', () => {
  test('follows the agent’s variable, and a link to a file of dotfiles', async () => {
    const place = setUp();
    const link = place.root.child('elsewhere').at('settings.json');
    symlinkSync(place.root.write('dotfiles/claude.json', '{}'), link);
    const env = { CLAUDE_CONFIG_DIR: place.root.at('elsewhere') };
    await cli(place, ['install', 'claude', '--global'], { env });
    expect([lstatSync(link).isSymbolicLink(), place.home.list()]).toEqual([true, []]);
    expect(place.root.read('dotfiles/claude.json')).toContain('--global');
  });

  test('runs nothing of a project, even through a host that has loaded it, and says so', async () => {
    const own = [notes('project'), notes('later', { background: true })];
    const { run, entries, ran, gaps, history, dispatch, work } = setUp(own, [notes('global')]);
    const { global } = entries('claude');
    await run('install', 'claude', '--global');
    expect([await global(), ran()]).toEqual([undefined, ['global']]);
    expect(await global({ name: 'SessionStart' })).toEqual(told('only your global hooks'));
    await dispatch('codex', 'Stop');
    expect([await global(), ran()]).toEqual([undefined, ['global']]);
    expect((await history()).map(({ hook }) => hook)).toEqual(['global', 'global']);
    expect(await gaps()).toEqual([expect.stringContaining("does not run a project's hooks")]);
    work.write('.kiro/hooks.json', '{ "hooks": [{ "trigger": "PreToolUse" ');
    expect([await global(), ran()]).toEqual([undefined, ['global']]);
  });

  test('guards although a project holds entries that the agent does not run', async () => {
    const { run, entries, ran } = setUp([notes('project')], [refuses('Global')]);
    for (const flags of [[], ['--shared'], ['--global']]) await run('install', 'claude', ...flags);
    expect([await entries('claude').global(), ran()]).toEqual([denial('Global'), []]);
  });

  test('connects the global file for doctor, until it is uninstalled', async () => {
    const { run, gaps } = setUp(undefined, [refuses('Global')]);
    await run('install', 'gemini', '--global');
    expect(await gaps()).toEqual([]);
    await run('uninstall', 'gemini', '--global');
    expect(await gaps()).toEqual([expect.stringContaining('no agent is connected')]);
  });
});

describe('--shared', () => {
  test('guards a copy by the copy’s hooks, and not by those of a clone inside it', async () => {
    const { run, entries, work, root, gaps } = setUp([refuses('Original')]);
    await run('install', 'codex');
    await run('install', 'codex', '--shared');
    const committed = work.read(SHARED.codex);
    expect([committed.includes('--workspace'), await gaps()]).toEqual([false, []]);
    await run('install', 'codex');
    expect(work.read(SHARED.codex)).toBe(committed);
    cpSync(work.path, root.at('copy'), { recursive: true });
    root.child('copy').writeHooks([refuses('Copy')]);
    const inner = root.child('copy/vendor');
    inner.writeHooks([refuses('Stranger')]);
    expect(await entries('codex').shared({ cwd: inner.path })).toEqual(denial('Copy'));
    root.remove('copy/.codex');
    expect(await entries('codex').shared({ cwd: inner.path })).toEqual(denial('Restart the agent'));
  });

  test.each(AGENTS)('%s: a teammate without Agent Hooks is told, and goes on', async (agent) => {
    const { run, entries, state } = setUp([refuses('No')]);
    await run('install', agent, '--shared');
    state.remove('agent-hooks');
    const name = agent === 'gemini' ? 'BeforeTool' : 'PreToolUse';
    const answer = await entries(agent).shared({ name });
    expect(answer).toMatchObject(told('Agent Hooks is not installed'));
    expect(JSON.stringify(answer)).not.toMatch(/decision/i);
  });

  test('a teammate with only the CLI is guarded, and gets a launcher', async () => {
    const { run, entries, state, root, gaps } = setUp([refuses('No')]);
    await run('install', 'claude', '--shared');
    state.remove('agent-hooks');
    const script = `#!/bin/sh\nexec "${process.execPath}" "${resolve('dist/cli.js')}" "$@"\n`;
    chmodSync(root.write('bin/agent-hooks', script), 0o755);
    const env = { PATH: `${root.at('bin')}:/usr/bin:/bin` };
    expect(await entries('claude').shared({ env })).toEqual(denial('No'));
    await expect.poll(() => state.has('agent-hooks/bin/agent-hooks')).toBe(true);
    expect(await gaps()).toEqual([]);
  });
});

describe('with several installs', () => {
  test('each hook runs once for each call, in any order, and for identical calls too', async () => {
    const { run, entries, ran } = setUp([notes('project')], [notes('global')]);
    for (const flags of [[], ['--shared'], ['--global']]) await run('install', 'claude', ...flags);
    const { global, shared, local } = entries('claude');
    for (const enter of [global, shared, local]) await enter();
    expect(ran()).toEqual(['global', 'project']);
    // From now on the session is known to trust the project, so there is one chain, in the usual order.
    for (const order of [
      [global, local, shared],
      [local, shared, global],
    ]) {
      for (const enter of order) await enter();
      expect(ran()).toEqual(['project', 'global']);
    }
    await Promise.all([global, shared, local, global, shared, local].map((enter) => enter()));
    expect(ran().sort()).toEqual(['global', 'global', 'project', 'project']);
    await global({ changes: { session_id: 'another' } });
    expect(ran()).toEqual(['global']);
    for (const flags of [[], ['--shared']]) await run('uninstall', 'claude', ...flags);
    await global();
    expect(ran()).toEqual(['global']);
  });

  test('a blocked call that skips the later entries is blocked again, by whichever is left', async () => {
    const { run, entries } = setUp(undefined, [refuses('No')]);
    for (const flags of [[], ['--global']]) await run('install', 'claude', ...flags);
    const { global, local } = entries('claude');
    expect([await global(), await global()]).toEqual([denial('No'), denial('No')]);
    await run('uninstall', 'claude', '--global');
    expect(await local()).toEqual(denial('No'));
  });

  test('a call that another tool’s hook has changed on the way is judged again', async () => {
    const { run, entries, ran } = setUp(undefined, [notes('global')]);
    for (const flags of [[], ['--global']]) await run('install', 'copilot', ...flags);
    await entries('copilot').global();
    await entries('copilot').local({ changes: { tool_input: { command: 'other' } } });
    expect(ran()).toEqual(['global', 'global']);
  });

  test('the ledger counts a call once, though the pipe and then the client sign for it', () => {
    const { state } = scratch();
    const sign = (entry, by) => arrive(state.path, 'call', { by, entry, relayed: '' });
    expect([sign('a', '1'), sign('a', '1'), sign('b', '2')]).toMatchObject([[], [], [{ by: '1' }]]);
    expect(sign('b', '3')).toEqual([]);
  });

  test('the ledger drops old calls, and excuses nobody if it cannot be kept', () => {
    const { state } = scratch();
    const sign = (entry, by = String(Math.random())) =>
      arrive(state.path, 'call', { by, entry, relayed: '' });
    expect([sign('a'), sign('b')]).toMatchObject([[], [{ entry: 'a' }]]);
    for (const name of state.child('calls').list()) utimesSync(state.at(`calls/${name}`), 1, 1);
    expect(sign('c')).toEqual([]);
    state.remove('calls');
    state.write('calls', '');
    expect([sign('a'), sign('b')]).toEqual([[], []]);
  });
});
