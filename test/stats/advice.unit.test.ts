// @module-tag posix
import { describe, expect, test } from 'vitest';
import { loadBetween } from '../../src/engine/pool/cpu-gauge';
import { computeStats } from '../../src/model/stats/compute';
import { timedRunOf } from '../../src/model/stats/timed-run';
import { DEFAULT_SETTINGS } from '../../src/model/worker-settings';
import { pastBurst, pastRun } from '../support/past-runs';

const at = Date.parse('2026-03-14T09:00Z');
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const hook = (keys) => ({ id: 'it', source: { path: '/hooks.json' }, ...keys });

function adviceOn(records, basis?) {
  const past = { runs: records.map(timedRunOf), isThinned: false, unreadableLines: 0 };
  return computeStats(past, { hooks: [], now: at, ...basis }).advice;
}
const changesOn = (records, basis?) =>
  adviceOn(records, basis).flatMap(({ change }) =>
    change ? `${change.setting} ${change.to}` : [],
  );
const note = (text) => [{ reason: expect.stringContaining(text) }];

describe('on the size of a pool', () => {
  test.each([
    // Three rounds of 200 ms keep the wait under half a second, and 32 runs need 11 workers for that.
    ['hooks that wait', { size: 2 }, ['workers.count 11']],
    ['a pool of that size', { size: 11 }, []],
    ['hooks that fill one core of two', { size: 1, cpuLoad: 0.52 }, ['workers.count 2']],
    ['a few slow prompts', { runs: 8, runMs: 30_000 }, ['workers.count 8']],
    ['more than any pool could take', { runs: 500, runMs: 9000 }, ['workers.count 64']],
    ['two long waits', { runs: 6, runMs: 30_000 }, []],
    ['gates, whose callers wait', { name: 'gates', size: 2, runs: 6 }, ['workers.gates 6']],
    ['the same wait in the background', { size: 2, runs: 6 }, []],
    ['parallel gates, whose pool is fixed', { name: 'parallel', size: 8 }, []],
  ])('%s', (_name, burst, changes) => {
    expect(changesOn(pastBurst({ at, ...burst }))).toEqual(changes);
  });

  test.each([
    [{ size: 2, cpuLoad: 0.97 }, 'cores were full'],
    [{ size: 16, runMs: 900, cpuLoad: 0.85 }, 'cores were full'],
    [{ size: 64, runs: 640 }, 'at its limit'],
    [{ size: 60, runs: 1800 }, 'would gain little'],
  ])('%j gets a reason and no change', (burst, reason) => {
    expect(adviceOn(pastBurst({ at, ...burst }))).toEqual(note(reason));
  });

  test('it goes no further than the hook itself may', () => {
    const hooks = [hook({ concurrency: 3 })];
    expect(changesOn(pastBurst({ at, size: 1 }), { hooks })).toEqual(['workers.count 3']);
  });

  test('one burst among many calm runs is no reason', () => {
    const calm = Array.from({ length: 700 }, (_unset, n) =>
      pastBurst({ at: at - n * MINUTE, runs: 1 }),
    );
    expect(adviceOn([...calm.flat(), ...pastBurst({ at })])).toEqual([]);
  });

  test('once followed it is not given again', () => {
    const before = pastBurst({ at: at - HOUR, size: 2 });
    expect(changesOn(before, { settings: { ...DEFAULT_SETTINGS, count: 2 } })).toHaveLength(1);
    expect(changesOn(before, { settings: { ...DEFAULT_SETTINGS, count: 11 } })).toEqual([]);
    expect(changesOn([...before, ...pastBurst({ at, size: 11, runs: 1 })])).toEqual([]);
  });

  test('a hook that queues behind itself is told so, and one that only debounces is not', () => {
    const pool = { name: 'background', size: 4, idleTimeoutMs: MINUTE };
    const runs = (make) => Array.from({ length: 10 }, (_unset, n) => pastRun({ ...make(n), pool }));
    const inLine = runs((n) => ({ at, waitMs: n * 200 }));
    const debounced = runs((n) => ({ at: at + n * MINUTE, waitMs: 10_000 }));
    const hooks = [hook({ concurrency: 1 })];
    expect(adviceOn(inLine, { hooks })).toEqual(note('"concurrency": 1'));
    expect(adviceOn(debounced, { hooks })).toEqual([]);
  });
});

describe('on idle memory', () => {
  const bursts = (everyMs, keys?) =>
    [4, 3, 2, 1].flatMap((n) => pastBurst({ at: at - n * everyMs, size: 16, runs: 16, ...keys }));

  test.each([
    ['rare bursts', bursts(HOUR), ['workers.idleTimeoutMs 10000']],
    ['bursts that find their workers again', bursts(40_000), []],
    ['the same under a long timeout', bursts(5 * MINUTE, { idleTimeoutMs: HOUR }), []],
    ['a timeout that is short already', bursts(HOUR, { idleTimeoutMs: 10_000 }), []],
    ['a large pool whose workers never started', bursts(HOUR, { size: 64, runs: 2 }), []],
  ])('%s', (_name, records, changes) => {
    expect(changesOn(records)).toEqual(changes);
  });

  test('the new timeout spans the gaps between bursts', () => {
    const records = bursts(40_000, { idleTimeoutMs: HOUR });
    expect(changesOn(records, { now: at + HOUR })).toEqual(['workers.idleTimeoutMs 60000']);
  });
});

test.each([
  ['sleeping on a quiet machine', { usedMs: 40, idleMs: 3960 }, 0.01],
  ['sleeping while other programs fill the cores', { usedMs: 40, idleMs: 0 }, 0.08],
  ['filling one core', { usedMs: 1000, idleMs: 3000 }, 0.25],
  ['filling what other programs leave', { usedMs: 1500, idleMs: 0 }, 1],
  ['filling the cores that it is confined to', { usedMs: 4000, idleMs: 60_000 }, 1],
  ['too short a time to tell', { at: 20, usedMs: 10, idleMs: 70 }, undefined],
])('the load of four cores: %s', (_name, reading, load) => {
  expect(loadBetween({ at: 0, usedMs: 0, idleMs: 0 }, { at: 1000, ...reading }, 4)).toBe(load);
});
