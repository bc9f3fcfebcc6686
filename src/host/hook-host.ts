import { rm } from 'node:fs/promises';
import type { Cause } from '../base/codes';
import { Emitter, type Subscribe } from '../base/emitter';
import { textAt } from '../base/json';
import { isInside } from '../base/paths';
import type { Base } from '../config/extends/base';
import type { EngineConfig } from '../model/contracts/engine-config';
import type { Explanation } from '../model/contracts/engine-questions';
import type { Call, CallResult } from '../model/contracts/gate-calls';
import { createEvent, type EventFields } from '../model/events/event';
import type { Diagnostic } from '../model/hooks/diagnostic';
import type { Hook, HookSource } from '../model/hooks/hook';
import type { AwaitedSave } from '../model/runs/changes';
import type { GateReport } from '../model/runs/gate-report';
import type { LiveRun } from '../model/runs/live-run';
import { logEntry, type LogEntry } from '../model/runs/log';
import type { RunRecord } from '../model/runs/record';
import { isGateTrigger } from '../model/triggers';
import type { HookInfo, HostStatus } from './api';
import { describeHook } from './describe-hook';
import type { Holds } from './holding/holds';
import { type HostIdentity, newIdentity } from './identity';
import { HookSet, STOPPED } from './loading/hook-set';
import type { HostOptions, HostSettings } from './options';
import type { LoadedHooks, RunFeed, RunControl, EngineQuestions, HostControl } from './roles';
import { FolderOwners } from './serving/folder-owners';
import { Gatekeeper } from './serving/gatekeeper';
import { forkEngine } from './supervision/fork-engine';
import { Supervisor, type FinishedRun } from './supervision/supervisor';
import { withinReachOf } from './within-reach';

/** What the editor and the CLI share. It joins the host's parts, and offers them in the `roles`. */
export class HookHost implements LoadedHooks, RunFeed, RunControl, EngineQuestions, HostControl {
  private readonly logs = new Emitter<LogEntry>();
  private readonly finishedRuns = new Emitter<FinishedRun>();
  private readonly turnChanges = new Emitter<{ folder: string; id: string }>();
  private readonly runChanges = new Emitter<void>();
  private readonly served = new Emitter<string>();
  private readonly gates = new Emitter<GateReport>();
  /** When each gate of a call through `fire` begins, and when it ends. */
  readonly onDidReportGate = this.gates.event;
  readonly onDidLog = this.logs.event;
  readonly onDidEnd = this.finishedRuns.event;
  readonly onDidFinishRun: Subscribe<RunRecord> = (listener) =>
    this.onDidEnd(({ record }) => listener(record));
  readonly onDidChangeTurn = this.turnChanges.event;
  readonly onDidChangeRuns = this.runChanges.event;
  /** For each call over the socket, with the version of the launcher that made it. */
  readonly onDidServe = this.served.event;
  /** Once, when the first load's hooks are in force, and before `onDidLoad` tells of that load. */
  readonly onDidStart: Subscribe<void>;
  readonly onDidLoad: Subscribe<void>;

  readonly owners: FolderOwners;
  readonly gatekeeper: Gatekeeper;
  readonly holds: Holds;
  private readonly engine: Supervisor;
  private readonly set: HookSet;
  private options: HostOptions & HostIdentity;
  private recordedElsewhere: string[] = [];
  private enqueueMs: number | undefined;
  /** Until the runs or the hooks change. */
  private isWithinReach: ((path: string) => boolean) | undefined;

