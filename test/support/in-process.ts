import { startOwnEngine } from '../../src/cli/git-gates/own-engine';
import { startHost } from './host';

/**
 * As `startHost`, with the engine on the test's own thread and no worker. Rules answer as ever. Any
 * other attempt ends with what `attempt(plan, stopped)` gives: a part of an outcome, or nothing to succeed.
 */
export const startInProcess = (hooks, attempt?, options?, place?) =>
  startHost(hooks, { ...inProcess(attempt), ...options }, place);

/** The same, as options for `createHost`. */
export function inProcess(attempt?) {
  const run = (task, began) => {
    const stop = new AbortController();
    let terminate;
    const outcome = new Promise((resolve, reject) => {
      terminate = () => reject(new Error('Terminated'));
      // The only thing that an engine tells a worker is to stop.
      task.port.once('message', () => stop.abort());
      stop.signal.addEventListener('abort', terminate);
      began({ type: 'began', id: 0, isHeapShared: false });
      Promise.resolve(attempt?.(task, stop.signal)).then(
        (part) => resolve({ status: 'succeeded', output: '', ...part }),
        reject,
      );
    });
    return { outcome, terminate };
  };
  const createWorkers = () => ({ configure: () => undefined, get: () => ({ run }) });
  const startEngine = () => startOwnEngine({ createWorkers });
  return { role: undefined, startEngine };
}

export const FAILED = { status: 'failed', code: 'HOOK_FAILED', reason: 'It failed.' };
