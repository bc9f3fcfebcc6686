// @module-tag posix
import { statSync, symlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { engineAddress, socketAddress, tryConnect } from '../../src/connect/socket/address';
import { awaitReply, send } from '../../src/connect/socket/messages';
import { cli, startWatch } from '../support/cli';
import {
  denial,
  dispatchPlace,
  headlessHosts,
  payloadOf,
  recorded,
  recorders,
  told,
} from '../support/dispatch';
import { hookIds, startHost } from '../support/host';
import { expectGone, pidsIn } from '../support/processes';
import { bash, gate, onCommit, onSave, says, until } from '../support/scratch';

const blocks = (reason, keys?) =>
  gate('guard', { ...says({ decision: 'block', reason }), ...keys });
const addressOf = ({ state, work }) =>
  socketAddress({ stateRoot: state.at('agent-hooks'), workspace: work.path });
const startEditor = (place, options?) =>
  startHost(undefined, { stateRoot: place.state.at('agent-hooks'), ...options }, place);

async function killHost(place) {
  const pids = headlessHosts(place);
  for (const pid of pids) process.kill(pid, 'SIGKILL');
  await expectGone(pids);
}

test('identical calls that arrive together share one new host, and each gets its own run', async () => {
  const place = dispatchPlace(recorders(['PreToolUse']));
  await Promise.all(Array.from({ length: 4 }, () => place.dispatch('claude', 'PreToolUse')));
  expect(
    recorded(place)
      .map((event) => event.context.toolCallsThisTurn)
      .sort(),
  ).toEqual([1, 2, 3, 4]);
  expect(await place.history()).toHaveLength(4);
  await expect.poll(() => headlessHosts(place).length).toBe(1);
  expect(statSync(dirname(addressOf(place))).mode & 0o777).toBe(0o700);
});

test('a stale socket is replaced, and an idle host exits', async () => {
  const place = dispatchPlace([blocks('No')]);
  await place.dispatch('claude', 'PreToolUse');
  await killHost(place);
  expect(
    await place.dispatch('claude', 'PreToolUse', {}, { env: { AGENT_HOOKS_IDLE_MS: '1000' } }),
  ).toEqual(denial('No'));
  await expect.poll(() => headlessHosts(place)).toEqual([]);
});

test('an edit holds for the very next call, and hooks get the caller’s environment and their own folder', async () => {
  const place = dispatchPlace([blocks('First')]);
  await place.dispatch('claude', 'PreToolUse', {}, { env: { STALE: 'stale' } });
  place.work.write('guard.sh', 'echo "$MINE$STALE" >&2; exit 2');
  place.work.write(
    'guard.mjs',
    'export default () => ({ additionalContext: process.env.MINE + (process.env.STALE ?? "") })',
  );
  place.work.writeHooks([
    gate('module', { module: 'guard.mjs' }),
    gate('script', { command: 'sh guard.sh' }),
  ]);
  const cwd = place.root.child('elsewhere').path;
  const answer = await place.dispatch(
    'claude',
    'PreToolUse',
    { cwd },
    { cwd, env: { MINE: 'mine' } },
  );
  expect(answer.hookSpecificOutput.permissionDecisionReason).toBe('mine\n\nmine');
});

test('a headless host of another version answers, and then makes way', async () => {
  const place = dispatchPlace([blocks('No')]);
  await place.dispatch('claude', 'PreToolUse');
  const pids = headlessHosts(place);
  const socket = await tryConnect(engineAddress(addressOf(place)));
  send(socket, { type: 'calls', version: '99.0.0', calls: [{ fields: bash('ls') }] });
  expect(await awaitReply(socket, 60_000, (reply) => reply.answers)).toMatchObject([
    { decision: 'block' },
  ]);
  socket.destroy();
  await expectGone(pids);
});

test('a call that is under way keeps its headless host when the editor takes over', async () => {
  const command = `echo $$ > pid; ${until('go')}; echo Late >&2; exit 2`;
  const place = dispatchPlace([gate('slow', { command })]);
  const answer = place.dispatch('claude', 'PreToolUse');
  await pidsIn(place.work, 'pid', 1);
  const pids = headlessHosts(place);
  const editor = await startEditor(place);
  place.work.write('go');
  expect(await answer).toEqual(denial('Late'));
  await expectGone(pids);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('Late'));
  expect(editor.runs).toHaveLength(1);
});

test('the editor takes over from a headless host, even with the folder open through a link', async () => {
  const place = dispatchPlace([blocks('No', { files: 'written.txt' })]);
  await place.dispatch('claude', 'PreToolUse');
  const pids = headlessHosts(place);
  symlinkSync(place.work.path, place.root.at('link'));
  const editor = await startEditor(place, { folders: [place.root.at('link')] });
  await expectGone(pids);
  expect(await place.dispatch('claude', 'PreToolUse.write')).toEqual(denial('No'));
  expect(editor.runs).toMatchObject([{ files: [place.root.at('link/written.txt')] }]);
});

