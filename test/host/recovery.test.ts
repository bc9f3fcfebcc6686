// @module-tag posix
// @module-tag slow
import { expect, onTestFinished, test, vi } from 'vitest';
import { workspaceStateFolder } from '../../src/base/state-folder';
import { History } from '../../src/engine/history/history';
import { cli, startCli } from '../support/cli';
import { hookIds, startHost, statuses } from '../support/host';
import { expectGone, pidsIn } from '../support/processes';
import { bash, gate, manual, onSave, scratch, until } from '../support/scratch';

const held = `echo $$ >> pids; ${until('go')}`;
const killEngine = (host) => process.kill(host.status().enginePid, 'SIGKILL');

test('when the engine dies, running runs follow their retry policy and waiting ones go on', async () => {
  const hooks = [
    onSave('once', { command: held }),
    onSave('retried', { command: held, retry: { count: 1, delayMs: 0 } }),
    onSave('waiting', { command: 'true' }),
  ];
  const { host, save, work, settled, history, logged } = await startHost({ concurrency: 2, hooks });
  save('a');
  const pids = await pidsIn(work, 'pids', 2);
  killEngine(host);
  await expectGone(pids);
  work.write('go');
  const runs = await settled();
  expect(runs.toSorted((a, b) => a.hook.localeCompare(b.hook))).toMatchObject([
    { hook: 'once', status: 'interrupted', code: 'ENGINE_DIED', attempts: 1 },
    { hook: 'retried', status: 'succeeded', attempts: 2 },
    { hook: 'waiting', status: 'succeeded', attempts: 1 },
  ]);
  expect(history()).toEqual(runs);
  expect(logged('ENGINE_DIED')).toHaveLength(1);
});

test('an event that a dying engine never took is given to the next', async () => {
  const { host, save, settled } = await startHost([onSave('it', { command: 'true' })]);
  process.kill(host.status().enginePid, 'SIGSTOP');
  save('a');
  killEngine(host);
  expect(statuses(await settled())).toEqual(['succeeded']);
});

test('the many runs of one save reach the next engine whole, and each ends once', async () => {
  const hooks = Array.from({ length: 30 }, (_unset, n) =>
    onSave(`hook-${n}`, { command: 'true', debounceMs: 3_600_000 + n }),
  );
  const { host, work, runs, settled, history } = await startHost(hooks);
  const fields = { hook_event_name: 'FileSave', file_path: work.at('a') };
  const save = async () => (await host.fire({ fields }, work.path)).runIds;
  const [older, newer] = [await save(), await save()];
  const { enginePid } = host.status();
  killEngine(host);
  // The older runs may have been reported already, and a dead engine would not hear the cancel.
  await expect.poll(() => host.status().enginePid).not.toBe(enginePid);
  await expect.poll(() => runs.length).toBe(hooks.length);
  expect(
    host.runs.map(({ id, hook, queuedAt, progress }) => [
      id,
      hook.key,
      progress.notBefore - queuedAt,
    ]),
  ).toEqual(host.loadedHooks.map(({ key, debounceMs }, n) => [newer[n], key, debounceMs]));
  host.cancel({ code: 'RUN_CANCELLED', reason: 'Enough' });
  expect((await settled()).map(({ id, code }) => [id, code])).toEqual([
    ...older.map((id) => [id, 'RUN_SUPERSEDED']),
    ...newer.map((id) => [id, 'RUN_CANCELLED']),
  ]);
  expect(history()).toEqual(runs);
});

test('an outcome that was stored but never reported is not recorded twice', async () => {
  const { host, start, work, state, settled, history } = await startHost([
    manual('it', { command: held }),
  ]);
  const [id] = await start('it');
  await pidsIn(work, 'pids', 1);
  const stored = { id, hook: 'it', status: 'succeeded', endedAt: 't', files: [], output: '' };
  new History(workspaceStateFolder(state.path, work.path)).append([stored]);
  killEngine(host);
  expect(await settled()).toEqual([stored]);
  expect(history()).toEqual([stored]);
});

