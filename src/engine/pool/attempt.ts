import { MessageChannel } from 'node:worker_threads';
import { startAwakeTimer } from '../../base/awake-timer';
import { hasErrno, messageOf, type Cause } from '../../base/codes';
import { connect, portChannel, type Link } from '../../base/rpc';
import {
  STOP_GRACE_MS,
  type AttemptPlan,
  type Began,
  type EditState,
  type EngineSide,
  type WorkerSide,
} from '../../model/contracts/engine-worker';
import type { HostApi } from '../../model/contracts/host-engine';
import { MAX_LISTED_FILES } from '../../model/runs/changes';
import type { Outcome, Resume } from '../../model/runs/live-run';
import { sumUsage, type Usage } from '../../model/runs/usage';
import { relayToEditor } from './editor-relay';
import { LiveOutput } from './live-output';
import { openPipes } from './open-pipes';
import type { Job, WorkerPool } from './workers';

/** A module has no process to clean up after, and one that spins will never answer. */
const MODULE_GRACE_MS = 25;
const PROCESS_GRACE_MS = STOP_GRACE_MS + 1000;
/** How long a worker may take to start. That time is ours, and not part of the hook's timeout. */
const WORKER_START_MS = 10_000;

type Stop = Cause & { status: 'timedOut' | 'cancelled' | 'failed' };

/** Hears all that is known of an attempt's writes. */
export type Witness = Pick<EngineSide, 'editing' | 'mayWrite' | 'heard' | 'running'>;

interface AttemptContext {
  pool: () => WorkerPool;
  host: Link<HostApi>;
  warn: (cause: Cause) => void;
  editing: (file: string, isDone: boolean) => void;
  guards: Pick<EngineSide, 'gate' | 'prepareAgent' | 'guardAgentCall'>;
  witness?: Witness;
}

/** One attempt on a worker, under a hard timeout. */
export class Attempt {
  private resume: Resume | undefined;
  private step: number;
  private stopped: Stop | undefined;
  private askToStop: (() => void) | undefined;
  private cancelTimer: (() => void) | undefined;
  private deadline = 0;
  /** Set once a heap that other hooks had used has run out under this attempt. */
  private needsOwnHeap = false;
  /** What the worker last reported, for when it cannot give its outcome. */
  private printed = '';
  private live: LiveOutput | undefined;
  private readonly openEdits = new Set<string>();
  private readonly changedFiles = new Set<string>();
  private readonly used = new Map<string, Usage>();
  /** Made on first need, as few attempts ask the editor's model. */
  private chats: AbortController | undefined;

  constructor(
    private readonly plan: AttemptPlan,
    private readonly context: AttemptContext,
  ) {
    this.resume = plan.resume;
    this.step = plan.resume?.step ?? 0;
  }

  /** Never rejects. The signal's reason is a `Cause`. */
  async run(signal: AbortSignal): Promise<Outcome> {
    const cancel = (): void => this.stop({ status: 'cancelled', ...(signal.reason as Cause) });
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    this.awaitWorker();

    let outcome: Outcome | undefined;
    while (!outcome && !this.stopped) outcome = await this.runOnWorker();

    this.cancelTimer?.();
    signal.removeEventListener('abort', cancel);
    this.end();
    const changedFiles = this.finishEdits();
    const usage = sumUsage(...this.used.values());
    if (outcome && !this.stopped) return { ...outcome, usage, changedFiles };
    const { output = this.printed, prompt } = outcome ?? {};
    return { ...(this.stopped as Stop), output, prompt, usage, changedFiles, resume: this.resume };
  }

  liveOutput(): Promise<string> | undefined {
    return this.live?.read(this.printed);
  }

  private awaitWorker(): void {
    const reason = `No worker started within ${WORKER_START_MS} ms. Check the machine's load and free memory.`;
    this.stopAfter(WORKER_START_MS, () => ({ status: 'failed', code: 'HOOK_FAILED', reason }));
  }

  private stopAfter(durationMs: number, why: () => Stop): void {
    this.cancelTimer?.();
    this.deadline = Date.now() + durationMs;
    this.cancelTimer = startAwakeTimer(durationMs, () => this.stop(why()));
  }

  private end(): void {
    (this.stopped ? (this.chats ??= new AbortController()) : this.chats)?.abort();
  }

