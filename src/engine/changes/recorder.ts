import { messageOf, type Cause } from '../../base/codes';
import { isInside, realPath, relativePosix, spelledAsIn } from '../../base/paths';
import { ownPath } from '../../changes/content';
import { noteOnTimeline } from '../../changes/observe';
import { Activity } from '../../changes/recording/activity';
import { concludeOrphans } from '../../changes/recording/conclude';
import { ourWrites } from '../../changes/recording/our-writes';
import { BEAT_MS, Recording } from '../../changes/recording/recording';
import type { Span } from '../../changes/recording/span';
import { Store } from '../../changes/store';
import { wereRestored } from '../../changes/undo/restored';
import { Shelf } from '../../git/aside/shelf';
import { storesAround } from '../../git/aside/store';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { RunRequest } from '../../model/contracts/host-engine';
import { isUndoable, type Hook } from '../../model/hooks/hook';
import type { CatchUp, OpenDocument } from '../../model/runs/changes';
import type { LiveRun, Outcome } from '../../model/runs/live-run';
import type { Witness } from '../pool/attempt';
import { beginOnEvent, beginOnFolder } from './begin-span';
import { coverageOf, eventFilesOf } from './coverage';
import { OpenDocuments, type Rewriter } from './open-documents';
import { RecordedAttempt } from './recorded-attempt';
import { observeSave, Saves } from './saves';

/** More files than this at once are a checkout or a build, which their times give away. */
const MAX_NOTICED = 1000;
/** How often changes that could not be stored are tried again. */
const RETRY_MS = 2000;

type Perform = (signal: AbortSignal, witness?: Witness) => Promise<Outcome>;

export interface RecorderPorts {
  /** Tells the editor that these files have changed under it. Resolves with those that it has open. */
  rewritten(paths: string[]): Promise<string[]>;
  /** Without a hook, it was a fix that came with a commit's unstaged work. */
  clashed(name: string, hook?: LiveRun['hook']): void;
}

/** Puts on each folder's timeline what hooks, the person and we write, for as long as a hook may write. */
export class Recorder {
  readonly documents: OpenDocuments;
  private readonly saves = new Saves();
  private readonly attempts = new Set<RecordedAttempt>();
  private readonly beating = new Set<{ beat(): void }>();
  private timer: NodeJS.Timeout | undefined;
  private readonly underWay = new Map<AbortController, Promise<Outcome>>();
  private readonly stores = new Map<string, Store>();
  private hasUndoableHooks = false;

  constructor(
    private config: EngineConfig,
    private readonly ports: RecorderPorts,
  ) {
    this.documents = new OpenDocuments((paths) => ports.rewritten(paths));
    this.configure(config);
  }

  configure(config: EngineConfig): void {
    this.config = config;
    this.hasUndoableHooks = config.files.some(({ hooks }) => hooks.some(isUndoable));
  }

  storeOf(folder: string): Store {
    const store = this.stores.get(folder) ?? Store.of(this.config.stateRoot, folder);
    this.stores.set(folder, store);
    return store;
  }

