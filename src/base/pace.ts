import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

/**
 * For a long loop of synchronous work, which awaits the result at each step, so that gates are still
 * answered meanwhile. Our I/O is synchronous, because a module can starve the process's thread pool.
 */
export function pacer(signal?: AbortSignal): () => Promise<void> | undefined {
  let until = performance.now() + SLICE_MS;
  const pause = async (): Promise<void> => {
    await nextTurn();
    signal?.throwIfAborted();
    until = performance.now() + SLICE_MS;
  };
  return () => (performance.now() < until ? undefined : pause());
}
