import type { Cause } from '../base/codes';
import { Notifications } from '../base/notifications';
import type { Link } from '../base/rpc';
import { pruneAll } from '../changes/recording/retention';
import type { EngineConfig } from '../model/contracts/engine-config';
import type { HostApi, Update, Inheritance } from '../model/contracts/host-engine';
import { createEvent, type HookEvent } from '../model/events/event';
import { ofScope } from '../model/hooks/scope';
import type { Audit } from '../model/runs/live-run';
import type { Re2 } from '../redaction/re2';
import { Attempts } from './attempts';
import { addChanges } from './calls/add-changes';
import { CallHandler } from './calls/call-handler';
import { CallServer } from './calls/call-server';
import { EarlierProblems } from './calls/earlier-problems';
import { GateChains } from './calls/gate-chains';
import { OpenCalls } from './calls/open-calls';
import { PayloadStore } from './calls/payload-store';
import { SocketCalls } from './calls/socket-calls';
import { UnstagedWork } from './calls/unstaged-work';
import { Folders } from './changes/folders';
import { OtherWriters } from './changes/other-writers';
import { Recorder } from './changes/recorder';
import { compileConfig, type CompiledConfig } from './compiled-config';
import { CurrentRedactor } from './current-redactor';
import { Auditor } from './history/auditor';
import { Histories } from './history/histories';
import { Journal } from './history/journal';
import { Outbox } from './history/outbox';
import { recoverRuns } from './history/recover-runs';
import { Reporter } from './history/reporter';
import type { PoolEvents, Workers } from './pool/workers';
import { Runs } from './runs';
import { OwnEdits } from './scheduling/own-edits';
import { Turns } from './turns/turns';
import { recordOwnWrites } from './watch/own-writes';
import { Watches } from './watch/watches';

/** What differs between an engine in a process of its own and one in its host's. */
export interface Surroundings {
  createWorkers(events: PoolEvents): Workers;
  /** Resolves when all that was sent to the host would reach it even if the engine died. */
  written(): Promise<void>;
  /** Comes before a person's unstaged work is moved. */
  beforeMoving?(): void;
}

/** Joins the engine's parts, and configures and stops them in the right order. */
export class Engine {
  compiled: CompiledConfig;
  readonly redactor: CurrentRedactor;
  readonly redact = (text: string): string => this.redactor.redact(text);
  readonly histories: Histories;
  readonly outbox: Outbox;
  readonly payloads: PayloadStore;
  readonly folders = new Folders(() => this.config);
  readonly writers: OtherWriters;
  readonly attempts: Attempts;
  readonly runs: Runs;
  readonly unstagedWork: UnstagedWork;
  readonly openCalls = new OpenCalls();
  readonly calls: CallHandler;
  readonly server: CallServer;
  readonly watches: Watches;
  private readonly journal: Journal;
  private readonly reporter: Reporter;
  private readonly recorder: Recorder;
  private readonly workers: Workers;
  private readonly turns: Turns;

