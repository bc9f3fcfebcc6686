import { messageOf } from '../../base/codes';
import { realPath } from '../../base/paths';
import { fileTracesOf } from '../../changes/file-traces';
import { conclude } from '../../changes/recording/conclude';
import { Lookout } from '../../changes/recording/lookout';
import { Recording, type Start } from '../../changes/recording/recording';
import { addToTrail, observe } from '../../changes/recording/trail';
import { takeSnapshot } from '../../changes/snapshot/snapshot';
import type { Store } from '../../changes/store';
import type { AttemptPlan, EditState } from '../../model/contracts/engine-worker';
import { traitsOfAction } from '../../model/hooks/actions';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { FileTraces, LiveRun } from '../../model/runs/live-run';

const SNAPSHOT_MS = 60_000;
const MAX_EVENT_FILES = 100;

/** Keeps what one attempt changes. Nothing here throws: a fault becomes the reason why it cannot be undone. */
export class RecordedAttempt {
  private recording: Recording | undefined;
  private lookout: Lookout | undefined;
  private hasBegun = false;
  private fault: string | undefined;

  constructor(
    private readonly store: Store,
    private readonly run: LiveRun,
  ) {}

  async begin(
    plan: AttemptPlan,
    { stateRoot, files }: EngineConfig,
    signal: AbortSignal,
  ): Promise<void> {
    // The plan's patterns include the runners' API keys, which are never stored.
    const secrets = { ...plan.secrets, patterns: files.flatMap((file) => file.secretPatterns) };
    try {
      const recording = (this.recording = Recording.create(this.store, this.run.id));
      const start: Start = { hookKey: plan.hook.key, secrets, startedAt: Date.now() };
      if (startsPrograms(plan))
        Object.assign(start, await this.snapshot(recording, plan, stateRoot, signal));
      if (signal.aborted) return;
      recording.begin(start);
      this.lookout = start.snapshot && new Lookout(recording.folder, start.snapshot);
      this.hasBegun = true;
    } catch (error) {
      this.fail(error);
    }
  }

  editing(path: string, state: EditState): void {
    this.note(({ folder }) => addToTrail(folder, observe(folder, path, state)));
  }

  beat(): void {
    this.note((recording) => {
      recording.showLife(Date.now());
      this.lookout?.beat();
    });
  }

  async end(announced: string[] | undefined): Promise<FileTraces> {
    const { recording, run, store } = this;
    this.hasBegun = false;
    try {
      if (recording) await conclude(recording);
      const traces = fileTracesOf(
        store.run(run.id).read(),
        run.event.context.workspaceFolder,
        announced,
      );
      if (this.fault === undefined) return traces;
    } catch (error) {
      this.fail(error);
      // It would keep the run from ever counting as ended.
      recording?.abandon();
    }
    return { changedFiles: announced, cannotUndo: this.fault };
  }

  private async snapshot(
    { folder }: Recording,
    plan: AttemptPlan,
    stateRoot: string,
    signal: AbortSignal,
  ): Promise<Partial<Start>> {
    const limit = AbortSignal.timeout(SNAPSHOT_MS);
    try {
      const snapshot = await takeSnapshot({
        root: realPath(plan.event.context.workspaceFolder),
        files: eventFilesOf(plan),
        leftOut: [realPath(stateRoot)],
        folders: { own: folder, shared: this.store.copies },
        signal: AbortSignal.any([signal, limit]),
      });
      return { snapshot };
    } catch (error) {
      const why = limit.aborted
        ? `It took over ${SNAPSHOT_MS / 1000} s. Open a smaller folder.`
        : messageOf(error);
      return { problem: `The folder could not be copied before the run. ${why}` };
    }
  }

  private note(work: (recording: Recording) => void): void {
    try {
      if (this.recording && this.hasBegun) work(this.recording);
    } catch (error) {
      this.fail(error);
    }
  }

  private fail(error: unknown): void {
    this.fault ??= `Its changes could not be kept: ${messageOf(error)}. Free some space, or set XDG_STATE_HOME to a writable folder.`;
  }
}

export function eventFilesOf({ files }: AttemptPlan): string[] {
  return files.slice(0, MAX_EVENT_FILES).map(realPath);
}

/** A bare model writes only through our file tools, which name each file first. */
function startsPrograms({ hook, runners }: AttemptPlan): boolean {
  return hook.steps.some((step, index) => {
    const runner = runners[index];
    const { writes } = traitsOfAction(step);
    if (writes !== 'asItsRunner') return writes === 'any';
    return (
      runner !== undefined &&
      'type' in runner &&
      runner.type !== 'openai' &&
      runner.type !== 'editor'
    );
  });
}
