import { isDeepStrictEqual } from 'node:util';
import { CodedError, errorOf, messageOf, type Cause } from '../../base/codes';
import { IMMEDIATE_DISK, YIELDING_DISK } from '../../base/disk';
import { Emitter } from '../../base/emitter';
import { serialTask } from '../../base/serial-task';
import { areCurrent } from '../../config/files-as-read';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { Patterns } from '../../model/contracts/engine-questions';
import type { MissingGates } from '../../model/contracts/gate-calls';
import type { Problem } from '../../model/hooks/diagnostic';
import type { Hook } from '../../model/hooks/hook';
import type { LiveRun } from '../../model/runs/live-run';
import { logEntry, type LogEntry } from '../../model/runs/log';
import { traitsOf } from '../../model/triggers';
import type { HostStatus } from '../api';
import { Holds } from '../holding/holds';
import type { HostIdentity } from '../identity';
import type { ListenerTarget } from '../listening/listener';
import { TriggerCoverage } from '../listening/trigger-coverage';
import type { EventFields } from '../../model/events/event';
import type { HostOptions, ReadLeftOut } from '../options';
import type { FolderOwners } from '../serving/folder-owners';
import type { Supervisor } from '../supervision/supervisor';
import { engineConfig } from './engine-config';
import { HookFiles, sourcesFor, withheldGates } from './hook-files';

export const STOPPED: Cause = { code: 'HOST_STOPPED', reason: 'Agent Hooks was stopped.' };
export const SWITCHED_OFF: Cause = {
  code: 'HOOK_DISABLED',
  reason: 'You switched it off, for yourself alone.',
};
const KILLS_ENGINE: Cause = {
  code: 'HOOK_KILLS_ENGINE',
  reason:
    'The engine died while this hook ran, and again when it ran alone. The hook is off until its file changes. Look for unbounded memory use, or run it as a "command".',
};

interface HookSetPorts {
  options(): HostOptions & HostIdentity;
  engine: Supervisor;
  owners: FolderOwners;
  /** A listener has heard an event. */
  emit: (fields: EventFields, folder: string) => void;
  log: (entry: LogEntry) => void;
}

/** The hooks in force: it loads their files, listens for their triggers, and makes the engine's configuration. */
export class HookSet {
  readonly files: HookFiles;
  readonly holds: Holds;
  readonly coverage: TriggerCoverage;
  readonly loads = new Emitter<void>();
  readonly starts = new Emitter<void>();
  readonly timings: Omit<HostStatus['timings'], 'enqueueMs'> = {};
  /** The hook files that exist, while the workspace is not trusted. */
  withheld: MissingGates[] = [];
  private readonly startedAt: number;
  private readonly loadInTurn = serialTask(() => this.loadNow());
  private loading = Promise.resolve();
  private readonly killers = new Map<string, LiveRun['hook']>();
  private isDisposed = false;
  private isStale = false;
  private merged: EngineConfig | undefined;

  constructor(private readonly ports: HookSetPorts) {
    const { engine, log } = ports;
    const { stateRoot, listenerFactories, startedAt = performance.now() } = ports.options();
    this.startedAt = startedAt;
    this.files = new HookFiles(log, stateRoot, listenerFactories && (() => void this.load()));
    this.holds = new Holds({
      options: () => ports.options(),
      ask: (inquiry) => engine.ask('broughtByGit', inquiry),
      askWriter: (inquiry) => engine.ask('lastWriter', inquiry),
      load: () => this.load(),
      log,
    });
    this.coverage = new TriggerCoverage(listenerFactories, {
      emit: (fields, folder) => {
        if (this.files.isUnchecked) void this.load();
        ports.emit(fields, folder);
      },
      watch: (watch) => engine.watch(watch),
      failed: (entry) => {
        log(entry);
        this.isStale = true;
        engine.sync();
      },
    });
  }

  get config(): EngineConfig {
    if (this.merged && !this.isStale) return this.merged;
    this.isStale = false;
    const fresh = engineConfig(this.files, this.ports.options(), {
      withheld: this.withheld,
      arrivals: this.holds.arrivals,
      faultOf: (hook) => this.faultOf(hook),
      withKept: (loaded, file) => this.holds.withKept(loaded, file),
      approvedFiles: this.holds.approvedFiles,
      heldNotices: this.holds.notices,
      filesAsRead: this.asRead,
      hostAddresses: this.ports.owners.addresses,
    });
    // A new object would be sent to the engine, which would compile its globs again.
    if (!this.merged || !isDeepStrictEqual(fresh, this.merged)) this.merged = fresh;
    return this.merged;
  }

  /** Those that will be in force unless the engine objects to their patterns. */
  get expected(): Hook[] {
    return this.files.all
      .flatMap((file) => file.expected?.hooks ?? [])
      .filter((hook) => !this.files.switches.isOff(hook));
  }

