// @module-tag posix
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { Scheduler } from '../../src/engine/scheduling/scheduler';
import { createEvent } from '../../src/model/events/event';
import { newRun } from '../../src/model/runs/live-run';
import { search } from '../support/search';

const hookKeys = fc.record({
  concurrency: fc.constantFrom(undefined, 1, 2),
  onBusy: fc.constantFrom('queue', 'restart', 'skip'),
  retry: fc.record({
    count: fc.nat(2),
    delayMs: fc.constantFrom(0, 30),
    backoff: fc.constant('exponential'),
  }),
});
const steps = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      kind: fc.constant('event'),
      hook: fc.nat(2),
      file: fc.nat(3),
      quietMs: fc.constantFrom(0, 0, 20),
    }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      kind: fc.constant('finish'),
      pick: fc.nat(),
      status: fc.constantFrom('succeeded', 'failed', 'timedOut'),
    }),
  },
  fc.record({ kind: fc.constant('wait'), ms: fc.nat(80) }),
  fc.record({ kind: fc.constant('cancel'), pick: fc.nat() }),
  fc.record({ kind: fc.constant('toggle'), hook: fc.nat(2) }),
  fc.record({ kind: fc.constant('resize'), poolSize: fc.integer({ min: 1, max: 4 }) }),
  fc.record({ kind: fc.constant('crash') }),
);
const QUEUE_MAX = 5;
const CAUSE = { code: 'RUN_CANCELLED', reason: '' };

afterEach(() => vi.useRealTimers());

/** The scheduler with attempts that the test ends, and a mirror from which a successor takes over. */
function world(keys) {
  const hooks = keys.map((own, n) => ({ ...own, key: `${n}`, id: `${n}`, source: { path: '' } }));
  const state = {
    limits: { poolSize: 2, queueMax: QUEUE_MAX },
    off: new Set(),
    live: new Map(),
    outcomes: new Map(),
    attempts: new Set(),
    faults: [],
  };
  const check = (holds, rule) => holds || state.faults.push(rule);
  const start = () => {
    const scheduler = new Scheduler({
      resolve: (run) => (state.off.has(run.hook.key) ? CAUSE : hooks[run.hook.key]),
      admit: () => undefined,
      attempt: (run, hook, signal) =>
        new Promise((resolve) => {
          const same = [...state.attempts].filter((other) => other.run.hook.key === hook.key);
          check(state.attempts.size < state.limits.poolSize, 'pool size');
          check(same.length < (hook.concurrency ?? Infinity), 'concurrency');
          check(
            !same.some((other) => other.run.event.file_path === run.event.file_path),
            'overlap',
          );
          check(run.progress.attempts <= hook.retry.count + 1, 'retries');
          check(!state.off.has(hook.key) && !state.outcomes.has(run.id), 'may not start');
          const attempt = {
            run,
            end: (status) =>
              state.attempts.delete(attempt) && resolve({ ...CAUSE, status, output: '' }),
          };
          state.attempts.add(attempt);
          signal.addEventListener('abort', () => setTimeout(() => attempt.end('cancelled'), 5));
        }),
      retrying() {},
      cleared() {},
      ended(run) {
        state.live.delete(run.id);
        state.outcomes.set(run.id, (state.outcomes.get(run.id) ?? 0) + 1);
      },
    });
    scheduler.configure(state.limits);
    return scheduler;
  };
  return { hooks, state, start, check };
}

test('under any events, cancels, reloads, timeouts and crashes, each run ends once and no limit is passed', async () => {
  vi.useFakeTimers();
  const property = fc.asyncProperty(
    fc.tuple(hookKeys, hookKeys, hookKeys),
    fc.array(steps, { maxLength: 60, size: 'max' }),
    async (keys, script) => {
      const { hooks, state, start, check } = world(keys);
      const accepted = [];
      const at = (items, pick) => [...items][pick % Math.max(1, [...items].length)];
      let scheduler = start();
      for (const step of script) {
        if (step.kind === 'event') {
          const event = createEvent(
            { hook_event_name: 'FileSave', file_path: `/${step.file}` },
            { folder: '/' },
          );
          const run = newRun(hooks[step.hook], { event }, step.quietMs);
          accepted.push(run.id);
          state.live.set(run.id, run);
          scheduler.submit(run);
          check(
            [...state.live.values()].filter(({ progress }) => progress.attempts === 0).length <=
              QUEUE_MAX,
            'queue',
          );
        }
        if (step.kind === 'finish') at(state.attempts, step.pick)?.end(step.status);
        if (step.kind === 'cancel') scheduler.cancel(CAUSE, at(state.live.keys(), step.pick));
        if (step.kind === 'toggle' && !state.off.delete(`${step.hook}`))
          state.off.add(`${step.hook}`);
        if (step.kind === 'resize') state.limits = { ...state.limits, poolSize: step.poolSize };
        if (step.kind === 'toggle' || step.kind === 'resize') scheduler.configure(state.limits);
        if (step.kind === 'crash') {
          scheduler.handOver();
          state.attempts.clear();
          state.live = structuredClone(state.live);
          const suspects = [...state.live.values()]
            .filter(({ progress }) => progress.state === 'running')
            .map(({ hook }) => hook.key);
          scheduler = start();
          scheduler.adopt([...state.live.values()], suspects, async () => ({
            ...CAUSE,
            status: 'interrupted',
            output: '',
          }));
        }
        await vi.advanceTimersByTimeAsync(step.ms ?? 0);
      }
      for (let round = 0; round < 200 && state.live.size > 0; round++) {
        for (const attempt of [...state.attempts]) attempt.end('failed');
        await vi.advanceTimersByTimeAsync(100);
      }
      expect(state.faults).toEqual([]);
      expect(accepted.map((id) => state.outcomes.get(id))).toEqual(accepted.map(() => 1));
    },
  );
  await fc.assert(property, search(400));
});

test.each([
  ['queue', ['running', 'second'], 'first'],
  ['skip', ['running'], 'first second'],
])(
  'a successor applies "%s" to runs that were reported but never queued',
  (onBusy, left, ended) => {
    const { hooks, state, start } = world([{ onBusy, retry: { count: 0 } }]);
    const event = createEvent({ hook_event_name: 'FileSave', file_path: '/a' }, { folder: '/' });
    const runs = ['running', 'first', 'second'].map((id) => ({
      ...newRun(hooks[0], { event }),
      id,
    }));
    runs[0].progress = { state: 'running', attempts: 1 };
    for (const run of runs) state.live.set(run.id, run);
    start().adopt(runs, [], () => new Promise(() => undefined));
    expect([[...state.live.keys()], [...state.outcomes.keys()].join(' ')]).toEqual([left, ended]);
  },
);
