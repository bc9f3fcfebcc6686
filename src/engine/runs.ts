import { randomUUID } from 'node:crypto';
import type { Cause } from '../base/codes';
import { relativePosix } from '../base/paths';
import type { Link } from '../base/rpc';
import { skipOf } from '../gates/skip';
import type { EngineConfig } from '../model/contracts/engine-config';
import type { HostApi, RunRequest, Update, Inheritance } from '../model/contracts/host-engine';
import type { HookEvent } from '../model/events/event';
import { isRule, runsOnSaves, type Hook } from '../model/hooks/hook';
import { ofScope } from '../model/hooks/scope';
import { loopOf, recursionOf } from '../model/runs/chain';
import type { Audit, LiveRun, Outcome } from '../model/runs/live-run';
import type { Attempts } from './attempts';
import { noticingRewrite } from './calls/follow-message';
import { outlineOf } from './calls/outline';
import type { PayloadStore } from './calls/payload-store';
import type { OtherWriters } from './changes/other-writers';
import type { Recorder } from './changes/recorder';
import type { CurrentRedactor } from './current-redactor';
import type { Histories } from './history/histories';
import type { Journal } from './history/journal';
import type { Outbox } from './history/outbox';
import type { Reporter } from './history/reporter';
import type { Catalog } from './matching/catalog';
import { PoolMeter } from './pool/pool-meter';
import { Enqueuer } from './scheduling/enqueuer';
import { GateRuns } from './scheduling/gate-runs';
import { Loops } from './scheduling/loops';
import type { OwnEdits } from './scheduling/own-edits';
import { RateLimit } from './scheduling/rate-limit';
import { SaveBurst } from './scheduling/save-burst';
import { Scheduler, type SchedulerPorts } from './scheduling/scheduler';

const PAYLOAD_LOST: Outcome = {
  status: 'interrupted',
  code: 'ENGINE_DIED',
  reason: 'Its event was lost with an earlier engine. Check that the state folder can be written.',
  output: '',
  isPermanent: true,
};

interface RunsPorts {
  catalog(): Catalog;
  host: Link<HostApi>;
  redactor: CurrentRedactor;
  attempts: Attempts;
  payloads: PayloadStore;
  recorder: Recorder;
  writers: OtherWriters;
  ownEdits: OwnEdits;
  histories: Histories;
  journal: Journal;
  outbox: Outbox;
  reporter: Reporter;
  auditOf: (event: HookEvent) => Audit;
}

/** Takes each run from its event to its outcome: whether it may begin, its attempts, and what follows its end. */
export class Runs {
  readonly gates: GateRuns;
  private readonly scheduler: Scheduler;
  private readonly enqueuer: Enqueuer;
  private readonly saveBurst = new SaveBurst();
  private readonly loops = new Loops();
  private readonly rateLimit = new RateLimit((folder, since) =>
    this.ports.histories.since(folder, since),
  );

  constructor(private readonly ports: RunsPorts) {
    const { redact } = ports.redactor;
    const update = (change: Update): void => ports.outbox.add(change);
    const schedulerPorts: SchedulerPorts = {
      resolve: (run) => ports.catalog().resolve(run.hook.key, run.event),
      admit: (run, hook) => this.admit(run, hook),
      attempt: (run, hook, signal) => this.attempt(run, hook, signal),
      retrying: (run, outcome, delayMs) => ports.reporter.retrying(run, outcome, delayMs),
      pauseBefore: (run) => this.loops.pauseBefore(run),
      ended: (run, outcome) => {
        this.loops.finished(run);
        if (run.isOutline && !run.isGate) ports.payloads.release(run.event.uuid);
        if (outcome.clashedFiles) this.afterClash(run, outcome.clashedFiles);
        this.rateLimit.ended(run, ports.reporter.ended(run, outcome));
      },
      cleared: (hook) => update({ type: 'cleared', hook }),
    };
    this.scheduler = new Scheduler(schedulerPorts, new PoolMeter('background'), this.saveBurst);
    this.enqueuer = new Enqueuer({
      scheduler: this.scheduler,
      loops: this.loops,
      payloads: ports.payloads,
      skip: (run, cause) => schedulerPorts.ended(run, { status: 'skipped', output: '', ...cause }),
      update,
      redact,
      auditOf: ports.auditOf,
    });
    this.gates = new GateRuns({
      ...schedulerPorts,
      attempt: (run, hook, signal) => noticingRewrite(run, this.attempt(run, hook, signal)),
      hookAt: (key) => ports.catalog().get(key),
      accepted: (run) =>
        update({ type: 'accepted', runs: [{ ...run, ...outlineOf(run, redact) }] }),
    });
  }

  configure({ count, gates, queueMax, idleTimeoutMs }: EngineConfig['settings']): void {
    this.scheduler.configure({ poolSize: count, queueMax, idleTimeoutMs });
    this.gates.configure({ poolSize: gates, queueMax, idleTimeoutMs });
  }

