// A snapshot takes too long to be made before each of an agent's calls. So one is made now and then, and
// is kept up with a copy of each file that has changed since.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import type { Notifications } from '../../base/notifications';
import { oneAtATime } from '../../base/one-at-a-time';
import { pacer } from '../../base/pace';
import { isInside } from '../../base/paths';
import { hasEnded, ownTag } from '../../base/process-tag';
import { Recording } from '../../changes/recording/recording';
import { isOutdated } from '../../changes/snapshot/inner-repositories';
import {
  SNAPSHOT_MS,
  takeSnapshot,
  touchedSince,
  type Snapshot,
} from '../../changes/snapshot/snapshot';
import { goneFrom } from '../../changes/snapshot/uncovered';
import { clockTickAt, stampOf } from '../../changes/store/content';
import { GB, KEPT, MB } from '../../changes/store/limits';
import { observationOf, statAt } from '../../changes/store/observe';
import { makeFolder, remove, writePrivate } from '../../changes/store/private-files';
import type { Store } from '../../changes/store/store';
import type { Observation } from '../../changes/store/timeline';
import { TouchWatch } from './touch-watch';

const PREFIX = 'baseline_';
/** Until a run names them, versions are safe from pruning for ten minutes. */
const MAX_AGE_MS = 8 * 60_000;
const MAX_CHANGES = 2000;
/** A large file that others keep changing, such as a log, is no longer copied once its copies reach both limits. */
const RESTLESS = { copies: 3, bytes: 256 * MB };
export const KEEPS_CHANGING = 'It is large and keeps changing, so it was not copied once more.';
const TOO_MUCH = `More was written than the ${KEPT.bytes / GB} GB that are kept.`;

/** The folder at one moment: as in the snapshot, but for the `changes`. */
export interface FolderState {
  snapshot: Snapshot;
  /** Where another process finds the snapshot. */
  snapshotFile: string;
  changes: Map<string, Observation>;
}

interface Current extends FolderState {
  takenAt: number;
  copied: Map<string, { copies: number; bytes: number }>;
}

/** Holds a copy of all that git could not give back in one folder. */
export class Baseline {
  private readonly watch: TouchWatch;
  private current: Current | undefined;
  private readonly queue = oneAtATime();

  /** `root` and `leftOut` are real paths. */
  constructor(
    private readonly store: Store,
    private readonly root: string,
    private readonly leftOut: string[],
    notifications: Notifications,
  ) {
    this.watch = new TouchWatch(root, notifications);
  }

  /** Keeps all that is there now, or throws. It takes a new snapshot if this one would be too old within `aheadMs`. */
  keepAll(aheadMs = 0): Promise<FolderState> {
    return this.queued(async () => {
      const { current } = this;
      const isFresh =
        current &&
        Date.now() + aheadMs - current.takenAt < MAX_AGE_MS &&
        current.changes.size < MAX_CHANGES &&
        !current.snapshot.inner?.some(isOutdated);
      const touched = isFresh ? await this.watch.take() : undefined;
      // A new snapshot takes little longer than a search, and copies nothing that a checkout has brought.
      const state =
        current && touched
          ? await this.copyChanged(current, touched, { isByOthers: true })
          : await this.renew();
      return { ...state, changes: new Map(state.changes) };
    });
  }

  /** Keeps all that has changed since an earlier state. Undefined if that is no longer followed. */
  goOnFrom(earlier: FolderState): Promise<FolderState | undefined> {
    return this.queued(async () => {
      const { current } = this;
      if (current?.snapshot !== earlier.snapshot) return undefined;
      const touched = (await this.watch.take()) ?? (await this.search(current));
      await this.copyChanged(current, touched, { isByOthers: false });
      return { ...current, changes: new Map(current.changes) };
    });
  }

  /** The files that may differ from an earlier state, if that is known at once. */
  touchedSince(earlier: FolderState): string[] | undefined {
    const { current, watch } = this;
    const touched = current?.snapshot === earlier.snapshot ? watch.peek() : undefined;
    return current && touched?.concat(changedBetween(earlier, current).map(({ path }) => path));
  }

