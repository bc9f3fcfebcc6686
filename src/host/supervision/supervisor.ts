import { CodedError, type Cause, errorOf } from '../../base/codes';
import { LinkClosed, type Link } from '../../base/rpc';
import { keepSession, type Sessions } from '../../gates/sessions';
import type { EditorBridge, EditorProblem } from '../../model/contracts/editor-bridge';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { QuestionApi } from '../../model/contracts/engine-questions';
import type {
  EngineApi,
  HostApi,
  RunRequest,
  Update,
  Watch,
} from '../../model/contracts/host-engine';
import { unpackRuns } from '../../model/contracts/packed-runs';
import { isUndoable } from '../../model/hooks/hook';
import type { AwaitedSave } from '../../model/runs/changes';
import type { LiveRun } from '../../model/runs/live-run';
import { logEntry, type LogEntry } from '../../model/runs/log';
import type { RunRecord } from '../../model/runs/record';
import type { Listener } from '../listening/listener';
import { Backlog } from './backlog';
import { Blame, MAX_FALSE_STARTS } from './blame';
import { Burst } from './burst';
import { editorCalls } from './editor-calls';
import { bareRecordOf, RunMirror } from './run-mirror';
import { WatchedEngine, type StartedEngine } from './watched-engine';

const STOP_WAIT_MS = 3000;
/** The engine takes a far longer list for a checkout or a build. */
const MAX_WRITTEN = 500;

export interface FinishedRun {
  record: RunRecord;
  run?: LiveRun;
  /** For a hook whose `output` is `problems`. */
  problems?: EditorProblem[];
}

type TurnNews = Extract<Update, { type: 'turn' }>;

interface CurrentEngine {
  engine: WatchedEngine;
  config?: EngineConfig;
  born: number;
  /** By folder, where an agent's call that may write is under way. */
  writing: Map<string, TurnNews>;
}

interface SupervisorPorts {
  /** The same object for as long as nothing changes. */
  config(): EngineConfig;
  startEngine(): StartedEngine;
  /** Whether callers will come again, who need an engine even if no hook does. */
  hasCallers(): boolean;
  editor?: EditorBridge;
  log(entry: LogEntry): void;
  ended(finished: FinishedRun): void;
  heard(update: Update): void;
  isApproved: HostApi['isApproved'];
  /** Runs were accepted, began or ended. */
  changed(): void;
  /** This hook was running alone, and already a suspect, when an engine died. */
  killer(hook: LiveRun['hook']): void;
}

/** Keeps an engine going while there are hooks or callers, and loses no event or run when one dies. */
export class Supervisor {
  private readonly mirror = new RunMirror();
  private readonly backlog = new Backlog();
  private readonly blame = new Blame();
  private readonly engines = new Set<WatchedEngine>();
  private readonly sessions: Sessions = new Map();
  /** The records of the runs that ended while no engine could start. */
  private readonly unstored: RunRecord[] = [];
  private readonly whenIdle: (() => void)[] = [];
  private current: CurrentEngine | undefined;
  /** A message for each file of a Save All would stall the editor. */
  private readonly posts = new Burst(() => this.sync());
  private readonly written: string[] = [];
  private readonly writes = new Burst(() => {
    const paths = this.written.splice(0);
    this.current?.engine.link.tell('personWrote', paths);
  });
  private holds = 0;
  private waitingCallers = 0;
  private isStopped = false;

  constructor(private readonly ports: SupervisorPorts) {}

  get enginePid(): number | undefined {
    return this.current?.engine.pid;
  }

  /** Whether the history has every run that has ended. */
  get hasStoredAll(): boolean {
    return this.unstored.length === 0;
  }

  get isBusy(): boolean {
    return this.mirror.size > 0 || this.backlog.hasCalls;
  }

  /** One for each folder in which an agent's call that may write is under way. */
  get agentsWriting(): TurnNews[] {
    return [...(this.current?.writing.values() ?? [])];
  }

  get runs(): LiveRun[] {
    return this.mirror.all();
  }

  /** Holds events back while `work` changes the hooks that they will be matched against. */
  async holdingEvents<T>(work: () => Promise<T>): Promise<T> {
    this.holds++;
    try {
      return await work();
    } finally {
      this.holds--;
      this.sync();
    }
  }

  /** Starts an engine ahead of need. If no hook turns out to need it, it is ended. */
  start(): void {
    if (!this.isStopped) this.launch();
  }

  post(request: RunRequest): Promise<string[]> {
    const accepted = this.backlog.addRequest(request);
    this.posts.request();
    return accepted;
  }

