// @module-tag posix
// What an engine records of each run's wait.
import { expect, test } from 'vitest';
import { ACTION, heldAttempts } from '../support/attempts';
import { startInProcess } from '../support/in-process';
import { bash, gate, manual, onSave } from '../support/scratch';

const waited = (runs) => runs.map(({ pool }) => pool.waitedMs > 0);
/** A wait is recorded in whole milliseconds, so one must pass for it to show. */
const clockTick = () => expect.poll(Date.now).toBeGreaterThan(Date.now() + 1);
const statusOf = (host, wanted) => expect.poll(() => host.status()).toMatchObject(wanted);

async function startHeld(hooks, options) {
  const held = heldAttempts();
  async function release() {
    await clockTick();
    held.release();
  }
  return { ...(await startInProcess(hooks, held.attempt, options)), release };
}

async function saveThreeHeld(keys, count) {
  const subject = await startHeld([onSave('it', { ...ACTION, ...keys })], {
    workers: { count, idleTimeoutMs: 7000 },
  });
  for (const name of ['a', 'b', 'c']) subject.save(name);
  await statusOf(subject.host, { running: 1, waiting: 2 });
  await subject.release();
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
  const { host, save, release, settled } = await startHeld([onSave('it', ACTION)], {
    workers: { count: 1 },
  });
  save('a');
  await statusOf(host, { running: 1 });
  save('a');
  await statusOf(host, { running: 1, waiting: 1 });
  await release();
  expect(waited(await settled())).toEqual([false, false]);
});

test('a debounce, a retry’s delay and a rate limit are not either', async () => {
  const { host, save, run, settled } = await startInProcess(
    [
      onSave('quiet', { command: 'true', debounceMs: 100 }),
      manual('flaky', { command: 'false', retry: { count: 1, delayMs: 100 } }),
      manual('rare', { command: 'true', maxRunsPerHour: 1 }),
    ],
    ({ hook }) => (hook.id === 'flaky' ? FAILED : undefined),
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
  const { host, save, release, settled } = await startHeld([onSave('it', ACTION)], {
    workers: { count: 1 },
  });
  for (const name of ['a', 'b']) save(name);
  await statusOf(host, { running: 1, waiting: 1 });
  await clockTick();
  await host.update({ workers: { ...host.config.settings, count: 2 } });
  await statusOf(host, { running: 2 });
  await release();
  const pools = (await settled()).map(({ pool }) => `${pool.size} ${pool.waitedMs > 0}`);
  expect(pools.sort()).toEqual(['1 false', '2 true']);
});

test('gates have their own pool, and rules none', async () => {
  const { host, emit, release, settled } = await startHeld(
    [gate('rule', { decision: 'block', reason: 'No', commands: 'rm' }), gate('slow', ACTION)],
    { workers: { gates: 1 } },
  );
  const calls = [emit(bash('ls')), emit(bash('pwd'))];
  await statusOf(host, { running: 1, waiting: 1 });
  await release();
  await Promise.all(calls);
  await emit(bash('rm a'));
  expect((await settled()).find(({ hook }) => hook === 'rule')).not.toHaveProperty('pool');
  const { stats } = await host.askConfigured('activity');
  expect(stats.pools).toMatchObject([{ pool: 'gates', size: 1, runs: 2, full: 1 }]);
  expect(stats.hooks).toMatchObject([{ hook: 'slow' }, { hook: 'rule', blocks: 1 }]);
});
