import { AsyncLocalStorage } from 'node:async_hooks';
import { syncBuiltinESMExports } from 'node:module';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { parentPort } from 'node:worker_threads';
import type { AttemptPlan, LateError } from '../../src/model/contracts/engine-worker';
import type { Hook } from '../../src/model/hooks/hook';
import type { Span } from '../../src/redaction/re2';
import { StepFailure, type StepRun } from '../step';
import { wrapBuiltin, type Builtin } from './builtins';
import { adoptChildren, type ChildOwner } from './children';
import { CROWDED, FULL, heapGauge } from './heap';
import { ModuleLoader } from './loader';
import { captureStandardStreams, type Streams } from './standard-streams';
import { adoptSyncChildren } from './sync-children';
import { enterFolder } from './working-folder';

/** How long the timers and I/O that a module leaves behind may keep its run open. */
const LINGER_MS = 1000;
/** No single wait counts for more, so that a sleep of the machine does not use that time up. */
const MAX_WAIT_MS = 200;

interface ModuleScope extends ChildOwner {
  hook: Hook;
  fail(error: unknown): void;
  exit(code: number): void;
}

type ModuleRun = StepRun & Streams;

export interface ModuleEnd {
  /** What the module returned. */
  value?: unknown;
  exitCode: number;
  hasCalledExit?: boolean;
}

/** Runs module hooks in this thread, and ties their console, errors and processes to their runs. */
export class ModuleHost {
  /** A module has left something behind that could harm a later run. */
  isSpoiled = false;
  private readonly loader = new ModuleLoader();
  private readonly calls = new AsyncLocalStorage<ModuleScope>();
  private readonly served = new Set<string>();
  private readonly measureHeap = heapGauge();
  /** The share of the heap that was in use when a module's code last ran. */
  private heapUsed = 0;
  private active: ModuleScope | undefined;

  /** A module may read its working folder as it loads, so a worker serves one for life. */
  constructor(private readonly worktree: string | undefined) {
    if (worktree !== undefined) enterFolder(worktree);
    captureStandardStreams(() => this.current());
    process.on('uncaughtException', (error) => this.blame(error));
    process.on('unhandledRejection', (error) => this.blame(error));
    process.exit = (code): never => {
      const error = new StepFailure(`The module called process.exit(${code ?? ''}).`);
      this.current()?.exit(Number(code ?? process.exitCode ?? 0));
      this.blame(error);
      throw error;
    };
    adoptChildren(() => this.current());
    adoptSyncChildren(() => this.current());
    for (const name of ['setTimeout', 'setInterval']) {
      wrapBuiltin(globalThis, name, (original, [callback, ...rest]) => {
        const isModules = typeof callback === 'function' && this.calls.getStore();
        return original(isModules ? this.confined(callback as Builtin) : callback, ...rest);
      });
    }
    syncBuiltinESMExports();
  }

  get isStale(): boolean {
    return this.isSpoiled || this.loader.isStale;
  }

  get isCrowded(): boolean {
    return this.heapUsed > CROWDED;
  }

  suits({ hook, worktree }: AttemptPlan): boolean {
    return worktree === this.worktree || hook.steps.every((step) => step.type !== 'module');
  }

  hasServedOthers({ key }: Hook): boolean {
    return this.served.size > (this.served.has(key) ? 1 : 0);
  }

  async run(path: string, run: ModuleRun): Promise<ModuleEnd> {
    const atEnd = new Set<() => void>();
    const { processOptions, signal, stdout, stderr } = run;
    const { hook } = run.plan;
    const { env } = process;
    process.env = run.processOptions.env;
    process.exitCode = undefined;
    this.served.add(hook.key);
    let end: ModuleEnd;
    try {
      end = await new Promise((resolve, fail) => {
        const exit = (exitCode: number): void => resolve({ exitCode, hasCalledExit: true });
        this.active = { hook, processOptions, atEnd, stdout, stderr, fail, exit };
        signal.addEventListener('abort', fail);
        atEnd.add(() => signal.removeEventListener('abort', fail));
        this.calls
          .run(this.active, () => this.invoke(path, run))
          .then((value) => resolve({ value, exitCode: Number(process.exitCode ?? 0) }), fail);
      });
    } finally {
      this.active = undefined;
      for (const release of atEnd) release();
      process.env = env;
      stdout.end();
      stderr.end();
      this.checkHeap();
    }
    if (end.value !== undefined) run.output.add(textOf(end.value));
    return end;
  }

  private async invoke(
    path: string,
    { handed, signal, output, redactor }: ModuleRun,
  ): Promise<unknown> {
    const findSecrets = (text: unknown): Span[] => {
      if (typeof text === 'string') return redactor.spans(text);
      throw new TypeError('findSecrets takes a string. Read a file with the encoding "utf8".');
    };
    const before = process.getActiveResourcesInfo().length;
    const main = await this.loader.load(path).catch((error: unknown) => {
      // Node would give the same error for ever, even after the file is mended.
      this.isSpoiled = true;
      throw error;
    });
    // A code that was set while loading would not be set again by a module that stays loaded.
    if (process.exitCode) this.isSpoiled = true;
    try {
      return await main(structuredClone(handed), { signal, findSecrets });
    } finally {
      if (!(await hasSettled(before))) {
        this.isSpoiled = true;
        output.add('[The module left a timer, a handle or a process behind, which was stopped.]\n');
      }
    }
  }

  /** A leak ends with its worker, between runs, before it can fail one. */
  private checkHeap(): void {
    this.heapUsed = this.measureHeap();
    if (this.heapUsed > FULL) this.isSpoiled = true;
  }

  /** A timer that outlives its run may neither set a later run's exit code nor fill its heap. */
  private confined(callback: Builtin): Builtin {
    const apply = (target: Builtin, timer: unknown, args: unknown[]): unknown => {
      if (this.current()) return target.apply(timer, args);
      if (this.heapUsed > FULL) return undefined;
      const { exitCode } = process;
      try {
        return target.apply(timer, args);
      } finally {
        process.exitCode = exitCode;
        this.checkHeap();
      }
    };
    return new Proxy(callback, { apply });
  }

  /** The running call, unless the code that asks belongs to an earlier one. */
  private current(): ModuleScope | undefined {
    return (this.calls.getStore() ?? this.active) === this.active ? this.active : undefined;
  }

  private blame(error: unknown): void {
    this.isSpoiled = true;
    const call = this.current();
    if (call) {
      call.fail(error);
      return;
    }
    const hook = this.calls.getStore()?.hook.id;
    parentPort?.postMessage({ type: 'lateError', hook, error: inspect(error) } satisfies LateError);
  }
}

/** Like a script, a module is not done while work that it started is under way. */
async function hasSettled(resourcesBefore: number): Promise<boolean> {
  let leftMs = LINGER_MS;
  await setImmediate(undefined, { ref: true });
  while (process.getActiveResourcesInfo().length > resourcesBefore) {
    if (leftMs <= 0) return false;
    const start = performance.now();
    await setTimeout(2, undefined, { ref: false });
    leftMs -= Math.min(performance.now() - start, MAX_WAIT_MS);
  }
  return true;
}

function textOf(answer: unknown): string {
  if (typeof answer === 'string') return answer;
  return typeof answer === 'object' ? JSON.stringify(answer) : inspect(answer);
}