test('suspects run alone, and the hook that kills the engine is disabled by name', async () => {
  const retry = { count: 5, delayMs: 0 };
  const hooks = [
    onSave('innocent', { command: '[ -e pids ] || { echo $$ > pids; sleep 300; }', retry }),
    onSave('killer', { command: `${until('pids')}; kill -9 $PPID`, retry }),
  ];
  const { host, save, settled, logged, reload } = await startHost(hooks);
  save('a');
  expect((await settled()).toSorted((a, b) => a.hook.localeCompare(b.hook))).toMatchObject([
    { hook: 'innocent', status: 'succeeded', attempts: 2 },
    { hook: 'killer', status: 'interrupted', attempts: 2 },
  ]);
  expect(logged('HOOK_KILLS_ENGINE')).toMatchObject([{ hook: 'killer' }]);
  save('a');
  expect(hookIds(await settled()).slice(2)).toEqual(['innocent']);
  await reload([hooks[0], onSave('killer', { command: 'true' })]);
  expect(host.hooks().map((hook) => hook.enabled)).toEqual([true, true]);
});

test('an engine that cannot start is reported, its runs end, and a later event tries again', async () => {
  const { host, save, work, settled, logged } = await startHost([onSave('it', { command: held })]);
  save('a');
  await pidsIn(work, 'pids', 1);
  vi.stubEnv('NODE_OPTIONS', '--require=./no-such-file.js');
  onTestFinished(() => vi.unstubAllEnvs());
  killEngine(host);
  expect(await settled()).toMatchObject([{ status: 'interrupted', code: 'ENGINE_UNAVAILABLE' }]);
  expect(logged('ENGINE_UNAVAILABLE')).toHaveLength(1);
  vi.unstubAllEnvs();
  work.write('go');
  save('a');
  expect((await settled())[1].status).toBe('succeeded');
});

test('disposing the host records its runs as cancelled and leaves no process', async () => {
  const { host, save, work, history } = await startHost({
    concurrency: 1,
    hooks: [onSave('it', { command: held })],
  });
  save('a');
  save('b');
  const pids = [host.status().enginePid, ...(await pidsIn(work, 'pids', 1))];
  await host.dispose();
  expect(history().map((run) => run.code)).toEqual(['HOST_STOPPED', 'HOST_STOPPED']);
  await expectGone(pids);
});

test('a host killed with SIGKILL leaves no engine and no child', async () => {
  const command = `trap '' TERM; echo $PPID >> pids; echo $$ >> pids; sleep 300 & echo $! >> pids; wait`;
  const place = scratch([manual('command', { command }), manual('module', { module: 'm.cjs' })]);
  place.work.write(
    'm.cjs',
    `module.exports = () => require('child_process').execSync('echo $$ >> pids; exec sleep 300')`,
  );
  const { child } = startCli(place, ['emit', 'Manual']);
  const pids = await pidsIn(place.work, 'pids', 4);
  child.kill('SIGKILL');
  await expectGone(pids);
});

test.each([
  ['the next start', ['run', 'quick'], false],
  ['history', ['history'], false],
  ['the next start, though the engine was killed first', ['run', 'quick'], true],
])('a killed host’s runs are interrupted, once, by %s', async (_when, next, isEngineToo) => {
  const hooks = [
    onSave('running', { command: `echo $PPID >> pids; ${held}` }),
    onSave('waiting', { command: 'true' }),
    manual('quick', { command: 'true' }),
  ];
  const place = scratch({ concurrency: 1, hooks });
  const { child, closed } = startCli(place, ['emit', 'FileSave', '--file', 'a.txt']);
  const pids = await pidsIn(place.work, 'pids', 2);
  const stored = () =>
    new History(workspaceStateFolder(place.state.at('agent-hooks'), place.work.path))
      .read()
      .records.filter((run) => run.hook !== 'quick');
  await cli(place, next);
  expect(stored()).toEqual([]);
  child.kill('SIGSTOP');
  if (isEngineToo) process.kill(pids[0], 'SIGKILL');
  child.kill('SIGKILL');
  await Promise.all([closed, expectGone(pids)]);
  await Promise.all([cli(place, next), cli(place, next)]);
  const lost = { status: 'interrupted', code: 'HOST_STOPPED', files: [place.work.at('a.txt')] };
  expect(stored()).toMatchObject([
    { hook: 'running', attempts: 1, ...lost },
    { hook: 'waiting', attempts: 0, ...lost },
  ]);
});

test('a call that a dead engine had taken is refused, and its gate does not run again', async () => {
  const { host, emit, work, history } = await startHost([gate('it', { command: held })]);
  const refused = emit(bash('ls')).catch((error) => error.code);
  await pidsIn(work, 'pids', 1);
  killEngine(host);
  expect(await refused).toBe('ENGINE_DIED');
  work.write('go');
  expect(await emit(bash('ls'))).toEqual({});
  await host.idle();
  const own = history().filter(({ hook }) => hook === 'it');
  expect(statuses(own)).toEqual(['interrupted', 'succeeded']);
});
