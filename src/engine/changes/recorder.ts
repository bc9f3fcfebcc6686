import type { Cause } from '../../base/codes';
import { isInside, realPath } from '../../base/paths';
import { Activity } from '../../changes/recording/activity';
import { BEAT_MS } from '../../changes/recording/conclude';
import { noticeWrites, ownPath } from '../../changes/recording/notices';
import { Store } from '../../changes/store';
import { wereRestored } from '../../changes/undo/restored';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { RunRequest } from '../../model/contracts/host-engine';
import { isUndoable, type Hook } from '../../model/hooks/hook';
import type { LiveRun, Outcome } from '../../model/runs/live-run';
import type { Witness } from '../pool/attempt';
import { eventFilesOf, RecordedAttempt } from './recorded-attempt';

const PERSON = 'You';

type Perform = (signal: AbortSignal, witness?: Witness) => Promise<Outcome>;

/** Records what undoable hooks change, and all else that could be taken for their changes. */
export class Recorder {
  private readonly beating = new Set<{ beat(): void }>();
  private timer: NodeJS.Timeout | undefined;
  private readonly underWay = new Map<AbortController, Promise<Outcome>>();
  private readonly stores = new Map<string, Store>();
  /** With no undoable hook, runs pay nothing for this. */
  private isNeeded = false;

  constructor(private config: EngineConfig) {
    this.configure(config);
  }

  get isBusy(): boolean {
    return this.underWay.size > 0;
  }

  configure(config: EngineConfig): void {
    this.config = config;
    this.isNeeded = config.files.some(({ hooks }) => hooks.some(isUndoable));
  }

  /** Never rejects, if `perform` does not. */
  around(run: LiveRun, plan: AttemptPlan, signal: AbortSignal, perform: Perform): Promise<Outcome> {
    if (!isUndoable(plan.hook)) {
      // Other gates are there to judge, and must stay quick.
      const isRival = (this.isNeeded || this.isBusy) && !run.isGate;
      return isRival
        ? this.witnessed(run, plan, (witness) => perform(signal, witness))
        : perform(signal);
    }
    const controller = new AbortController();
    const outcome = this.recorded(run, plan, AbortSignal.any([signal, controller.signal]), perform);
    this.underWay.set(controller, outcome);
    return outcome.finally(() => this.underWay.delete(controller));
  }

  /** Resolves once the changes of the attempts that were being recorded are kept. */
  async stopAll(cause: Cause): Promise<void> {
    for (const controller of this.underWay.keys()) controller.abort(cause);
    await Promise.all(this.underWay.values());
  }

  personWrote(paths: string[]): void {
    for (const folder of this.config.folders) {
      const inside = paths.filter((path) => isInside(folder, path));
      if (inside.length > 0) noticeWrites(this.storeOf(folder), inside, PERSON);
    }
  }

  /** An event may tell of a change that was made while a run was under way. */
  heard({ event, only }: RunRequest): void {
    if (!this.isNeeded || only !== undefined) return;
    const { source, workspaceFolder } = event.context;
    if (source === 'disk') noticeWrites(this.storeOf(workspaceFolder), event.files);
    else if (event.hook_event_name === 'FileSave') this.personWrote(event.files);
  }

  /** Otherwise a hook that watches the disk would make its edit again as soon as it was undone. */
  refusal({ event }: LiveRun, hook: Hook): Cause | undefined {
    const { files, context, hook_event_name: trigger } = event;
    const followsDisk = context.source === 'disk' || trigger === 'DiagnosticsChange';
    if (!followsDisk || files.length === 0 || !isUndoable(hook)) return undefined;
    if (!wereRestored(this.storeOf(context.workspaceFolder), hook.key, files.map(ownPath)))
      return undefined;
    return {
      code: 'RUN_RECURSIVE',
      reason: "The change was an undo or a redo of this hook's own run.",
    };
  }

  private async recorded(
    run: LiveRun,
    plan: AttemptPlan,
    signal: AbortSignal,
    perform: Perform,
  ): Promise<Outcome> {
    const attempt = new RecordedAttempt(this.storeOf(run.event.context.workspaceFolder), run);
    await attempt.begin(plan, this.config, signal);
    const outcome = await this.withBeat(attempt, () =>
      this.witnessed(run, plan, (witness) => perform(signal, witness), attempt),
    );
    for (const rival of this.beating) rival.beat();
    return { ...outcome, ...(await attempt.end(outcome.changedFiles)) };
  }

  private witnessed(
    { id, hook, event }: LiveRun,
    plan: AttemptPlan,
    work: (witness: Witness) => Promise<Outcome>,
    own?: RecordedAttempt,
  ): Promise<Outcome> {
    const store = this.storeOf(event.context.workspaceFolder);
    const activity = new Activity(store, { run: id, hook: hook.id }, eventFilesOf(plan));
    const witness: Witness = {
      mayWrite: (isOn, at) => activity.mayWrite(isOn, at),
      spawned: (pid) => activity.spawned(pid),
      heard: (bytes) => activity.heard(bytes),
      editing(file, state) {
        own?.editing(realPath(file), state);
        noticeWrites(store, [file], state === 'changed' ? `The hook "${hook.id}"` : undefined, id);
      },
    };
    return this.withBeat(activity, () => work(witness)).finally(() => activity.end());
  }

  private async withBeat<T>(part: { beat(): void }, work: () => Promise<T>): Promise<T> {
    this.beating.add(part);
    this.timer ??= setInterval(() => this.beating.forEach((each) => each.beat()), BEAT_MS);
    try {
      return await work();
    } finally {
      this.beating.delete(part);
      if (this.beating.size === 0) {
        clearInterval(this.timer);
        this.timer = undefined;
      }
    }
  }

  private storeOf(folder: string): Store {
    const store = this.stores.get(folder) ?? Store.of(this.config.stateRoot, folder);
    this.stores.set(folder, store);
    return store;
  }
}