  async load(): Promise<void> {
    await (this.loading = this.loadInTurn());
    await this.coverage.settled();
  }

  /** Resolves once the files are in force as they are now. One that no engine could check is tried again. */
  async refresh(): Promise<void> {
    const isFollowing = this.ports.options().listenerFactories !== undefined;
    if (isFollowing && !(await areCurrent(this.asRead, YIELDING_DISK))) void this.load();
    await this.loading;
    if (this.isDisposed) throw errorOf(STOPPED);
  }

  switchOffKiller(hook: LiveRun['hook']): void {
    const { code, reason } = KILLS_ENGINE;
    this.killers.set(hook.key, hook);
    this.isStale = true;
    this.ports.log(logEntry('error', reason, { hook: hook.id, code }));
  }

  logError(error: unknown): void {
    const code = error instanceof CodedError ? error.code : 'ENGINE_UNAVAILABLE';
    if (this.ports.options().isEnabled)
      this.ports.log(logEntry('error', messageOf(error), { code }));
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    this.coverage.sync([], []);
    await this.ports.owners.sync([], this.ports.options());
    this.files.setSources([]);
    this.holds.dispose();
  }

  private get asRead(): EngineConfig['filesAsRead'] {
    const { asRead } = this.files;
    return (
      asRead && {
        ...asRead,
        versions: new Map([...(asRead.versions ?? []), ...this.holds.versions]),
      }
    );
  }

  private async loadNow(): Promise<void> {
    const { ports, files, timings } = this;
    const { engine } = ports;
    const readAt = Date.now();
    await engine.holdingEvents(async () => {
      const isFirst = timings.listenersMs === undefined;
      const disk = isFirst ? IMMEDIATE_DISK : YIELDING_DISK;
      const sources = await sourcesFor(ports.options().folders, ports.options().home, disk);
      const { isTrusted, isEnabled, isGlobalOnly, role } = ports.options();
      const loadsOwn = isTrusted && !isGlobalOnly;
      this.withheld = isEnabled && !isTrusted ? await withheldGates(sources) : [];
      files.setSources(
        sources.filter(({ scope }) => isEnabled && (loadsOwn || scope === 'global')),
      );
      const contents = await files.fetch(disk, ports.options().readLeftOut ?? this.askForLeftOut);
      // A caller is waiting already, so the engine starts while the files are parsed.
      if (isFirst && role === 'headless') engine.start();
      const options = ports.options();
      // A folder with no hook file is claimed too, for its agents' turns. Their first call starts the engine.
      const claimed = ports.owners.sync(options.isEnabled ? options.folders : [], options);
      for (const { source } of await files.accept(contents)) {
        this.coverage.forgetFailures();
        for (const [key, { file }] of this.killers)
          if (file === source.path) this.killers.delete(key);
      }
      await claimed;
      // Listening begins before the engine is up. Events are held until its verdict is in.
      this.listen();
      timings.listenersMs ??= performance.now() - this.startedAt;
      const check = (patterns: Patterns): Promise<Problem[]> => engine.ask('check', patterns);
      await files.verify(check).catch((error: unknown) => this.logError(error));
      await this.holds.review(files.all, disk, readAt);
      this.listen();
      this.isStale = true;
    });
    if (timings.loadMs === undefined) {
      timings.loadMs = performance.now() - this.startedAt;
      this.starts.fire();
    }
    this.loads.fire();
    await Promise.all([this.holds.stored(), ...files.all.map((file) => file.remember())]);
  }

  private readonly askForLeftOut: ReadLeftOut = (folder, path) =>
    this.ports.engine.ask('leftOutContent', folder, path).then(
      (content) => (typeof content === 'object' ? Buffer.from(content) : content),
      (error: unknown) => `It cannot be looked for in this sparse checkout. ${messageOf(error)}`,
    );

  private listen(): void {
    const { folders, isTrusted, isEnabled } = this.ports.options();
    const heard = isTrusted && isEnabled ? folders : [];
    this.coverage.sync(this.expected, heard, (target) => this.isOurs(target));
  }

  /** Each editor window hears its own events. What all hosts could hear is left to the owner. */
  private isOurs({ trigger, folder }: ListenerTarget): boolean {
    const isFromDisk = trigger === 'FileSave' && this.ports.options().role === 'watch';
    return (traitsOf(trigger).source === 'editor' && !isFromDisk) || this.ports.owners.owns(folder);
  }

  private faultOf(hook: Hook): Cause | undefined {
    if (this.files.switches.isOff(hook)) return SWITCHED_OFF;
    const fault = this.killers.has(hook.key) ? KILLS_ENGINE : this.coverage.faultOf(hook);
    return this.holds.causeOf(hook) ?? fault;
  }
}
