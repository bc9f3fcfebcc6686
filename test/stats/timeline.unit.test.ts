import { expect, test } from 'vitest';
import { timedRunOf } from '../../src/model/stats/timed-run';
import { periodsOf } from '../../src/model/stats/timeline';
import { pastBurst, pastRun } from '../support/past-runs';

const at = Date.parse('2026-03-14T09:00Z');
const periods = (records) => periodsOf(records.map(timedRunOf));
const barsIn = (all) => all.flatMap(({ pools }) => pools.flatMap(({ workers }) => workers.flat()));

test('a burst fills each worker in turn, while its queue drains', () => {
  const [{ start, end, pools }] = periods(pastBurst({ at, size: 2, runs: 8 }));
  const [{ workers, queue }] = pools;
  expect([start, end]).toEqual([at, at + 800]);
  expect(workers.map((bars) => bars.map((bar) => bar.start - at))).toEqual(
    Array(2).fill([0, 200, 400, 600]),
  );
  expect([...new Set(queue)]).toEqual([6, 4, 2, 0]);
});

test('a retry leaves its worker free for the delay, and a rule takes none', () => {
  const iso = (ms) => new Date(at + ms).toISOString();
  const retries = [{ endedAt: iso(100), retriedAt: iso(900) }];
  const records = [
    pastRun({ at, runMs: 1000, attempts: 2, retries }),
    pastRun({ at, decision: 'allow' }),
  ];
  expect(barsIn(periods(records))).toMatchObject([
    { start: at, end: at + 100, result: 'failed' },
    { start: at + 900, end: at + 1000, result: 'fine' },
  ]);
});

test('a long history gives a bounded page, which keeps the worst queue and the latest run', () => {
  const later = Array.from({ length: 90 }, (_unset, n) =>
    pastBurst({ at: at + (n + 1) * 3_600_000, runs: 100, runMs: 10 }),
  );
  const all = periods([...pastBurst({ at, runs: 500 }), ...later.flat()]);
  expect(barsIn(all).length).toBeLessThan(1600);
  expect(all[0].start).toBe(at + 90 * 3_600_000);
  expect(Math.max(...all.map(({ longestWaitMs }) => longestWaitMs))).toBe(124 * 200);
  expect(all.at(-1).pools[0].queue[0]).toBe(496);
});
