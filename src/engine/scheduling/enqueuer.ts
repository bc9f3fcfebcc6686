import type { Cause } from '../../base/codes';
import { statOfTarget } from '../../base/file-stats';
import { EVENT_LAG_MS } from '../../base/notifications';
import type { RunRequest, Update } from '../../model/contracts/host-engine';
import type { HookEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { labelOf, newRun, type Audit, type LiveRun } from '../../model/runs/live-run';
import { isGateTrigger } from '../../model/triggers';
import { withoutCodes } from '../../redaction/terminal-codes';
import { outlineOf } from '../calls/outline';
import { PayloadStore, type Payload } from '../calls/payload-store';
import type { Loops } from './loops';
import type { Scheduler } from './scheduler';

const AUTO_SAVE_QUIET_MS = 10_000;
const BURST_QUIET_MS = 250;
const TERMINAL_TAIL = 16_000;
/** A deletion has no time of its own, so it is dated by when it was noticed. */
const DELETION_LAG_MS = 30 + EVENT_LAG_MS;

interface EnqueuerPorts {
  scheduler: Scheduler;
  loops: Loops;
  payloads: PayloadStore;
  skip(run: LiveRun, cause: Cause): void;
  update(update: Update): void;
  redact(text: string): string;
  auditOf(event: HookEvent): Audit;
}

/** Turns an event and the background hooks that it matched into waiting runs. */
export class Enqueuer {
  private readonly batches = new WeakMap<LiveRun, Set<string>>();

  constructor(private readonly ports: EnqueuerPorts) {}

  /** Returns the runs' ids. `at` is when the change behind the event happened, if a hook could have made it. */
  enqueue(
    { event: given, env, only }: RunRequest,
    hooks: Hook[],
    at = changeTime(given),
  ): string[] {
    if (isGateTrigger(given.hook_event_name)) return this.enqueueCall({ event: given, env }, hooks);
    const { scheduler, loops } = this.ports;
    const event = hooks.length > 0 ? this.withSafeOutput(given) : given;
    const label = hooks.length > 0 ? labelOf(event, (text) => this.ports.redact(text)) : '';
    const audit = hooks.length > 0 ? this.ports.auditOf(event) : undefined;
    const runs: LiveRun[] = [];
    const joined: string[] = [];
    for (const hook of hooks) {
      const cause = hook.batch
        ? { event: asBatch(event), env, label: event.hook_event_name, audit }
        : { event, env, label, audit };
      const run = newRun(hook, cause, only ? 0 : quietPeriod(hook, event));
      const waiting = hook.batch ? scheduler.nextInLaneOf(run) : undefined;
      if (waiting) joined.push(this.join(waiting, run));
      else runs.push(run);
    }
    this.ports.update({ type: 'accepted', event: event.uuid, runs: runs.map(asItIsNow), joined });
    if (at !== undefined)
      loops.caused(runs, at, event.hook_event_name === 'FileDelete' ? DELETION_LAG_MS : 0);
    for (const run of runs) scheduler.submit(run);
    return [...runs.map(({ id }) => id), ...joined];
  }

  /** A call's event may be large, so its runs wait with only an outline of it. */
  private enqueueCall(payload: Payload, hooks: Hook[]): string[] {
    if (hooks.length === 0) return [];
    const redact = (text: string): string => this.ports.redact(text);
    const outline = outlineOf(payload, redact);
    const label = labelOf(payload.event, redact);
    const audit = this.ports.auditOf(payload.event);
    const runs = hooks.map((hook) => ({
      ...newRun(hook, { ...outline, label, audit }),
      ...outline,
    }));
    const refusal = this.ports.payloads.put(payload, runs.length);
    this.ports.update({ type: 'accepted', runs });
    for (const run of runs) {
      if (refusal) this.ports.skip(run, refusal);
      else this.ports.scheduler.submit(run);
    }
    return runs.map(({ id }) => id);
  }

  private join(waiting: LiveRun, { event, progress }: LiveRun): string {
    const known = this.batches.get(waiting) ?? new Set(waiting.event.files);
    this.batches.set(waiting, known);
    const files = event.files.filter((file) => !known.has(file) && known.add(file));
    waiting.event.files.push(...files);
    this.ports.update({ type: 'joined', id: waiting.id, files });
    if (progress.state === 'waiting' && progress.notBefore > Date.now()) {
      this.ports.scheduler.postpone(waiting, progress.notBefore);
    }
    return waiting.id;
  }

  /** The host sends more than this tail, so that a secret across the cut is still recognised. */
  private withSafeOutput(event: HookEvent): HookEvent {
    if (event.hook_event_name !== 'TerminalCommandEnd') return event;
    const output = this.ports.redact(withoutCodes(event.output).replaceAll('\r\n', '\n'));
    return { ...event, output: output.slice(-TERMINAL_TAIL) };
  }
}

/** An update is sent a little later. The files that join meanwhile have an update of their own. */
function asItIsNow(run: LiveRun): LiveRun {
  const { event } = run;
  return 'file_path' in event ? run : { ...run, event: { ...event, files: [...event.files] } };
}

/** With no file of its own, all of a hook's events share one lane. */
function asBatch(event: HookEvent): HookEvent {
  const batch = { ...event, files: [...event.files] };
  Reflect.deleteProperty(batch, 'file_path');
  return batch;
}

/** Auto-save fires at each pause in typing, which is no reason to ask a model. */
function quietPeriod({ debounceMs, steps, batch }: Hook, event: HookEvent): number {
  const isAutoSave = 'save_reason' in event && event.save_reason === 'auto';
  const isTyping = isAutoSave || event.hook_event_name === 'DiagnosticsChange';
  if (isTyping && steps.some((step) => step.type === 'prompt'))
    return debounceMs ?? AUTO_SAVE_QUIET_MS;
  return debounceMs ?? (batch ? BURST_QUIET_MS : 0);
}

/** A hook that edits a file changes its diagnostics too. */
function changeTime(event: HookEvent): number | undefined {
  return event.hook_event_name === 'DiagnosticsChange'
    ? statOfTarget(event.file_path)?.ctimeMs
    : undefined;
}