  /** Gives `work` each engine in turn, until it settles on one that lives. */
  withEngine<T>(work: (link: Link<EngineApi>) => Promise<T>, signal: AbortSignal): Promise<T> {
    const result = this.backlog.addCall(work, signal);
    this.sync();
    return result.finally(() => {
      // An engine that only this call needed can go. One that could not start is not tried again.
      if (this.current) this.sync();
      this.notifyIfIdle();
    });
  }

  /** As `withEngine`, but an engine that is silent meanwhile is replaced sooner. */
  forCaller<T>(work: (link: Link<EngineApi>) => Promise<T>, signal: AbortSignal): Promise<T> {
    this.waitingCallers++;
    return this.withEngine(work, signal).finally(() => this.waitingCallers--);
  }

  async callsEnded(): Promise<void> {
    await this.current?.engine.link.call('callsEnded').catch(() => undefined);
  }

  watch(watch: Watch): Listener {
    const ready = new Promise<void>((started, failed) => {
      this.backlog.addWatch({ watch, started, failed });
    });
    this.sync();
    const dispose = (): void => {
      if (this.backlog.removeWatch(watch.key))
        this.current?.engine.link.tell('stopWatch', watch.key);
    };
    return { ready, dispose };
  }

  /** A question for whichever engine lives to answer it. */
  async ask<Name extends keyof QuestionApi>(
    name: Name,
    ...args: Parameters<EngineApi[Name]>
  ): Promise<Awaited<ReturnType<EngineApi[Name]>>> {
    this.writes.flush();
    for (let tries = 1; ; tries++) {
      const { engine } = this.launch();
      try {
        return await engine.link.call(name, ...args);
      } catch (error) {
        if (!(error instanceof LinkClosed)) throw error;
        if (tries === MAX_FALSE_STARTS || this.isStopped) throw unavailable(await engine.ended);
      }
    }
  }

  /** Waits while events are held. An engine that only this question needed ends afterwards. */
  askConfigured<Name extends keyof QuestionApi>(
    name: Name,
    ...args: Parameters<EngineApi[Name]>
  ): Promise<Awaited<ReturnType<EngineApi[Name]>>> {
    return this.withEngine((link) => link.call(name, ...args), new AbortController().signal);
  }

  cancel(cause: Cause, id?: string): void {
    this.posts.flush();
    this.current?.engine.link.tell('cancel', cause, id);
  }

  /** Another host's run may need to know too. */
  personWrote(paths: string[], save?: AwaitedSave): void {
    const { config, engine } = this.current ?? {};
    const isOfUse = this.mirror.size > 0 || save !== undefined || this.agentsWriting.length > 0;
    if (!config || !(isOfUse || config.files.some(({ hooks }) => hooks.some(isUndoable)))) return;
    if (save || this.written.length >= MAX_WRITTEN) this.writes.flush();
    if (save) engine?.link.tell('personWrote', paths, save);
    else {
      for (const path of paths) this.written.push(path);
      this.writes.request();
    }
  }

  /** Resolves when every event has been accepted and every run has ended. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.whenIdle.push(resolve);
      this.notifyIfIdle();
    });
  }

  /** Cancels all runs, and resolves when no engine is left. */
  async stop(cause: Cause): Promise<void> {
    this.cancel(cause);
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([
      this.idle(),
      new Promise((end) => (timer = setTimeout(end, STOP_WAIT_MS))),
    ]);
    clearTimeout(timer);
    this.isStopped = true;
    this.current = undefined;
    for (const engine of this.engines) engine.end();
    await Promise.all([...this.engines].map((engine) => engine.ended));
    this.giveUp(errorOf(cause));
  }

  /** Brings the engine in line with the configuration, starting or ending it if need be. */
  sync(): void {
    // A save is told before the runs that it causes begin.
    this.writes.flush();
    if (this.isStopped) this.backlog.abandon(stopped());
    if (this.holds > 0 || this.isStopped) return;
    const config = this.ports.config();
    const isIdle = !this.isBusy && !this.ports.hasCallers() && this.agentsWriting.length === 0;
    if (isIdle && config.files.every((file) => file.hooks.length === 0)) {
      this.current?.engine.end();
      this.current = undefined;
      this.backlog.abandon();
      this.notifyIfIdle();
      return;
    }
    const current = this.launch();
    const { link } = current.engine;
    if (current.config !== config) link.tell('configure', config);
    if (!current.config) {
      const inheritance = {
        runs: this.mirror.all(),
        suspects: [...this.blame.suspects],
        sessions: this.sessions,
        unstored: [...this.unstored],
      };
      link.call('adopt', inheritance).then(
        () => this.unstored.splice(0, inheritance.unstored.length),
        () => undefined,
      );
      this.backlog.rewind();
    }
    current.config = config;
    this.backlog.sendTo(current.engine);
  }