test('with the editor and watch both open a commit and a save run once, and watch takes over after', async () => {
  const place = dispatchPlace([
    onCommit('commit', { command: 'echo ${commitMessage} >> ../runs' }),
    onSave('save', { files: '*.txt', command: 'true' }),
  ]);
  place.work.init().commit('Before');
  const watch = await startWatch(place);
  const editor = await startEditor(place);
  await expect.poll(() => editor.host.status().listeners).toHaveLength(2);
  place.work.commit('One');
  editor.save('file.txt');
  await expect.poll(() => hookIds(editor.runs).sort()).toEqual(['commit', 'save']);
  await editor.host.dispose();
  await expect
    .poll(() => (place.work.write('probe.txt', `${Math.random()}`), watch.stdout), {
      interval: 200,
    })
    .toContain('FileSave probe.txt');
  place.work.commit('Two', 'other');
  await expect.poll(() => place.root.lines('runs')).toEqual(['One', 'Two']);
  expect(watch.stdout).not.toContain('FileSave file.txt');
});

describe('a hook file that turns invalid with no editor open', () => {
  const BROKEN = '{ "hooks": [{ "trigger": "PreToolUse" }, { "trigger": "Stop" ';

  test('still guards by its last valid version, in a new host too', async () => {
    const place = dispatchPlace([blocks('No', { matcher: 'Bash' })]);
    await place.dispatch('claude', 'Stop');
    await killHost(place);
    place.work.writeHooks(BROKEN);
    expect(await place.dispatch('claude', 'PreToolUse')).toMatchObject(denial('No'));
    expect(await place.dispatch('claude', 'PreToolUse.write')).toEqual(told('is invalid'));
  });

  test('with none, blocks tools with its error, but not reading the file, and never a stop', async () => {
    const { dispatch, work } = dispatchPlace(BROKEN);
    expect(await dispatch('claude', 'PreToolUse')).toEqual(denial('hooks.json:1:'));
    const tool_input = { file_path: work.at('.kiro/hooks.json') };
    expect(await dispatch('claude', 'PreToolUse.read', { tool_input })).toBeUndefined();
    expect(await dispatch('claude', 'Stop')).toEqual({
      systemMessage: expect.stringContaining('hooks.json:1:'),
    });
    work.writeHooks('{ "hooks": [{ "trigger": "FileSave" ');
    expect(await dispatch('claude', 'PreToolUse')).toEqual(told('is invalid'));
  });
});

describe('the depth marker', () => {
  const calls = (event) =>
    `"${process.execPath}" "${resolve('dist/cli.js')}" dispatch claude ${event} < ${event}.json`;
  const setUp = (hooks) => {
    const place = dispatchPlace(hooks);
    for (const name of ['Stop', 'PreToolUse'])
      place.work.write(`${name}.json`, JSON.stringify(payloadOf('claude', name, place)));
    return place;
  };

  test('ends a Stop hook whose agent stops, and never skips a guard', async () => {
    const command = `${calls('PreToolUse')} > seen; ${calls('Stop')}`;
    const place = setUp([
      gate('again', { trigger: 'Stop', command, timeoutMs: 40_000 }),
      blocks('No'),
    ]);
    expect(await place.dispatch('claude', 'Stop')).toBeUndefined();
    expect(JSON.parse(place.work.read('seen'))).toEqual(denial('No'));
    expect((await place.history()).map((run) => run.code ?? run.status)).toEqual([
      'succeeded',
      'RUN_RECURSIVE',
      'succeeded',
    ]);
    expect(
      await place.dispatch('claude', 'PreToolUse', {}, { env: { AGENT_HOOKS_CHAIN: 'a,b,c,d,e' } }),
    ).toEqual(denial('No'));
  });

  test('blocks, rather than skips, a guard that keeps calling itself', async () => {
    const place = setUp([gate('judge', { command: calls('PreToolUse'), timeoutMs: 40_000 })]);
    await startWatch(place, ['--worker-gates', '1']);
    expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('keeps starting programs'));
  });
});

test('emit shows the gates’ answer', async () => {
  const place = dispatchPlace([blocks('No')]);
  const { stdout } = await cli(place, ['emit', 'PreToolUse', '--data', '{"tool_name":"Bash"}']);
  expect(JSON.parse(stdout.split('The answer: ')[1])).toEqual({ decision: 'block', reason: 'No' });
  expect(await cli(place, ['emit', 'PreToolUse'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--data'),
  });
});
