// @module-tag posix
// What real engines record of each run's wait.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CpuGauge } from '../../src/engine/pool/cpu-gauge';
import { startHost } from '../support/host';
import { bash, gate, manual, onSave, until } from '../support/scratch';

const waited = (runs) => runs.map(({ pool }) => pool.waitedMs > 0);
const statusOf = (host, wanted) => expect.poll(() => host.status()).toMatchObject(wanted);

async function saveThreeHeld(keys, count) {
  const subject = await startHost([onSave('it', { command: until('go'), ...keys })], {
    workers: { count, idleTimeoutMs: 7000 },
  });
  for (const name of ['a', 'b', 'c']) subject.save(name);
  await statusOf(subject.host, { running: 1, waiting: 2 });
  subject.work.write('go');
  await subject.settled();
  return subject;
}

test('runs that find the pool full say so, and the engine adds them up', async () => {
  const { history, host } = await saveThreeHeld({}, 1);
  expect(history()[0].pool).toEqual({ name: 'background', size: 1, idleTimeoutMs: 7000 });
  expect(waited(history())).toEqual([false, true, true]);
  const { stats, periods } = await host.askConfigured('activity');
  expect(stats.pools).toMatchObject([{ pool: 'background', runs: 3, full: 2, mostAtOnce: 1 }]);
  expect(periods[0].pools[0].workers).toMatchObject([history().map(({ id }) => ({ id }))]);
  expect((await host.askConfigured('activity', Date.now() + 1000)).stats.runs).toBe(0);
});

test.each([1, 4])('a hook’s own limit is not the fault of a pool of %d', async (count) => {
  const { history } = await saveThreeHeld({ concurrency: 1 }, count);
  expect(waited(history())).toEqual([false, false, false]);
});

test('nor is a wait for the same file’s earlier run, though that fills the pool', async () => {
  const { host, save, work, settled } = await startHost([onSave('it', { command: until('go') })], {
    workers: { count: 1 },
  });
  save('a');
  await statusOf(host, { running: 1 });
  save('a');
  await statusOf(host, { running: 1, waiting: 1 });
  work.write('go');
  expect(waited(await settled())).toEqual([false, false]);
});

test('a debounce, a retry’s delay and a rate limit are not either', async () => {
  const { host, save, run, settled } = await startHost(
    [
      onSave('quiet', { command: 'true', debounceMs: 100 }),
      manual('flaky', { command: 'false', retry: { count: 1, delayMs: 100 } }),
      manual('rare', { command: 'true', maxRunsPerHour: 1 }),
    ],
    { workers: { count: 1 } },
  );
  save('a');
  await settled();
  const { retries } = await run('flaky');
  await run('rare');
  expect(await run('rare')).not.toHaveProperty('pool');
  expect(Date.parse(retries[0].retriedAt)).toBeGreaterThan(Date.parse(retries[0].endedAt) + 90);

  const { stats } = await host.askConfigured('activity');
  const of = (id) => stats.hooks.find(({ hook }) => hook === id);
  expect(stats.pools).toMatchObject([{ runs: 3, full: 0 }]);
  for (const id of ['quiet', 'flaky']) expect(of(id).waitingMs.median).toBeGreaterThan(90);
  expect(of('rare')).toMatchObject({ runs: 2, skipped: 1 });
});

test('a pool that is enlarged ends the wait, and the run names the new size', async () => {
  const { host, save, work, settled } = await startHost([onSave('it', { command: until('go') })], {
    workers: { count: 1 },
  });
  for (const name of ['a', 'b']) save(name);
  await statusOf(host, { running: 1, waiting: 1 });
  await host.update({ workers: { ...host.config.settings, count: 2 } });
  await statusOf(host, { running: 2 });
  work.write('go');
  const pools = (await settled()).map(({ pool }) => `${pool.size} ${pool.waitedMs > 0}`);
  expect(pools.sort()).toEqual(['1 false', '2 true']);
});

test('gates have their own pool, and rules none', async () => {
  const { host, emit, work, settled } = await startHost(
    [
      gate('rule', { decision: 'block', reason: 'No', commands: 'rm' }),
      gate('slow', { command: until('go') }),
    ],
    { workers: { gates: 1 } },
  );
  const calls = [emit(bash('ls')), emit(bash('pwd'))];
  await statusOf(host, { running: 1, waiting: 1 });
  work.write('go');
  await Promise.all(calls);
  await emit(bash('rm a'));
  expect((await settled()).find(({ hook }) => hook === 'rule')).not.toHaveProperty('pool');
  const { stats } = await host.askConfigured('activity');
  expect(stats.pools).toMatchObject([{ pool: 'gates', size: 1, runs: 2, full: 1 }]);
  expect(stats.hooks).toMatchObject([{ hook: 'slow' }, { hook: 'rule', blocks: 1 }]);
});

test('the gauge counts what a program that has ended computed', () => {
  const before = new CpuGauge().read();
  const spin = 'while (process.cpuUsage().user < 150_000);';
  execFileSync(process.execPath, ['-e', spin]);
  expect(new CpuGauge().read().usedMs - before.usedMs).toBeGreaterThan(100);
});