  private launch(): CurrentEngine {
    if (this.isStopped) throw stopped();
    if (this.current) return this.current;
    const gone = new AbortController();
    const host: HostApi = {
      ...editorCalls(this.ports.editor, gone.signal),
      update: (updates) => this.apply(updates),
      isApproved: this.ports.isApproved,
      stuck: () => void this.replace(engine),
      awaitAttempt: (id) => this.mirror.awaitAttempt(id),
      stopAttempt: (id, cause) => this.mirror.stopAttempt(id, cause),
    };
    const engine = new WatchedEngine(this.ports.startEngine(), host, () => this.waitingCallers > 0);
    this.engines.add(engine);
    void engine.ended.then((how) => {
      gone.abort();
      this.engines.delete(engine);
      if (this.current?.engine === engine) this.recover(how, this.current);
    });
    return (this.current = { engine, born: Date.now(), writing: new Map() });
  }

  private apply(updates: Update[]): void {
    for (const update of updates) {
      if (update.type === 'accepted' && update.packed) update.runs = unpackRuns(update.packed);
      const run = update.type === 'ended' ? this.mirror.get(update.record.id) : undefined;
      this.mirror.apply(update);
      this.backlog.apply(update);
      if (update.type === 'log') this.ports.log(update.entry);
      if (update.type === 'ended') this.ports.ended({ ...update, run });
      if (update.type === 'turn') {
        if (update.isWriting) this.current?.writing.set(update.folder, update);
        else this.current?.writing.delete(update.folder);
      }
      this.ports.heard(update);
      if (update.type === 'session') keepSession(this.sessions, update.key, update.state);
      if (update.type === 'cleared') this.blame.suspects.delete(update.hook);
      if (update.type === 'progress') this.blame.noteProgress();
    }
    this.ports.changed();
    if (this.mirror.size === 0) this.sync();
    this.notifyIfIdle();
  }

  private recover(how: string, { engine, born }: { engine: WatchedEngine; born: number }): void {
    this.current = undefined;
    const { canStart, killer } = this.blame.noteDeath(
      this.mirror.interrupt(how),
      // Engines that freeze one after another would keep a caller waiting for minutes.
      engine.frozenMs ? 0 : Date.now() - born,
    );
    if (!canStart) {
      const error = unavailable(how);
      this.ports.log(logEntry('error', error.message, { code: error.code }));
      this.giveUp(error);
      return;
    }
    const [verb, code] = engine.frozenMs
      ? (['froze', 'ENGINE_REPLACED'] as const)
      : (['died', 'ENGINE_DIED'] as const);
    const message = `The engine ${verb} (${how}). Starting another; waiting runs go on.`;
    this.ports.log(logEntry('error', message, { code }));
    if (killer) this.ports.killer(killer);
    this.sync();
  }

  /** New runs go to a new engine, while the old one finishes the attempts that it has begun. */
  private async replace(old: WatchedEngine): Promise<void> {
    if (this.current?.engine !== old) return;
    const message = 'A worker is stuck in a system call, so a new engine is taking over.';
    this.ports.log(logEntry('warning', message, { code: 'ENGINE_REPLACED' }));
    await this.holdingEvents(async () => {
      await old.link.call('handOver').catch(() => undefined);
      if (this.current?.engine !== old) return;
      this.current = undefined;
      void this.mirror.drain(old).then(() => old.kill());
    });
  }

  /** Ends every run. The next engine stores their records. */
  private giveUp(error: CodedError): void {
    const cause = { code: error.code, reason: error.message };
    for (const run of this.mirror.all()) {
      const record = bareRecordOf(run, cause);
      this.mirror.apply({ type: 'ended', record });
      this.unstored.push(record);
      this.ports.log(
        logEntry('error', `Interrupted. ${cause.reason}`, {
          hook: run.hook.id,
          code: 'HOOK_FAILED',
        }),
      );
      this.ports.ended({ record });
    }
    this.ports.changed();
    this.backlog.abandon(error);
    this.notifyIfIdle();
  }

  private notifyIfIdle(): void {
    if (this.mirror.size > 0 || this.backlog.hasRequests) return;
    for (const resolve of this.whenIdle.splice(0)) resolve();
  }
}

function unavailable(how: string): CodedError {
  return new CodedError(
    'ENGINE_UNAVAILABLE',
    `The engine cannot start (${how}), so no hook runs. Check NODE_OPTIONS and free memory, or install Agent Hooks again.`,
  );
}

function stopped(): CodedError {
  return new CodedError('HOST_STOPPED', 'Agent Hooks has been stopped.');
}
