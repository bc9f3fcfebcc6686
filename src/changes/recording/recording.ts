// A recording is a folder with all that is known of one attempt. It is on disk before the attempt
// begins, so that another process can conclude it if this one is killed.
import { randomUUID } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, statOf } from '../../base/file-stats';
import { hasEnded, processTag } from '../../base/process-tag';
import { unlessThrown } from '../../base/unless-thrown';
import type { Secrets } from '../../model/hooks/hook';
import { makeFolder, readJson, remove, writePrivate } from '../private-files';
import type { Snapshot } from '../snapshot/snapshot';
import type { Store } from '../store';

const START_FILE = 'start.json';

export interface Start {
  hookKey: string;
  secrets: Secrets;
  startedAt: number;
  /** Absent if the run writes only through our file tools, or if there is a `problem`. */
  snapshot?: Snapshot;
  /** Why no snapshot could be taken. */
  problem?: string;
}

export class Recording {
  readonly folder: string;
  readonly run: string;
  private readonly owner: string;

  private constructor(
    readonly store: Store,
    name: string,
  ) {
    const [run = '', , owner = ''] = name.split('_');
    this.folder = join(store.recordings, name);
    this.run = run;
    this.owner = owner;
  }

  static create(store: Store, run: string): Recording {
    const recording = new Recording(store, `${run}_${randomUUID()}_${ownTag()}`);
    makeFolder(recording.folder);
    return recording;
  }

  static allIn(store: Store): Recording[] {
    return namesIn(store.recordings).map((name) => new Recording(store, name));
  }

  get isOrphan(): boolean {
    return hasEnded(this.owner);
  }

  /** When its engine last gave a sign of life. */
  get lastSeenAt(): number {
    return statOf(join(this.folder, START_FILE))?.mtimeMs ?? 0;
  }

  begin(start: Start): void {
    writePrivate(join(this.folder, START_FILE), JSON.stringify(start));
  }

  /** Undefined until the attempt may begin. */
  readStart(): Start | undefined {
    return readJson(join(this.folder, START_FILE)) as Start | undefined;
  }

  showLife(at: number): void {
    utimesSync(join(this.folder, START_FILE), at / 1000, at / 1000);
  }

  discard(): void {
    // Without this file it is no longer concluded, however far the removal gets.
    remove(join(this.folder, START_FILE));
    remove(this.folder);
  }

  /** For one that cannot be concluded. */
  abandon(): void {
    // If this fails, it goes when it has expired.
    unlessThrown(() => this.discard());
  }
}

function ownTag(): string {
  return processTag(process.pid) ?? String(process.pid);
}
