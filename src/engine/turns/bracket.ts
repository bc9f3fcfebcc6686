import { dirname } from 'node:path';
import type { Disposable } from '../../base/emitter';
import { mainCounterpartOf } from '../../base/main-checkout';
import { innermostFolder, isInside } from '../../base/paths';
import { statOfFile, type FileState } from '../../changes/store/content';
import type { KeptRun } from '../../changes/store/kept-run';
import { observationOf, observe } from '../../changes/store/observe';
import { Activity } from '../../changes/recording/activity';
import { addToPast } from './past';
import { Recording, type Past } from '../../changes/recording/recording';
import type { Start } from '../../changes/recording/start';
import type { Story } from '../../changes/recording/story';
import { tellEditors } from '../../changes/recording/rewrites';
import { covers } from '../../changes/snapshot/earlier';
import { changedBetween, type Baseline, type FolderState } from './baseline';
import type { Store } from '../../changes/store/store';
import type { Observation } from '../../changes/store/timeline';
import { locate } from '../../git/work-tree/location';
import type { Secrets } from '../../model/hooks/hook';
import type { Folders } from '../changes/folders';
import type { OtherWriters } from '../changes/other-writers';
import { RecordedAttempt } from '../changes/recorded-attempt';

export interface BracketPorts {
  folders: Folders;
  writers: OtherWriters;
  mended(stories: Story[]): void;
  /** Comes on each beat. */
  beat(bracket: Bracket): void;
}

interface BracketPlan {
  store: Store;
  turn: string;
  secrets: Secrets;
  /** The real paths that the calls name. */
  files: string[];
  /** Those of them that a file tool is to write. */
  toolFiles: string[];
  /** When the bracket before it ended, if this one goes on from that. */
  since?: number;
  /** What the brackets before it saw, if one of their calls goes on. */
  past?: Promise<Past>;
  /** For calls that may write any other too. */
  folder?: { baseline: Baseline; state: FolderState };
  /** The real folders in which the calls run. */
  cwds: string[];
  /** False if the calls may have ended without a word, so that each change is in doubt. */
  isWriting: boolean;
  pid: number | undefined;
}

export interface Closed {
  at: number;
  /** The folder as it then was, if it could be kept at once. */
  state?: FolderState;
  /** Whether the files have been copied, so that the agent may go on before `conclude` has ended. */
  isDone: boolean;
  /** For the next bracket. It is whole once `conclude` has ended. */
  past: Past;
  conclude(kept: (changes: KeptRun) => void): Promise<void>;
}

/** Records the time from before an agent's calls to after them, as a span of its turn. */
export class Bracket {
  readonly recording: Recording;
  private readonly attempt: RecordedAttempt;
  private readonly activity: Activity;
  private readonly beating: Disposable;

  private constructor(
    private readonly plan: BracketPlan,
    private readonly named: [string, FileState][],
    private readonly ports: BracketPorts,
  ) {
    const { store, turn, folder, files } = plan;
    const { folders, writers } = ports;
    const start: Start = {
      kind: 'turn',
      hookKey: '',
      secrets: plan.secrets,
      startedAt: plan.since ?? Date.now(),
      files: [...named, ...(folder?.state.changes ?? [])],
      hasEditor: folders.config.hasEditor,
      snapshot: folder?.state.snapshot,
      snapshotFile: folder?.state.snapshotFile,
    };
    this.recording = Recording.of(store, turn);
    try {
      this.recording.open();
      this.recording.begin(start);
    } catch (error) {
      this.recording.discard();
      throw error;
    }
    this.attempt = new RecordedAttempt([this.recording, start], {
      isBeingSaved: (path) => writers.saves.has(path),
      sample: () => folders.beats.now(),
      earlier: () => folders.before(this.attempt),
      mended: (stories) => ports.mended(stories),
      search: () => folder?.baseline.touchedSince(folder.state),
    });
    this.attempt.span.past = plan.past ?? Promise.resolve(new Map());
    void plan.past?.then((past) => this.recording.notePast(past));
    folders.attempts.add(this.attempt);
    tellEditors(store, { rewrites: [] });
    this.activity = new Activity(store, { run: turn, isOnlyInFiles: !folder }, files, true);
    this.activity.mayWrite(plan.isWriting, start.startedAt);
    this.activity.running(plan.pid);
    this.beating = folders.beats.add({
      beat: () => {
        this.activity.beat();
        this.attempt.beat();
        ports.beat(this);
      },
    });
  }

  /** Throws if the files cannot be kept first. */
  static async open(plan: BracketPlan, ports: BracketPorts): Promise<Bracket> {
    const { store, folder, toolFiles } = plan;
    const files = toolFiles.filter((path) => !folder || !covers(folder.state.snapshot, path));
    await ports.writers.saves.over((path) => files.includes(path));
    const named: [string, FileState][] = [];
    for (const path of files) {
      const stats = statOfFile(path);
      named.push([
        path,
        observationOf(path, stats, stats ? await store.keepFile(path, stats) : null),
      ]);
    }
    return new Bracket(plan, named, ports);
  }

  get pid(): number | undefined {
    return this.plan.pid;
  }

  get isAnywhere(): boolean {
    return this.plan.folder !== undefined;
  }

  async close(): Promise<Closed> {
    const { attempt, plan, ports } = this;
    const { folders, writers } = ports;
    this.activity.end();
    this.beating.dispose();
    await writers.saves.over((path) => attempt.span.follows(path));
    folders.beats.now();
    const at = Date.now();
    const state = await plan.folder?.baseline.goOnFrom(plan.folder.state).catch(() => undefined);
    const named = this.named.map(([path]) => observe(plan.store, path));
    // One that is large or cannot be read is left to the conclusion.
    const isDone =
      (!plan.folder || state !== undefined) &&
      named.every(({ found }) => typeof found !== 'string');
    const seen = isDone ? [...named, ...this.changesUpTo(state)] : undefined;
    const past: Past = new Map();
    return {
      at,
      past,
      state,
      isDone,
      async conclude(kept) {
        for (const [path, writes] of (await plan.past) ?? []) past.set(path, writes);
        const mended = (stories: Story[]): void => addToPast(plan.store, past, stories);
        await attempt.conclude({ seen, kept, mended }).finally(() => {
          folders.attempts.delete(attempt);
          tellEditors(plan.store, { rewrites: [] });
        });
      },
    };
  }

  private changesUpTo(state: FolderState | undefined): Observation[] {
    const { folder, files, cwds } = this.plan;
    if (!folder || !state) return [];
    const seen = changedBetween(folder.state, state).map((each) => ({ ...each, at: Date.now() }));
    const { root } = state.snapshot;
    // A worktree that lies inside the folder is another agent's, unless this one works there.
    const parents = new Set(seen.map(({ path }) => dirname(path)));
    const tops = new Set([...parents].flatMap((parent) => locate(parent)?.top ?? []));
    const others = [...tops].filter(
      (top) =>
        !isInside(top, root) && mainCounterpartOf(top) && !cwds.some((cwd) => isInside(top, cwd)),
    );
    return seen.filter(({ path }) => files.includes(path) || !innermostFolder(others, path));
  }
}