  private finishEdits(): string[] {
    for (const file of this.openEdits) this.context.editing(file, true);
    return [...this.changedFiles];
  }

  private noteEdit(file: string, state: EditState): void {
    if (state === 'begun') this.openEdits.add(file);
    else this.openEdits.delete(file);
    if (state === 'changed' && this.changedFiles.size < MAX_LISTED_FILES)
      this.changedFiles.add(file);
    this.context.editing(file, state !== 'begun');
    this.context.witness?.editing(file, state);
  }

  /** Gives no outcome if the worker was terminated, or if the attempt needs another worker. */
  private async runOnWorker(): Promise<Outcome | undefined> {
    const { port1, port2 } = new MessageChannel();
    let job: Job | undefined;
    let retired: { outcome?: Outcome } | undefined;
    let began: Began | undefined;
    let grace: NodeJS.Timeout | undefined;
    const side: EngineSide = {
      ...relayToEditor(
        this.context.host,
        () => (this.chats ??= new AbortController()).signal,
        () => this.deadline - Date.now(),
      ),
      editing: (file, state) => this.noteEdit(file, state),
      used: (prompt, usage) => this.used.set(prompt, usage),
      stepStarted: (step, resume) => {
        this.step = step;
        this.resume = resume;
      },
      printed: (text) => {
        this.printed += text;
      },
      mayWrite: (isOn, at) => this.context.witness?.mayWrite(isOn, at),
      heard: (bytes) => this.context.witness?.heard(bytes),
      running: (program) => this.context.witness?.running(program),
      openPipes,
      warn: this.context.warn,
      ...this.context.guards,
      isApproved: (path, hash) => this.context.host.call('isApproved', path, hash),
      retire(outcome) {
        retired = { outcome };
        job?.terminate();
      },
    };
    const worker = connect<WorkerSide>(portChannel(port1), side);
    this.live = new LiveOutput(worker);
    this.askToStop = () => {
      worker.tell('stop');
      grace = setTimeout(() => job?.terminate(), this.graceMs());
    };
    try {
      const { plan, resume, needsOwnHeap } = this;
      const tellsWrites = this.context.witness !== undefined;
      job = this.context
        .pool()
        .run({ ...plan, resume, needsOwnHeap, tellsWrites, port: port2 }, (message) => {
          began = message;
          const start = new Date();
          this.stopAfter(plan.hook.timeoutMs, () => this.timedOut(start));
        });
      return await job.outcome;
    } catch (error) {
      if (retired) return retired.outcome;
      if (this.stopped) return undefined;
      const mayBeInnocent = !this.needsOwnHeap && (began?.isHeapShared ?? true);
      if (!mayBeInnocent || !isOutOfMemory(error)) return this.crashed(error, began !== undefined);
      this.needsOwnHeap = true;
      this.printed = '';
      this.awaitWorker();
      return undefined;
    } finally {
      clearTimeout(grace);
      this.askToStop = undefined;
      port1.close();
    }
  }

  private stop(stop: Stop): void {
    if (this.stopped) return;
    this.stopped = stop;
    this.end();
    this.askToStop?.();
  }

  private graceMs(): number {
    const step = this.plan.hook.steps[this.step];
    return step?.type === 'module' ? MODULE_GRACE_MS : PROCESS_GRACE_MS;
  }

  private timedOut(start: Date): Stop {
    const times = `started ${start.toISOString()}, ended ${new Date().toISOString()}`;
    const reason = `Timed out after ${this.plan.hook.timeoutMs} ms (${times}). Raise "timeoutMs" if it needs longer.`;
    return { status: 'timedOut', code: 'HOOK_TIMEOUT', reason };
  }

  private crashed(error: unknown, hasBegun: boolean): Outcome {
    const reason = isOutOfMemory(error)
      ? 'The worker ran out of memory. Raise workers.memoryMb if the hook needs more.'
      : `The worker ${hasBegun ? 'died' : 'could not start'} (${messageOf(error)}).`;
    const output = this.printed;
    return { status: 'failed', code: 'HOOK_FAILED', reason, output, resume: this.resume };
  }
}

function isOutOfMemory(error: unknown): boolean {
  return hasErrno(error, 'ERR_WORKER_OUT_OF_MEMORY');
}
