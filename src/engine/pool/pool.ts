import { setFlagsFromString } from 'node:v8';
import type { Worker } from 'node:worker_threads';
import { Piscina } from 'piscina';
import { startAwakeTimer } from '../../base/awake-timer';
import { bundlePath } from '../../base/bundle-path';
import type {
  AttemptTask,
  Began,
  LateError,
  NumberedTask,
} from '../../model/contracts/engine-worker';
import type { Outcome } from '../../model/runs/live-run';
import type { WorkerSettings } from '../../model/worker-settings';
import type { Job, PoolEvents, WorkerPool } from './workers';

/** How long a terminated thread may take to end before it counts as stuck in a system call. */
const EXIT_GRACE_MS = 2000;

interface Unbegun {
  began(began: Began): void;
  fail(error: Error): void;
}

/** Piscina, given a task only when a worker is free for it: the scheduler is the queue. */
export class Pool implements WorkerPool {
  private readonly piscina: Piscina<NumberedTask, Outcome>;
  private readonly unbegun = new Map<number, Unbegun>();
  private lastId = 0;
  private jobs = 0;
  private isClosing = false;

  constructor(
    { count, idleTimeoutMs, memoryMb }: Required<WorkerSettings>,
    private readonly events: PoolEvents,
  ) {
    // These flags of the process, as from NODE_OPTIONS, would override each new thread's limits.
    for (const flag of ['--max-old-space-size=0', '--max-semi-space-size=0'])
      setFlagsFromString(flag);
    this.piscina = new Piscina({
      filename: bundlePath('run-attempt.js'),
      // With no thread left, an abort would strand the tasks that wait for one to start.
      minThreads: 1,
      maxThreads: count,
      idleTimeout: idleTimeoutMs,
      // The default freezes an idle worker's timers and messages.
      atomics: 'disabled',
      recordTiming: false,
      // The default lets each worker's garbage grow to 48 MB before it is first collected.
      resourceLimits: { maxOldGenerationSizeMb: memoryMb, maxYoungGenerationSizeMb: 8 },
    });
    this.piscina.on('message', (message: LateError | Began | undefined) => {
      if (message?.type === 'lateError') events.lateError(message);
      if (message?.type !== 'began') return;
      this.unbegun.get(message.id)?.began(message);
      this.unbegun.delete(message.id);
    });
    // Only the death of a worker without a task arrives here. If it died while starting, Piscina
    // starts no other, and would leave the tasks that wait for it waiting.
    this.piscina.on('error', (error: Error) => {
      if (this.piscina.threads.length > this.jobs - this.unbegun.size) return;
      for (const job of this.unbegun.values()) job.fail(error);
    });
  }

  run(task: AttemptTask, began: Unbegun['began']): Job {
    const controller = new AbortController();
    const id = ++this.lastId;
    this.jobs++;
    const outcome = new Promise<Outcome>((resolve, reject) => {
      const fail = (error: Error): void => {
        reject(error);
        controller.abort();
      };
      this.unbegun.set(id, { began, fail });
      this.piscina
        .run({ ...task, id }, { signal: controller.signal, transferList: [task.port] as never })
        .then(resolve, reject);
    }).finally(() => {
      this.unbegun.delete(id);
      this.jobs--;
      if (this.isClosing) this.close();
    });
    return { outcome, terminate: () => this.removeWorkers(() => controller.abort()) };
  }

  /** Lets the jobs under way finish first. */
  close(): void {
    this.isClosing = true;
    if (this.jobs === 0) this.removeWorkers(() => void this.piscina.destroy());
  }

  private removeWorkers(remove: () => void): void {
    const before = this.piscina.threads;
    remove();
    const after = this.piscina.threads;
    for (const worker of before) if (!after.includes(worker)) this.expectExit(worker);
  }

  private expectExit(worker: Worker): void {
    worker.once(
      'exit',
      startAwakeTimer(EXIT_GRACE_MS, () => this.events.stuck()),
    );
  }
}
