import { once } from 'node:events';
import { messageOf, type Cause } from '../../base/codes';
import { realPath } from '../../base/paths';
import { noteOnTimeline } from '../../changes/store/observe';
import { Activity } from '../../changes/recording/activity';
import { concludeOrphans } from '../../changes/recording/recover';
import { Recording } from '../../changes/recording/recording';
import type { Start } from '../../changes/recording/start';
import { tellEditors } from '../../changes/recording/rewrites';
import type { Store } from '../../changes/store/store';
import { wereRestored } from '../../changes/undo/restored';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import { isUndoable, type Hook } from '../../model/hooks/hook';
import type { LiveRun, Outcome } from '../../model/runs/live-run';
import type { Witness } from '../pool/attempt';
import { beginOnEvent, beginOnFolder } from './begin-span';
import { coverageOf, eventFilesOf, type Coverage } from './coverage';
import type { Folders } from './folders';
import type { OtherWriters } from './other-writers';
import { RecordedAttempt } from './recorded-attempt';

/** How often changes that could not be stored are tried again. */
const RETRY_MS = { first: 2000, most: 60_000 };

type Perform = (signal: AbortSignal, witness?: Witness) => Promise<Outcome>;

/** Records each attempt that may write, and tells the timeline of every other that could be taken for it. */
export class Recorder {
  private readonly underWay = new Map<AbortController, Promise<Outcome>>();
  private hasUndoableHooks = false;

  constructor(
    private readonly folders: Folders,
    private readonly writers: OtherWriters,
    /** Hears of each run that has changed files, unless it was started by hand. */
    private readonly ranAfter: (workspace: string, run: string) => void,
  ) {}

  configure(config: EngineConfig): void {
    this.hasUndoableHooks = config.files.some(({ hooks }) => hooks.some(isUndoable));
  }

  /** Never rejects, if `perform` does not. */
  around(run: LiveRun, plan: AttemptPlan, signal: AbortSignal, perform: Perform): Promise<Outcome> {
    const coverage = coverageOf(plan);
    if (coverage === 'none') {
      // Other gates are there to judge, and must stay quick.
      const isRival =
        (this.hasUndoableHooks || this.underWay.size + this.folders.attempts.size > 0) &&
        !run.isGate;
      return isRival
        ? this.witnessed(run, eventFilesOf(plan), (witness) => perform(signal, witness))
        : perform(signal);
    }
    const controller = new AbortController();
    const stop = (): void => controller.abort(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    const outcome = this.recorded(run, plan, coverage, controller.signal, perform);
    this.underWay.set(controller, outcome);
    return outcome.finally(() => {
      signal.removeEventListener('abort', stop);
      this.underWay.delete(controller);
    });
  }

  /** Resolves once the changes of the attempts that were being recorded are kept. */
  async stopAll(cause: Cause): Promise<void> {
    for (const controller of this.underWay.keys()) controller.abort(cause);
    await Promise.all(this.underWay.values());
  }

  /** Otherwise a hook that watches the disk would make its edit again as soon as it was undone. */
  refusal({ event }: LiveRun, hook: Hook): Cause | undefined {
    const { files, context, hook_event_name: trigger } = event;
    const followsDisk = context.source === 'disk' || trigger === 'DiagnosticsChange';
    if (!followsDisk || files.length === 0) return undefined;
    if (!wereRestored(this.folders.storeOf(context.workspaceFolder), hook.key, files))
      return undefined;
    return {
      code: 'RUN_RECURSIVE',
      reason: "The change was an undo or a redo of this hook's own run.",
    };
  }

  private async recorded(
    run: LiveRun,
    plan: AttemptPlan,
    coverage: Coverage,
    signal: AbortSignal,
    perform: Perform,
  ): Promise<Outcome> {
    const workspace = run.event.context.workspaceFolder;
    const store = this.folders.storeOf(workspace);
    const files = eventFilesOf(plan);
    const beginning = { store, run: run.id, plan, files, config: this.folders.config, signal };
    await this.writers.saves.over((path) => files.includes(path));
    let open: (() => [Recording, Start]) | undefined;
    try {
      const span = coverage === 'folder' ? await beginOnFolder(beginning) : undefined;
      open = span ? () => span : await beginOnEvent(beginning);
    } catch (error) {
      if (signal.aborted) return { status: 'cancelled', output: '', ...(signal.reason as Cause) };
      const cause = { code: 'CANNOT_UNDO', reason: messageOf(error) } as const;
      return { status: 'failed', output: '', isPermanent: true, ...cause };
    }
    if (!open) return perform(signal);

    const performed = this.witnessed(
      run,
      files,
      (witness) => perform(signal, witness),
      () => attempt,
    );
    const attempt: RecordedAttempt = new RecordedAttempt(open(), {
      isBeingSaved: (path) => this.writers.saves.has(path),
      sample: () => this.folders.beats.now(),
      earlier: () => this.folders.before(attempt),
      mended: (stories) =>
        this.writers.mended(stories, workspace, {
          by: { hookKey: run.hook.key },
          files: plan.files,
        }),
    });
    this.folders.attempts.add(attempt);
    tellEditors(store, { rewrites: [] });
    const outcome = await this.folders.beats.during(attempt, () =>
      performed.finally(() => this.afterSaves(attempt, signal)),
    );
    this.folders.beats.now();
    const traces = await attempt.end(workspace, outcome.changedFiles);
    this.folders.attempts.delete(attempt);
    tellEditors(store, { rewrites: [] });
    if (traces.changedFiles && plan.hook.trigger !== 'Manual') this.ranAfter(workspace, run.id);
    if (traces.cannotUndo !== undefined) this.storeLater(store);
    return { ...outcome, ...traces };
  }

  /** A save that is still on its way may wipe the run's write, and only the run can give that back. */
  private async afterSaves({ span }: RecordedAttempt, signal: AbortSignal): Promise<void> {
    const { saves, unreported } = this.writers;
    const reported = unreported.over((path) => span.follows(path));
    await saves.over((path) => span.follows(path));
    if (reported && !signal.aborted) await Promise.race([reported, once(signal, 'abort')]);
  }

  private witnessed(
    { id, hook, event }: LiveRun,
    files: string[],
    work: (witness: Witness) => Promise<Outcome>,
    own?: () => RecordedAttempt,
  ): Promise<Outcome> {
    const store = this.folders.storeOf(event.context.workspaceFolder);
    const writer = { run: id, hook: hook.id };
    const activity = new Activity(store, writer, files, own !== undefined);
    const witness: Witness = {
      mayWrite: (isOn, at) => activity.mayWrite(isOn, at),
      running(program) {
        activity.running(program?.pid);
        if (own) own().program = program;
      },
      heard: (bytes) => activity.heard(bytes),
      editing: (file, stage) => {
        if (this.folders.isRecording(store))
          noteOnTimeline(store, [realPath(file)], { writer, stage });
        if (stage === 'changed') own?.().heardOf(realPath(file));
      },
    };
    return this.folders.beats
      .during(activity, () => work(witness))
      .finally(() => {
        witness.running(undefined);
        activity.end();
      });
  }

  /** Only this process knows what was seen while the disk was full, so it is best placed to finish. */
  private storeLater(store: Store, afterMs = RETRY_MS.first): void {
    if (!Recording.allIn(store).some(({ isOrphan }) => isOrphan)) return;
    const retry = (): void => {
      store.timeline.add([]);
      void concludeOrphans(store).then(() =>
        this.storeLater(store, Math.min(2 * afterMs, RETRY_MS.most)),
      );
    };
    setTimeout(retry, afterMs).unref();
  }
}
