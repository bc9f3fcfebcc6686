// What an engine needs of those who carry out its attempts.
import type { AttemptTask, Began, LateError } from '../../model/contracts/engine-worker';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Outcome } from '../../model/runs/live-run';

export type PoolKind = 'background' | 'gates';

export interface Workers {
  /** Comes before `get`. */
  configure(config: EngineConfig): void;
  get(kind: PoolKind): WorkerPool;
}

export interface WorkerPool {
  /** `began` is called when a worker has started and takes the task up. */
  run(task: AttemptTask, began: (began: Began) => void): Job;
}

export interface Job {
  /** Rejects if the worker dies or is terminated. */
  outcome: Promise<Outcome>;
  terminate(): void;
}

export interface PoolEvents {
  lateError(error: LateError): void;
  stuck(): void;
}
