import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { COARSEST_CLOCK_MS, namesIn, statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { CHANGES_FOLDER } from '../../base/state-folder';
import { unlessThrown } from '../../base/unless-thrown';
import { cachedVersions } from '../snapshot/cache';
import { isVersion, type Found } from '../store/content';
import { RunFolder, versionsOf, type KeptRun } from '../store/kept-run';
import { DAY_MS, KEPT } from '../store/limits';
import { remove } from '../store/private-files';
import { Store } from '../store/store';
import { TurnLog } from '../store/turn-log';
import { Recording } from './recording';

/** A version that was used this recently may be about to be named. */
const IN_USE_MS = 10 * 60_000;

/** Drops what the timeline has from before the oldest recording, and so all of it when none is open. */
export function trimTimeline(store: Store): void {
  const now = Date.now() + 1;
  const starts = Recording.allIn(store).map(({ openedAt }) => openedAt - 2 * COARSEST_CLOCK_MS);
  const limit = Math.min(now, ...starts);
  for (const { path, usedAt } of entriesIn(store.timeline.folder))
    if (usedAt < limit) unlessThrown(() => remove(path));
  if (starts.length > 0) return;
  store.timeline.forget();
  store.unwritten.clear();
}

/** Drops the runs that are too old or no longer fit, and the versions that nothing names. Never throws. */
export async function prune(store: Store, atMostEveryMs: number): Promise<void> {
  const prunedAt = statOf(store.folder)?.mtimeMs ?? Infinity;
  if (Date.now() - prunedAt < atMostEveryMs) return;
  try {
    utimesSync(store.folder, new Date(), new Date());
    for (const { path, usedAt } of [store.recordings, store.snapshots].flatMap(entriesIn))
      if (isExpired(usedAt)) remove(path);
    trimTimeline(store);
    TurnLog.trim(store);
    await dropUnnamed(store, await pruneRuns(store));
  } catch {
    // What cannot be read may name any version, so none goes.
  }
}

/** For every workspace, since one that is never opened again would keep its copies for ever. */
export async function pruneAll(stateRoot: string): Promise<void> {
  const pace = pacer();
  for (const name of namesIn(stateRoot)) {
    const store = new Store(join(stateRoot, name, CHANGES_FOLDER));
    const hasExpired = entriesIn(store.runs).some(({ usedAt }) => isExpired(usedAt));
    await prune(store, hasExpired ? 0 : DAY_MS);
    await pace();
  }
}

/** Routine runs yield first, then turns, and of each kind the oldest. Returns the hashes that the others name. */
async function pruneRuns(store: Store): Promise<Set<string>> {
  const pace = pacer();
  const runs = [];
  for (const { name, path, usedAt } of entriesIn(store.runs)) {
    if (isExpired(usedAt)) remove(path);
    const kept = new RunFolder(store, name).read();
    if (kept) runs.push({ path, usedAt, kind: kindOf(kept), kept });
    await pace();
  }
  runs.sort((a, b) => a.kind - b.kind || b.usedAt - a.usedAt);
  const named = new Set<string>();
  const counts = [0, 0, 0];
  let bytes = 0;
  for (const { path, kind, kept } of runs) {
    const sizes = new Map<string, number>();
    for (const version of versionsOf(kept))
      if (!named.has(version.hash)) sizes.set(version.hash, store.sizeOf(version));
    const more = [...sizes.values()].reduce((sum, size) => sum + size, 0);
    const count = (counts[kind] = (counts[kind] ?? 0) + 1);
    const isNewestOfKind = count === 1;
    const fits = count <= KEPT.runs && bytes + more <= KEPT.bytes;
    if (!fits && !isNewestOfKind) {
      remove(path);
    } else {
      bytes += more;
      for (const hash of sizes.keys()) named.add(hash);
    }
    await pace();
  }
  return named;
}

/** A higher number yields its room sooner. */
function kindOf({ isRoutine, isTurn }: KeptRun): number {
  if (isRoutine) return 2;
  return isTurn ? 1 : 0;
}

async function dropUnnamed(store: Store, named: Set<string>): Promise<void> {
  const recordings = Recording.allIn(store);
  const starts = recordings.map((recording) => recording.readStart());
  // A snapshot that is being taken may use any version that the one before it left.
  if (starts.includes(undefined)) return;
  // Version 0.2 had its snapshots' copies there.
  if (starts.length === 0) remove(join(store.folder, 'copies'));
  const atStarts = starts.flatMap((start) => [
    ...(start?.snapshot?.files ?? []),
    ...(start?.files ?? []),
  ]);
  const others: Found[] = [...cachedVersions(store), ...atStarts.map(([, { found }]) => found)];
  for (const found of others) if (found && isVersion(found)) named.add(found.hash);
  const limit = Math.min(Date.now(), ...recordings.map(({ openedAt }) => openedAt)) - IN_USE_MS;
  const pace = pacer();
  for (const name of namesIn(store.versions).filter((each) => !named.has(each))) {
    const path = join(store.versions, name);
    if ((statOf(path)?.mtimeMs ?? limit) < limit) unlessThrown(() => remove(path));
    await pace();
  }
}

function entriesIn(parent: string): { name: string; path: string; usedAt: number }[] {
  return namesIn(parent).map((name) => {
    const path = join(parent, name);
    return { name, path, usedAt: statOf(path)?.mtimeMs ?? Infinity };
  });
}

function isExpired(usedAt: number): boolean {
  return Date.now() - usedAt > KEPT.days * DAY_MS;
}