  constructor(options: HostOptions) {
    this.options = { ...options, ...newIdentity(options.stateRoot) };
    const log = (entry: LogEntry): void => this.logs.fire(entry);
    const config = (): EngineConfig => this.config;
    const engine = (this.engine = new Supervisor({
      config,
      startEngine: () => options.startEngine?.(this.set.expected) ?? forkEngine(),
      // A headless host is started by a caller, which may not have reached it yet.
      hasCallers: () => options.role === 'headless' || this.owners.hasCallers,
      editor: options.editor,
      log,
      ended: (finished) => this.finishedRuns.fire(finished),
      changed: () => this.runChanges.fire(),
      heard: (update) => {
        if (update.type === 'called') this.served.fire(update.version);
        if (update.type === 'enqueued') this.enqueueMs = update.ms;
        if (update.type === 'recordedElsewhere') this.recordedElsewhere = update.folders;
        if (update.type === 'turn') this.turnChanges.fire(update);
        if (update.type === 'gate') this.gates.fire(update.gate);
      },
      isApproved: (path, hash) => this.holds.isApproved(path, hash),
      killer: (hook) => this.set.switchOffKiller(hook),
    }));
    const gatekeeper = (this.gatekeeper = new Gatekeeper(options.source, {
      config,
      refresh: () => this.set.refresh(),
      engine,
      refused: (record) => this.finishedRuns.fire({ record }),
      log,
    }));
    this.owners = new FolderOwners({ gatekeeper, changed: () => void this.load(), log });
    this.set = new HookSet({
      options: () => this.options,
      engine,
      owners: this.owners,
      emit: (fields, folder) => {
        // The hooks that were just saved decide about their own file.
        const send = this.set.files.has(textAt(fields, 'file_path')) ? 'fire' : 'post';
        this[send]({ fields }, folder).catch((error: unknown) => this.set.logError(error));
      },
      log,
    });
    this.holds = this.set.holds;
    this.onDidStart = this.set.starts.event;
    this.onDidLoad = this.set.loads.event;
    for (const onChange of [this.onDidChangeRuns, this.onDidLoad])
      onChange(() => (this.isWithinReach = undefined));
  }

  get config(): EngineConfig {
    return this.set.config;
  }

  get loadedHooks(): Hook[] {
    return this.config.files.flatMap((file) => file.hooks);
  }

  get hasWithheldFiles(): boolean {
    return this.set.withheld.length > 0;
  }

  get runs(): LiveRun[] {
    return this.engine.runs;
  }

  /** Whether a run, or a caller, waits for the engine. */
  get isBusy(): boolean {
    return this.engine.isBusy;
  }

  get agentsWriting(): Supervisor['agentsWriting'] {
    return this.engine.agentsWriting;
  }

  get sources(): HookSource[] {
    return this.set.files.all.map((file) => file.source);
  }

  get diagnostics(): Map<string, Diagnostic[]> {
    const existing = this.set.files.all.filter((file) => file.exists);
    return new Map(existing.map((file) => [file.source.path, file.diagnostics]));
  }

  hookAt(key: string | undefined): Hook | undefined {
    return this.config.files
      .find(({ source }) => key?.startsWith(`${source.path}#`))
      ?.hooks.find((hook) => hook.key === key);
  }

  basesOf(path: string): Base[] {
    return this.set.files.all.find(({ source }) => source.path === path)?.asRead.bases ?? [];
  }

  hooks(): HookInfo[] {
    return this.loadedHooks.map((hook) => describeHook(hook, this.config));
  }

  status(): HostStatus {
    const { runs, enginePid } = this.engine;
    const { enqueueMs } = this;
    const running = runs.filter((run) => run.progress.state === 'running').length;
    const errors = [...this.diagnostics.values()].flat().filter((d) => d.severity === 'error');
    const held = this.holds.waiting.length;
    return {
      ...(held > 0 && { held }),
      isTrusted: this.options.isTrusted,
      isEnabled: this.options.isEnabled,
      isPaused: this.config.isPaused,
      hooks: this.loadedHooks.length,
      invalidFiles: [...new Set(errors.map((error) => error.file))],
      listeners: this.set.coverage.active,
      waiting: runs.length - running,
      running,
      poolSize: this.config.settings.count,
      enginePid,
      timings: { ...this.set.timings, ...(enqueueMs !== undefined && { enqueueMs }) },
    };
  }

