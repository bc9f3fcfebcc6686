import { makeAttempt } from '../../../workers/run-attempt';
import type { Job, WorkerPool, Workers } from '../../engine/pool/workers';

/** Stands in for the pools where every step is a command, which a signal to its process group ends. */
export function workersOnOwnThread(): Workers {
  const pool: WorkerPool = {
    run(task, began) {
      let terminate: Job['terminate'];
      const outcome: Job['outcome'] = new Promise((resolve, reject) => {
        terminate = () => reject(new Error('The attempt was given up.'));
        makeAttempt({ ...task, id: 0 }, began).then(resolve, reject);
      });
      return { outcome, terminate: () => terminate() };
    },
  };
  return { configure: () => undefined, get: () => pool };
}
