// Works out what the same runs would have waited on a pool of another size.
import { groupedByHook, spreadOf } from './figures';
import type { PooledRun } from './timed-run';

/** A run's first attempt, from when only the pool could have held it up. */
interface Demand {
  readyAt: number;
  durationMs: number;
}

/** `hookLimits` has each hook's own `concurrency`, by its key. No pool lets a hook go past that. */
export function demandsOf(runs: PooledRun[], hookLimits: Map<string, number>): Demand[] {
  return inOrder(
    [...groupedByHook(runs)].flatMap(([key, own]) => {
      const demands = inOrder(
        own.map(({ attempts: [{ start, end }], pool }) => ({
          readyAt: start - (pool.waitedMs ?? 0),
          durationMs: end - start,
        })),
      );
      const limit = hookLimits.get(key);
      return limit === undefined ? demands : startedOn(limit, demands);
    }),
  );
}

/** The p95 of the wait for one of this many workers. */
export function replayedWaitMs(demands: Demand[], workers: number): number {
  const waits = startedOn(workers, demands).map(
    ({ readyAt }, index) => readyAt - (demands[index]?.readyAt ?? readyAt),
  );
  return spreadOf(waits)?.p95 ?? 0;
}

/** The same demands, each put off until one of the workers is free. */
function startedOn(workers: number, demands: Demand[]): Demand[] {
  const freeAt = new Array<number>(Math.min(workers, demands.length)).fill(-Infinity);
  return demands.map(({ readyAt, durationMs }) => {
    const soonest = Math.min(...freeAt);
    const start = Math.max(readyAt, soonest);
    freeAt[freeAt.indexOf(soonest)] = start + durationMs;
    return { readyAt: start, durationMs };
  });
}

function inOrder(demands: Demand[]): Demand[] {
  return demands.sort((a, b) => a.readyAt - b.readyAt);
}
