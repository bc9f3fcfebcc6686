import { realPath, relativePosix, spelledAsIn } from '../../base/paths';
import { ownPath } from '../../changes/store/content';
import { noteOnTimeline } from '../../changes/store/observe';
import { ourWrites } from '../../changes/recording/our-writes';
import type { Story } from '../../changes/recording/story';
import { rewritesIn, tellEditors, type News } from '../../changes/recording/rewrites';
import type { Store } from '../../changes/store/store';
import type { Placing } from '../../git/aside/put-back';
import { hasWorkAside } from '../../git/aside/shelf';
import type { RunRequest } from '../../model/contracts/host-engine';
import type { AwaitedSave, CatchUp, OpenDocument } from '../../model/runs/changes';
import type { Folders } from './folders';
import { OpenDocuments, type Rewriter } from './open-documents';
import { OtherHosts, type OtherHostPorts } from './other-hosts';
import { observeSave, Saves } from './saves';

/** More files than this at once are a checkout or a build, which their times give away. */
const MAX_NOTICED = 1000;
/** For so long a save keeps hooks from running, and agents and commits from going on. */
const MAX_PAUSE_MS = 2000;
/** For so long it keeps a run from ending. */
const MAX_REPORT_MS = 10_000;

export interface WriterPorts extends Pick<OtherHostPorts, 'areRecording'> {
  /** Tells the editor that these files have changed under it. Resolves with those that it has open. */
  rewritten(paths: string[]): Promise<string[]>;
  clashed(name: string, by: NonNullable<News['by']>): void;
}

/** Puts on the timeline what the person, other programs and we write, and keeps the editor in step. */
export class OtherWriters {
  readonly saves = new Saves(MAX_PAUSE_MS);
  /** The same saves, for as long as their reports may still come. */
  readonly unreported = new Saves(MAX_REPORT_MS);
  readonly documents: OpenDocuments;
  readonly otherHosts: OtherHosts;
  /** Our writes for commits that are under way. */
  private readonly moves = new Set<Promise<unknown>>();

  constructor(
    private readonly folders: Folders,
    private readonly ports: WriterPorts,
  ) {
    this.documents = new OpenDocuments((paths) =>
      folders.config.hasEditor ? ports.rewritten(paths) : Promise.resolve([]),
    );
    this.otherHosts = new OtherHosts(folders, {
      heard: (folder, news) =>
        this.documents.rewritten(news.rewrites, this.rewriterOf(folder, news)),
      areRecording: (busy) => ports.areRecording(busy),
    });
  }

  /** Resolves once no run's change stands between the editor and this save. */
  async beforeSave(given: string): Promise<void> {
    const path = realPath(given);
    while (this.moves.size > 0) await Promise.allSettled(this.moves);
    const over = this.saves.begin(path);
    void this.unreported.begin(path);
    await this.otherHosts.mend(path);
    await Promise.all(
      this.folders.following(path).map((attempt) => attempt.makeWay('save', [path], over)),
    );
    this.documents.beforeSave(path, given);
    // The editor waits only so long.
    if (!this.unreported.has(path)) return;
    for (const [store, paths] of this.recordedAmong([given]))
      noteOnTimeline(store, paths, { writer: 'person', stage: 'begun' });
  }

  /** Each run that follows the file may know of a save that the others do not. */
  async catchUp(document: OpenDocument): Promise<CatchUp | undefined> {
    const path = realPath(document.path);
    for (const attempt of this.folders.following(path)) await attempt.mend([path]);
    return this.documents.catchUp(document, this.saves.has(path));
  }

  /** A save that the editor no longer holds up for us has taken its text already. */
  caughtUp(given: string, version?: string, isForSave = false): void {
    const path = realPath(given);
    this.documents.caughtUp(path, version, isForSave || !this.unreported.has(path));
  }

