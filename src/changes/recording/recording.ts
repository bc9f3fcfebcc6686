// A recording marks where one attempt's span of the timeline starts, and holds the files as they were
// then. It is on disk before the attempt begins, so another process can conclude it after a kill.
import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, statOf } from '../../base/file-stats';
import { hasEnded, ownTag } from '../../base/process-tag';
import { unlessThrown } from '../../base/unless-thrown';
import type { ReconciledWrite } from '../authorship/write';
import type { Snapshot } from '../snapshot/snapshot';
import { migrateRecording, type OldStart } from '../store/migrate';
import { makeFolder, readJson, remove, writePrivate } from '../store/private-files';
import type { Store } from '../store/store';
import type { Start } from './start';

/** How often an engine shows life and checks what its attempts are doing. */
export const BEAT_MS = 25;

/**
 * The name of the file with the start tells a recording's state: `open`, `left` by an owner that could not
 * conclude it, or left with `gaps` in the timeline.
 */
const START = { open: 'start.json', left: 'left.json', gaps: 'left-with-gaps.json' };

const PAST = 'past.json';

/** By path, the writes of a turn's earlier spans, oldest first. `engine/turns/past.ts` gathers them. */
export type Past = Map<string, ReconciledWrite[]>;

export class Recording {
  readonly folder: string;
  readonly run: string;
  readonly openedAt: number;
  private readonly owner: string;

  private constructor(
    readonly store: Store,
    name: string,
  ) {
    const [run = '', , owner = '', openedAt = 0] = name.split('_');
    this.folder = join(store.recordings, name);
    this.run = run;
    this.owner = owner;
    this.openedAt = Number(openedAt);
  }

  /** Nothing is written before `open`. */
  static of(store: Store, run: string): Recording {
    const owner = ownTag();
    return new Recording(store, [run, randomUUID(), owner, Date.now()].join('_'));
  }

  static allIn(store: Store): Recording[] {
    return namesIn(store.recordings).map((name) => new Recording(store, name));
  }

  /** Whether it is for any process to conclude. */
  get isOrphan(): boolean {
    return this.startFile !== this.at(START.open) || hasEnded(this.owner);
  }

  get isOwn(): boolean {
    return Number.parseInt(this.owner) === process.pid;
  }

  get isOpen(): boolean {
    return existsSync(this.at(START.open));
  }

  get snapshotFile(): string | undefined {
    return (unlessThrown(() => readJson(this.startFile)) as Start | undefined)?.snapshotFile;
  }

  get hasGaps(): boolean {
    return this.startFile === this.at(START.gaps);
  }

  /** When its engine last gave a sign of life. */
  get lastSeenAt(): number {
    return statOf(this.startFile)?.mtimeMs ?? 0;
  }

  open(): void {
    makeFolder(this.folder);
  }

  begin(start: Start): void {
    writePrivate(
      this.at(START.open),
      JSON.stringify({ ...start, ...(start.snapshotFile && { snapshot: undefined }) }),
    );
  }

  /** Undefined until the attempt may begin. */
  readStart(): Start | undefined {
    const start = readJson(this.startFile) as Start | undefined;
    if (start?.snapshotFile)
      return { ...start, snapshot: readJson(start.snapshotFile) as Snapshot | undefined };
    // Version 0.2 put no time in a recording's name.
    if (!start || this.openedAt > 0) return start;
    return { ...start, ...migrateRecording(this.store, this, start as unknown as OldStart) };
  }

  notePast(past: Past): void {
    if (past.size > 0) unlessThrown(() => writePrivate(this.at(PAST), JSON.stringify([...past])));
  }

  readPast(): Past {
    return new Map(readJson(this.at(PAST)) as [string, ReconciledWrite[]][] | undefined);
  }

  showLife(at: number): void {
    unlessThrown(() => utimesSync(this.at(START.open), at / 1000, at / 1000));
  }

  /** Leaves it for any process to conclude later. This works on a full disk, as a rename takes no room. */
  leave(): void {
    const left = this.at(this.store.timeline.isAllOnDisk ? START.left : START.gaps);
    unlessThrown(() => renameSync(this.startFile, left));
  }

  discard(): void {
    // Without this file it is no longer concluded, however far the removal gets.
    unlessThrown(() => [this.startFile, this.folder].forEach(remove));
  }

  private get startFile(): string {
    return (
      [START.left, START.gaps].map((name) => this.at(name)).find(existsSync) ?? this.at(START.open)
    );
  }

  private at(name: string): string {
    return join(this.folder, name);
  }
}