  /** Never rejects, if `perform` does not. */
  around(run: LiveRun, plan: AttemptPlan, signal: AbortSignal, perform: Perform): Promise<Outcome> {
    if (coverageOf(plan) === 'none') {
      // Other gates are there to judge, and must stay quick.
      const isRival = (this.hasUndoableHooks || this.underWay.size > 0) && !run.isGate;
      return isRival
        ? this.witnessed(run, plan, (witness) => perform(signal, witness))
        : perform(signal);
    }
    const controller = new AbortController();
    const stop = (): void => controller.abort(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    const outcome = this.recorded(run, plan, controller.signal, perform);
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

  /** Resolves once no run's change stands between the editor and this save. */
  async beforeSave(given: string): Promise<void> {
    const path = realPath(given);
    const over = this.saves.begin(path);
    await Promise.all(this.following(path).map((attempt) => attempt.makeWayForSave(path, over)));
    for (const [store, paths] of this.recordedAmong([given]))
      noteOnTimeline(store, paths, { writer: 'person', stage: 'begun' });
  }

  /** Each run that follows the file may know of a save that the others do not. */
  async catchUp(document: OpenDocument): Promise<CatchUp | undefined> {
    const path = realPath(document.path);
    for (const attempt of this.following(path)) await attempt.settle([path]);
    return this.documents.catchUp(document);
  }

  /** `text` is what was saved, if it is one file and that is known. */
  personWrote(given: string[], text?: string): void {
    for (const [store, paths] of this.recordedAmong(given))
      store.timeline.add(paths.flatMap((path) => observeSave(store, path, text)));
    for (const path of given.slice(0, MAX_NOTICED).map(realPath)) {
      this.documents.saved(path);
      this.saves.end(path);
      for (const attempt of this.attempts) attempt.heardOf(path);
    }
  }

  /** An event may tell of a change that was made while a run was under way. */
  heard({ event, only }: RunRequest): void {
    const { source } = event.context;
    // An editor has told of its save already, and a run may have overwritten that since.
    if (only !== undefined || (source === 'editor' && this.config.hasEditor)) return;
    if (source === 'disk')
      for (const [store, paths] of this.recordedAmong(event.files)) noteOnTimeline(store, paths);
    else if (event.hook_event_name === 'FileSave') this.personWrote(event.files);
  }

  /** Runs `work`, which sets unstaged work in these files aside or puts it back. */
  async ourWrites<T>(given: string[], work: () => Promise<T>): Promise<T> {
    const { folders, hasEditor } = this.config;
    const paths = given.map(ownPath);
    const onTimelines = folders.reduce(
      (inner, folder) => () => ourWrites(this.storeOf(folder), pathsIn(folder, paths), inner),
      work,
    );
    const [folder] = folders.filter((each) => pathsIn(each, paths).length > 0);
    if (!hasEditor || folder === undefined) return onTimelines();
    this.documents.whileAside(paths);
    try {
      return await onTimelines();
    } finally {
      this.documents.whileAside(paths);
      if (!folders.some(hasWorkAside)) this.documents.cameBack(this.rewriterOf(folder));
    }
  }

  /** Otherwise a hook that watches the disk would make its edit again as soon as it was undone. */
  refusal({ event }: LiveRun, hook: Hook): Cause | undefined {
    const { files, context, hook_event_name: trigger } = event;
    const followsDisk = context.source === 'disk' || trigger === 'DiagnosticsChange';
    if (!followsDisk || files.length === 0) return undefined;
    if (!wereRestored(this.storeOf(context.workspaceFolder), hook.key, files)) return undefined;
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
    const workspace = run.event.context.workspaceFolder;
    const store = this.storeOf(workspace);
    const beginning = { store, run: run.id, plan, config: this.config, signal };
    await this.saves.over((path) => eventFilesOf(plan).includes(path));
    let open: (() => Span) | undefined;
    try {
      const span = coverageOf(plan) === 'folder' ? await beginOnFolder(beginning) : undefined;
      open = span ? () => span : await beginOnEvent(beginning);
    } catch (error) {
      if (signal.aborted) return { status: 'cancelled', output: '', ...(signal.reason as Cause) };
      const cause = { code: 'CANNOT_UNDO', reason: messageOf(error) } as const;
      return { status: 'failed', output: '', isPermanent: true, ...cause };
    }
    if (!open) return perform(signal);

    const performed = this.witnessed(
      run,
      plan,
      (witness) => perform(signal, witness),
      () => attempt,
    );
    const rewriter = this.rewriterOf(workspace, run.hook, plan.files);
    const attempt: RecordedAttempt = new RecordedAttempt(open(), {
      isBeingSaved: (path) => this.saves.has(path),
      settled: (stories) => this.config.hasEditor && this.documents.settled(stories, rewriter),
    });
    this.attempts.add(attempt);
    const outcome = await this.withBeat(attempt, () => performed);
    await this.saves.over((path) => attempt.span.follows(path));
    for (const rival of this.beating) rival.beat();
    const traces = await attempt.end(workspace, outcome.changedFiles);
    this.attempts.delete(attempt);
    if (traces.cannotUndo !== undefined) this.storeLater(store);
    return { ...outcome, ...traces };
  }

  private witnessed(
    { id, hook, event }: LiveRun,
    plan: AttemptPlan,
    work: (witness: Witness) => Promise<Outcome>,
    own?: () => RecordedAttempt,
  ): Promise<Outcome> {
    const store = this.storeOf(event.context.workspaceFolder);
    const writer = { run: id, hook: hook.id };
    const activity = new Activity(store, writer, eventFilesOf(plan), own !== undefined);
    const witness: Witness = {
      mayWrite: (isOn, at) => activity.mayWrite(isOn, at),
      running(program) {
        activity.running(program?.pid);
        if (own) own().program = program;
      },
      heard: (bytes) => activity.heard(bytes),
      editing: (file, stage) => {
        if (this.isRecording(store)) noteOnTimeline(store, [realPath(file)], { writer, stage });
        if (stage === 'changed') own?.().heardOf(realPath(file));
      },
    };
    return this.withBeat(activity, () => work(witness)).finally(() => {
      witness.running(undefined);
      activity.end();
    });
  }

  private rewriterOf(workspace: string, hook?: LiveRun['hook'], files: string[] = []): Rewriter {
    return {
      store: this.storeOf(workspace),
      // The event's file may be a link.
      spellingsOf: (path) => [
        spelledAsIn(workspace, path),
        ...(files.length === 1 ? files.filter((file) => realPath(file) === path) : []),
      ],
      clashed: (path) =>
        this.ports.clashed(relativePosix(workspace, spelledAsIn(workspace, path)), hook),
    };
  }

  /** Only this process knows what was seen while the disk was full, so it is best placed to finish. */
  private storeLater(store: Store): void {
    if (!Recording.allIn(store).some(({ isOrphan }) => isOrphan)) return;
    const retry = (): void => {
      store.timeline.add([]);
      void concludeOrphans(store).then(() => this.storeLater(store));
    };
    setTimeout(retry, RETRY_MS).unref();
  }

  /** The real paths of these files, for each folder that any process is recording. */
  private recordedAmong(paths: string[]): [Store, string[]][] {
    return this.config.folders.flatMap((folder): [Store, string[]][] => {
      const [store, inside] = [this.storeOf(folder), pathsIn(folder, paths)];
      if (inside.length === 0 || !this.isRecording(store)) return [];
      return [[store, inside.slice(0, MAX_NOTICED).map(realPath)]];
    });
  }

  /** Oldest first. */
  private following(path: string): RecordedAttempt[] {
    return [...this.attempts].filter(({ span }) => span.follows(path));
  }

  private isRecording(store: Store): boolean {
    const isOwn = [...this.attempts].some(({ span }) => span.recording.store === store);
    return isOwn || Recording.allIn(store).length > 0;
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
}

function hasWorkAside(folder: string): boolean {
  return storesAround(folder).some(
    (store) =>
      store.root !== undefined && isInside(store.root, folder) && new Shelf(store.folder).exists,
  );
}

/** git spells a path with its links resolved. */
function pathsIn(folder: string, paths: string[]): string[] {
  return paths.filter((path) => isInside(folder, spelledAsIn(folder, path)));
}