  /** `save` is set if the editor had announced it. */
  personWrote(given: string[], save?: AwaitedSave): void {
    const known = { text: save?.text, wasAnnounced: save && true };
    for (const [store, paths] of this.recordedAmong(given))
      store.timeline.add(paths.flatMap((path) => observeSave(store, path, known)));
    for (const spelling of given.slice(0, MAX_NOTICED)) {
      const path = realPath(spelling);
      this.documents.saved(path, spelling, this.unreported.has(path));
      this.saves.end(path);
      this.unreported.end(path);
      for (const attempt of this.folders.attempts) attempt.heardOf(path);
    }
  }

  /** An event may tell of a change that was made while a run was under way. */
  heard({ event, only }: RunRequest): void {
    const { source } = event.context;
    // An editor has told of its save already, and a run may have overwritten that since.
    if (only !== undefined || (source === 'editor' && this.folders.config.hasEditor)) return;
    if (source === 'disk')
      for (const [store, paths] of this.recordedAmong(event.files)) noteOnTimeline(store, paths);
    else if (event.hook_event_name === 'FileSave') this.personWrote(event.files);
  }

  /** Runs `work`, which sets unstaged work in these files aside or puts it back. */
  async ourWrites<T>(
    given: string[],
    work: (placing: Placing) => Promise<T>,
    isRecovery = false,
  ): Promise<T> {
    const paths = given.map(ownPath);
    const holding = this.folders.holding(paths);
    const onTimelines = (): Promise<T> =>
      this.withRunsStill(paths, () =>
        ourWrites(
          holding.map(([each, inside]) => [this.folders.storeOf(each), inside]),
          work,
        ),
      );
    const [folder] = holding[0] ?? [];
    if (folder === undefined) return onTimelines();
    const by = this.rewriterOf(folder);
    const move = (async (): Promise<T> => {
      await this.saves.over((path) => paths.includes(path));
      this.documents.whileAside(paths, by, isRecovery);
      this.otherHosts.tellOfAside([]);
      try {
        return await onTimelines();
      } finally {
        this.documents.whileAside(paths, by);
        if (!hasWorkAside(folder)) this.otherHosts.tellOfAside(this.documents.cameBack(by));
      }
    })();
    this.moves.add(move);
    return move.finally(() => this.moves.delete(move));
  }

  /** A run's files now hold what they should. */
  mended(stories: Story[], folder: string, who: Omit<News, 'rewrites'>): void {
    const news = { ...who, rewrites: rewritesIn(stories) };
    if (news.rewrites.length === 0) return;
    tellEditors(this.folders.storeOf(folder), news);
    if (this.folders.config.hasEditor)
      this.documents.rewritten(news.rewrites, this.rewriterOf(folder, news));
  }

  /** A save that a run has overwritten must be back in its file before that moves, or it is lost. */
  private async withRunsStill<T>(paths: string[], move: () => Promise<T>): Promise<T> {
    let end = (): void => undefined;
    const over = new Promise<void>((resolve) => (end = resolve));
    try {
      await Promise.all(
        [...this.folders.attempts].flatMap((attempt) => {
          const followed = paths.filter((path) => attempt.span.follows(path));
          return followed.length > 0 ? attempt.makeWay('commit', followed, over) : [];
        }),
      );
      return await move();
    } finally {
      end();
    }
  }

  /** The real paths of these files, for each folder that is being recorded. */
  private recordedAmong(paths: string[]): [Store, string[]][] {
    return this.folders
      .holding(paths.slice(0, MAX_NOTICED))
      .flatMap(([folder, inside]): [Store, string[]][] => {
        const store = this.folders.storeOf(folder);
        return this.folders.isRecording(store) ? [[store, inside.map(realPath)]] : [];
      });
  }

  private rewriterOf(
    workspace: string,
    { by = 'fixer', files = [] }: Partial<News> = {},
  ): Rewriter {
    return {
      store: this.folders.storeOf(workspace),
      // The event's file may be a link.
      spellingsOf: (path) => [
        spelledAsIn(workspace, path),
        ...(files.length === 1 ? files.filter((file) => realPath(file) === path) : []),
      ],
      clashed: (path) =>
        this.ports.clashed(relativePosix(workspace, spelledAsIn(workspace, path)), by),
    };
  }
}