  constructor(
    config: EngineConfig,
    readonly host: Link<HostApi>,
    surroundings: Surroundings,
    private readonly re2: Re2,
  ) {
    this.compiled = compileConfig(config, re2);
    this.redactor = new CurrentRedactor(config, re2);
    const { redact, openCalls } = this;
    const warn = (cause: Cause, hook?: string): void => this.reporter.warn(cause, hook);
    const update = (change: Update): void => this.outbox.add(change);
    this.writers = new OtherWriters(this.folders, {
      rewritten: (paths) => host.call('rewritten', paths),
      clashed: (name, by) =>
        this.reporter.clashed(
          name,
          typeof by === 'string' ? by : this.compiled.catalog.get(by.hookKey),
        ),
      areRecording: (folders) => update({ type: 'recordedElsewhere', folders }),
    });
    this.recorder = new Recorder(this.folders, this.writers, (folder, run) =>
      this.turns.ranAfter(folder, run),
    );
    this.payloads = new PayloadStore(config.liveFolder, config.payloadKey);
    this.journal = new Journal(config.liveFolder, redact);
    this.histories = new Histories(config.stateRoot);
    const send = (updates: Update[]): Promise<void> => {
      host.tell('update', updates);
      return surroundings.written();
    };
    this.outbox = new Outbox(send, this.histories, this.journal);
    const auditor = new Auditor(this.redactor.get);
    const auditOf = (event: HookEvent): Audit => ({
      ...auditor.auditOf(event),
      ...this.turns.placeOf(event),
    });
    this.reporter = new Reporter(this.outbox, redact, auditor);
    this.workers = surroundings.createWorkers({
      stuck: () => void this.askForSuccessor(),
      lateError: ({ hook, error }) => {
        const reason = `The module threw after its run had ended. Await the work it starts.\n${error}`;
        warn({ code: 'MODULE_LATE_ERROR', reason }, hook);
      },
    });
    const ownEdits = new OwnEdits();
    this.attempts = new Attempts({
      config: () => this.config,
      catalog: () => this.compiled.catalog,
      rules: () => this.compiled.rules,
      redactor: this.redactor.get,
      host,
      workers: this.workers,
      recorder: this.recorder,
      ownEdits,
      warn,
      call: async (request, signal) => {
        this.runs.post(request);
        return (await openCalls.run(() => chains.ask(request, { signal }))).answer;
      },
    });
    this.runs = new Runs({
      catalog: () => this.compiled.catalog,
      host,
      redactor: this.redactor,
      attempts: this.attempts,
      payloads: this.payloads,
      recorder: this.recorder,
      writers: this.writers,
      ownEdits,
      histories: this.histories,
      journal: this.journal,
      outbox: this.outbox,
      reporter: this.reporter,
      auditOf,
    });
    this.unstagedWork = new UnstagedWork({
      config: () => this.config,
      ownWrites: (paths, work, isRecovery) => {
        surroundings.beforeMoving?.();
        return this.writers.ourWrites(
          paths,
          (placing) => recordOwnWrites(paths, () => work(placing)),
          isRecovery,
        );
      },
      warn,
    });
    const chains = new GateChains({
      config: () => this.config,
      catalog: () => this.compiled.catalog,
      gateRuns: this.runs.gates,
      unstagedWork: this.unstagedWork,
      redactor: this.redactor,
      auditOf,
      refused: (event, file) => this.reporter.refused(event, file, this.config.missingGates),
    });
    const notifications = new Notifications();
    this.turns = new Turns({
      folders: this.folders,
      writers: this.writers,
      notifications,
      redact,
      redactor: this.redactor.get,
      auditOf: (event) => auditor.auditOf(event),
      readingOf: (event) => this.compiled.catalog.readingOf(event),
      clashed: (name) => this.reporter.clashed(name, 'agent'),
      update,
    });
    this.calls = new CallHandler({
      config: () => this.config,
      turns: this.turns,
      addChanges: ({ event, env, scope }) => {
        const hooks = this.compiled.catalog.mayRun(event).filter(ofScope(scope));
        // A diff is redacted before any hook has run.
        if (hooks.length > 0) this.redactor.learnFrom({ event, env });
        const storeOf = this.folders.storeOf.bind(this.folders);
        return addChanges(event, hooks, { turns: this.turns, storeOf, redact });
      },
      earlierProblems: new EarlierProblems({
        config: () => this.config,
        catalog: () => this.compiled.catalog,
        turns: this.turns,
        storeOf: (folder) => this.folders.storeOf(folder),
        checkFiles: (check) => host.call('checkFiles', check),
      }),
      chains,
      unstagedWork: this.unstagedWork,
      outbox: this.outbox,
      watchesPulls: (root, at) => this.watches.watchesPulls(root, at),
      expectGates: () => this.workers.get('gates'),
      post: (request) => this.runs.post(request),
      warn,
    });
    const socketCalls = new SocketCalls({
      config: () => this.config,
      calls: this.calls,
      openCalls,
      probe: () => this.attempts.probe(),
      outbox: this.outbox,
      warn,
      redact,
    });
    this.server = new CallServer((socket, folder) => socketCalls.serve(socket, folder));
    this.watches = new Watches(notifications, {
      emit: (fields, { at, ...origin }) => {
        this.runs.post(
          { event: createEvent(fields, { ...origin, sessionID: config.sessionID }) },
          at,
        );
      },
      cursor: (watch, cursor) => this.outbox.add({ type: 'cursor', watch, cursor }),
      warn,
    });
    this.applyConfig();
  }

  get config(): EngineConfig {
    return this.compiled.config;
  }

  configure(config: EngineConfig): void {
    this.compiled = compileConfig(config, this.re2);
    this.redactor.configure(config);
    this.applyConfig();
  }

  adopt({ runs, suspects, sessions, unstored }: Inheritance): void {
    void recoverRuns(this.config.stateRoot, this.re2).then((lost) => {
      const reason = `${lost} run(s) were waiting or running when a host was killed. The history has them as interrupted.`;
      if (lost > 0) this.reporter.warn({ code: 'HOST_STOPPED', reason });
    });
    void pruneAll(this.config.stateRoot);
    this.outbox.addToHistory(unstored);
    this.calls.sessions = sessions;
    this.runs.adopt(runs, suspects);
  }

  async windDown(): Promise<void> {
    const cause: Cause = { code: 'HOST_STOPPED', reason: 'Agent Hooks was stopped.' };
    this.closeToCalls();
    this.openCalls.abandon(cause);
    this.watches.stop();
    this.runs.handOver();
    const stopped = this.recorder.stopAll(cause);
    await Promise.all([this.openCalls.ended(), this.unstagedWork.recovered, stopped]);
    await this.turns.windDown();
    await this.outbox.flush();
  }

  /** One run, or all. A host that stops also stops the calls, whose later gates would else begin. */
  cancel(cause: Cause, id?: string): void {
    if (cause.code === 'HOST_STOPPED') this.openCalls.abandon(cause);
    this.runs.cancel(cause, id);
  }

  handOver(): void {
    this.watches.stop();
    this.runs.handOver();
    void this.outbox.flush();
    this.journal.close();
  }

  /** No other engine could finish this one's calls, so it waits for a moment when it has none. */
  private async askForSuccessor(): Promise<void> {
    await this.openCalls.ended();
    this.closeToCalls();
    this.host.tell('stuck');
  }

  private closeToCalls(): void {
    this.openCalls.isClosed = true;
    this.server.dispose();
  }

  private applyConfig(): void {
    this.recorder.configure(this.config);
    this.writers.otherHosts.configure();
    this.workers.configure(this.config);
    this.unstagedWork.recoverAll();
    this.runs.configure(this.config.settings);
    if (!this.openCalls.isClosed) this.server.listenBeside(this.config.hostAddresses);
  }
}