  /** For when git may no longer hold what the snapshot leaves to it. */
  expire(): void {
    if (this.current) this.current.takenAt = 0;
  }

  dispose(): void {
    this.watch.dispose();
    this.current = undefined;
    this.sweep();
  }

  private async renew(): Promise<Current> {
    this.current = undefined;
    this.sweep();
    const { store, root, leftOut } = this;
    const folder = join(store.snapshots, `${PREFIX}${ownTag()}_${randomUUID()}`);
    const [takenAt, signal] = [Date.now(), AbortSignal.timeout(SNAPSHOT_MS)];
    makeFolder(folder);
    const snapshot = await this.watch.around(() =>
      takeSnapshot(store, { root, files: [], leftOut, folder, signal }),
    );
    const snapshotFile = join(folder, 'snapshot.json');
    writePrivate(snapshotFile, JSON.stringify(snapshot));
    this.current = { snapshot, snapshotFile, takenAt, changes: new Map(), copied: new Map() };
    return this.current;
  }

  private async search({ snapshot, changes, takenAt }: Current): Promise<string[]> {
    const { paths, problem } = await this.watch.around(async () => {
      const found = await touchedSince(snapshot);
      // A folder that has since come to look like build output is still followed if it had files.
      const hasCopies = (folder: string): boolean =>
        !snapshot.leftOut.includes(folder) &&
        snapshot.files.some(([path]) => isInside(folder, path));
      return { ...found, leftOut: found.leftOut.filter((folder) => !hasCopies(folder)) };
    });
    if (problem !== undefined) throw new Error(problem);
    // Otherwise each later call would seem to have removed the same build output.
    if ((await goneFrom(snapshot.uncovered, takenAt)).length > 0) this.expire();
    return [...new Set([...paths, ...changes.keys()])];
  }

  private async copyChanged(
    current: Current,
    paths: string[],
    { isByOthers }: { isByOthers: boolean },
  ): Promise<Current> {
    const { changes, copied } = current;
    const pace = pacer();
    let room: number = KEPT.bytes;
    for (const path of paths) {
      const [stats, known] = [statAt(path), changes.get(path)];
      if (known?.stamp === stampOf(path, stats) && !mayHideChange(known)) continue;
      const { copies = 0, bytes = 0 } = copied.get(path) ?? {};
      const size = stats?.size ?? 0;
      const isMuch = size > MB && copies >= RESTLESS.copies && bytes >= RESTLESS.bytes;
      // What a call overwrites can be given back only if its result is kept too.
      const isRestless = isMuch && (isByOthers || known?.found === KEEPS_CHANGING);
      if (!isRestless) room -= size;
      const refusal = isRestless ? KEEPS_CHANGING : room < 0 ? TOO_MUCH : undefined;
      const found = stats ? (refusal ?? (await this.store.keepFile(path, stats))) : null;
      changes.set(path, observationOf(path, stats, found));
      copied.set(path, { copies: copies + 1, bytes: bytes + size });
      await pace();
    }
    return current;
  }

  /** Removes the snapshots that no engine follows and no recording needs. */
  private sweep(): void {
    const needed = Recording.allIn(this.store).map((recording) => recording.snapshotFile ?? '');
    for (const name of namesIn(this.store.snapshots).filter((each) => each.startsWith(PREFIX))) {
      const [, owner = ''] = name.split('_');
      const isLeft = Number.parseInt(owner) === process.pid || hasEnded(owner);
      if (isLeft && !needed.some((file) => file.includes(name)))
        remove(join(this.store.snapshots, name));
    }
  }

  /** After a failure, what was touched may not have been kept. */
  private queued<T>(work: () => Promise<T>): Promise<T> {
    return this.queue(() =>
      work().catch((error: unknown) => {
        this.current = undefined;
        throw error;
      }),
    );
  }
}

/** For two states with one snapshot. */
export function changedBetween(earlier: FolderState, later: FolderState): Observation[] {
  return [...later.changes.values()].filter((seen) => earlier.changes.get(seen.path) !== seen);
}

/** A second write within a tick of the disk's clock leaves the same times. */
function mayHideChange({ found, at, changedAt }: Observation): boolean {
  return found !== null && at - changedAt < clockTickAt(changedAt);
}