  load(): Promise<void> {
    return this.set.load();
  }

  async fire(call: Call, folder: string, only?: Hook, signal?: AbortSignal): Promise<CallResult> {
    const trigger = call.fields.hook_event_name;
    if (isGateTrigger(trigger))
      return this.gatekeeper.ask({ folder, trigger, only: only?.key }, call, signal);
    await this.set.refresh();
    return { answer: {}, runIds: await this.post(call, folder, only) };
  }

  fireAgain({ event, env, isOutline }: LiveRun, hook: Hook): Promise<CallResult> {
    const { hook_event_name: trigger, context, uuid } = event;
    const folder = context.workspaceFolder;
    return isOutline
      ? this.gatekeeper.ask({ folder, trigger, only: hook.key }, { sameAs: uuid })
      : this.fire({ fields: event, env }, folder, hook);
  }

  cancel(cause: Cause, id?: string): void {
    this.engine.cancel(cause, id);
  }

  mayBeWriting(path: string): boolean {
    const folders = [...this.recordedElsewhere, ...this.agentsWriting.map(({ folder }) => folder)];
    if (folders.some((folder) => isInside(folder, path))) return true;
    return (this.isWithinReach ??= withinReachOf(this.runs, this.loadedHooks))(path);
  }

  personWrote(paths: string[], save?: AwaitedSave): void {
    this.engine.personWrote(paths, save);
  }

  idle(): Promise<void> {
    return this.engine.idle();
  }

  readonly ask: EngineQuestions['ask'] = (name, ...args) => this.engine.ask(name, ...args);

  readonly askConfigured: EngineQuestions['ask'] = (name, ...args) =>
    this.engine.askConfigured(name, ...args);

  holdingEvents<T>(work: () => Promise<T>): Promise<T> {
    return this.engine.holdingEvents(work);
  }

  explain(events: EventFields[], folder: string): Promise<Explanation[]> {
    if (this.loadedHooks.length === 0) return Promise.resolve([]);
    const whole = events.map((fields) => createEvent(fields, { ...this.options, folder }));
    return this.engine.ask('explain', whole);
  }

  async warnIfUnconnected(): Promise<string[]> {
    if (!this.loadedHooks.some(({ trigger }) => isGateTrigger(trigger))) return [];
    const messages = await this.engine.ask('unconnected', this.config).catch(() => []);
    for (const message of messages)
      this.logs.fire(logEntry('warning', message, { code: 'NOT_CONNECTED' }));
    return messages;
  }

  async setSwitch(hook: Hook, isOn: boolean): Promise<void> {
    await this.set.files.switches.set(hook, isOn);
    await this.load();
  }

  update(settings: Partial<HostSettings>): Promise<void> {
    this.options = { ...this.options, ...settings };
    if (settings.isEnabled === false) this.engine.cancel(STOPPED);
    return this.load();
  }

  /** Gives the folders up for good, and resolves once the calls that had come, and their runs, are done. */
  async finishServing(): Promise<void> {
    this.owners.giveUp();
    await this.engine.callsEnded();
    await this.idle();
  }

  /** Cancels what is waiting or running, and resolves when every process has ended. */
  async dispose(): Promise<void> {
    this.options = { ...this.options, isEnabled: false };
    await this.set.dispose();
    await this.engine.stop(STOPPED);
    // Otherwise the next start finds the runs there that the history lacks.
    if (this.engine.hasStoredAll)
      await rm(this.options.liveFolder, { recursive: true, force: true }).catch(() => undefined);
  }

  private async post({ fields, env }: Call, folder: string, only?: Hook): Promise<string[]> {
    const event = createEvent(fields, { ...this.options, folder });
    const start = performance.now();
    const runIds = await this.engine.post({ event, env, only: only?.key });
    this.enqueueMs = performance.now() - start;
    return runIds;
  }
}