  /** Queues the event's background hooks, and returns the ids of their runs. */
  post(request: RunRequest, at?: number): string[] {
    const { event, only, scope } = request;
    this.ports.writers.heard(request);
    this.ports.redactor.learnFrom(request);
    if (event.hook_event_name === 'FileSave' && event.context.source === 'editor')
      this.saveBurst.heardSave();
    const hooks =
      only === undefined
        ? this.ports.catalog().match(event).filter(ofScope(scope))
        : [this.ports.catalog().get(only) ?? []].flat();
    return this.enqueuer.enqueue(
      request,
      hooks.filter((hook) => hook.background),
      at,
    );
  }

  /** Takes over an earlier engine's runs, but for those that the history shows as ended. */
  adopt(runs: LiveRun[], suspects: Inheritance['suspects']): void {
    const unfinished = new Map(runs.map((run) => [run.id, run]));
    const since = runs.reduce((earliest, run) => Math.min(earliest, run.queuedAt), Infinity);
    for (const folder of new Set(runs.map((run) => run.event.context.workspaceFolder))) {
      for (const record of this.ports.histories.since(folder, since, unfinished)) {
        if (unfinished.delete(record.id)) this.ports.outbox.add({ type: 'ended', record });
      }
    }
    const left = [...unfinished.values()];
    const background = left.filter((run) => !run.isGate);
    this.ports.journal.adopt(left);
    this.ports.payloads.adopt(background.map((run) => run.event.uuid));
    for (const run of left.filter(({ isGate }) => isGate))
      void this.ports.attempts.inherited(run).then((outcome) => this.gates.conclude(run, outcome));
    this.scheduler.adopt(background, suspects, (run, signal) => {
      signal.addEventListener('abort', () =>
        this.ports.host.tell('stopAttempt', run.id, signal.reason as Cause),
      );
      return this.ports.attempts.inherited(run);
    });
  }

  /** One run, or all. */
  cancel(cause: Cause, id?: string): void {
    this.scheduler.cancel(cause, id);
    this.gates.cancel(cause, id);
  }

  outcomeOf(id: string): Promise<Outcome> | undefined {
    return this.scheduler.outcomeOf(id);
  }

  handOver(): void {
    this.scheduler.handOver();
  }

  /** Why a run of this hook would be skipped now. Unlike a real run, it counts toward no limit. */
  foreseenRefusal(hook: Hook, folder: string): Cause | undefined {
    return (
      skipOf(hook, process.env) ??
      recursionOf(process.env, hook.key) ??
      this.rateLimit.refusal(hook, this.ports.catalog().runners(hook), folder)
    );
  }

  private admit(run: LiveRun, hook: Hook): Cause | undefined {
    return (
      skipOf(hook, run.env ?? process.env) ??
      loopOf(hook, run.env ?? process.env) ??
      this.ports.ownEdits.refusal(run) ??
      this.ports.recorder.refusal(run, hook) ??
      this.loops.refusal(run) ??
      (hook.judge ? undefined : this.rateLimit.take(run, hook, this.ports.catalog().runners(hook)))
    );
  }

  private async attempt(run: LiveRun, hook: Hook, signal: AbortSignal): Promise<Outcome> {
    this.ports.reporter.started(run);
    if (!run.isGate) this.loops.started(run);
    // The host must know of the attempt before it begins, as it may kill this process. A gate waits
    // for no host, and a rule can kill nothing.
    if (!run.isGate) await this.ports.outbox.delivered();
    else if (!isRule(hook) && !this.ports.outbox.isDeferring) void this.ports.outbox.flush();
    const payload = run.isOutline ? this.ports.payloads.get(run.event.uuid) : run;
    // It may have waited through a change of `.env`, or come from another engine.
    if (payload && !run.isGate) this.ports.redactor.learnFrom(payload);
    const overLimit = hook.judge
      ? this.rateLimit.take(run, hook, this.ports.catalog().runners(hook))
      : undefined;
    return payload
      ? this.ports.attempts.make({ ...run, ...payload, overLimit }, hook, signal)
      : PAYLOAD_LOST;
  }

  private afterClash({ hook: { key }, event, env }: LiveRun, files: string[]): void {
    const hook = this.ports.catalog().get(key);
    for (const file of files)
      this.ports.reporter.clashed(relativePosix(event.context.workspaceFolder, file), hook);
    // The save that won has queued another run, unless the hook skips what comes while it is busy.
    if (hook?.onBusy !== 'skip' || !runsOnSaves(hook)) return;
    const request = { event: { ...event, uuid: randomUUID() }, env, only: key };
    const at = Date.now();
    // Its lane is free only once this run has left it.
    queueMicrotask(() => this.post(request, at));
  }
}
