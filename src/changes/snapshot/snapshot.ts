import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/codes';
import { COARSEST_CLOCK_MS } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { isInside, relativePosix, shortHash } from '../../base/paths';
import { fileStateOf, isVersion, stampOf, statOfFile, type FileState } from '../store/content';
import { GB, KEPT } from '../store/limits';
import type { Store } from '../store/store';
import { blindSpots } from './blind-spots';
import { cacheFolderFor, readCache, writeCache, type Cached } from './cache';
import { copyIndex } from './index-copy';
import { innerCopies, isRemoved, movedHistory, type InnerRepository } from './inner-repositories';
import { LEAVE_OUT, Survey, type Repository, type SurveyPlan } from './survey';
import { listUncovered, type Uncovered } from './uncovered';

export const SNAPSHOT_MS = 60_000;

/** A folder before a run. A file that is in no list here, and in no index, did not exist. */
export interface Snapshot {
  root: string;
  repositories: Repository[];
  /**
   * One that `isYoung` had just been written, so a further write may leave it the same stamp. One that
   * `isHistory` lies in an inner repository's `.git`, and counts only if that is removed.
   */
  files: [path: string, state: FileState & { isYoung?: boolean; isHistory?: boolean }][];
  /** The repositories inside the folder that were copied with their history. */
  inner?: InnerRepository[];
  leftOut: string[];
  uncovered: Uncovered;
}

export interface SnapshotPlan {
  /** With its links resolved. */
  root: string;
  /** To be copied whatever git says of them. */
  files: string[];
  leftOut: string[];
  /** For what only this snapshot needs. */
  folder: string;
  signal: AbortSignal;
}

/** Keeps every file that git could not give back, or throws. */
export async function takeSnapshot(store: Store, plan: SnapshotPlan): Promise<Snapshot> {
  const { root, signal } = plan;
  const cache = cacheFolderFor(store, root);
  const repositoryAt: SurveyPlan['repositoryAt'] = (folder) => {
    const index = copyIndex(folder, join(plan.folder, `index-${shortHash(folder)}`));
    if (!index) return undefined;
    return { index, repository: blindSpots(index, cache).then((it) => ({ ...index, ...it })) };
  };
  const survey = new Survey({ repositoryAt, leftOut: plan.leftOut, mayWalkInstead: true, signal });
  const notInGit = await survey.run(root);
  const inner = await innerCopies(survey.repositories.filter(({ folder }) => folder !== root));
  const history = new Set(inner.history);
  const paths = [...new Set([...plan.files, ...notInGit, ...inner.files, ...history])];
  await requireRoom(root, paths, signal);

  const [cached, copied] = [readCache(cache), new Map() as Cached];
  const files: Snapshot['files'] = [];
  const pace = pacer(signal);
  try {
    for (const path of paths) {
      const stats = statOfFile(path);
      const stamp = stampOf(path, stats);
      const isYoung = (stats && Date.now() - stats.ctimeMs < COARSEST_CLOCK_MS) || undefined;
      const found = stats ? (cached.get(stamp) ?? (await store.keepFile(path, stats))) : null;
      if (found && isVersion(found) && !isYoung) copied.set(stamp, found);
      files.push([
        path,
        { ...fileStateOf(path, stats, found), isYoung, isHistory: history.has(path) || undefined },
      ]);
      await pace();
    }
  } finally {
    // After a timeout, the next snapshot goes on from here.
    writeCache(cache, files.length < paths.length ? new Map([...cached, ...copied]) : copied);
  }
  const leftOut = [...survey.leftOut];
  const uncovered = await listUncovered(leftOut.filter((folder) => !plan.leftOut.includes(folder)));
  return {
    root,
    repositories: survey.repositories,
    files,
    leftOut,
    uncovered,
    inner: inner.repositories,
  };
}

/** The files that may differ from the snapshot, and why there may be more. */
export async function touchedSince(
  snapshot: Snapshot,
): Promise<{ paths: string[]; leftOut: string[]; problem?: string }> {
  const { root, repositories, leftOut } = snapshot;
  const repositoryAt: SurveyPlan['repositoryAt'] = (folder) => {
    const index = repositories.find((each) => each.folder === folder);
    return index && { index, repository: Promise.resolve(index) };
  };
  // git reads a missing index as an empty one, and every file would then seem new.
  if (!repositories.every(({ indexFile }) => existsSync(indexFile)))
    return {
      paths: [],
      leftOut,
      problem: "Our copy of git's index was removed from the state folder.",
    };
  const survey = new Survey({ repositoryAt, leftOut, mayWalkInstead: false });
  let problem: string | undefined;
  const found = await survey.run(root).catch((error: unknown) => {
    problem = `The folder could not be searched for changes. ${messageOf(error)}`;
    return [];
  });
  const { inner = [] } = snapshot;
  const gone = repositories.find(
    ({ folder }) => ![...inner, ...survey.repositories].some((each) => each.folder === folder),
  );
  if (gone)
    problem ??= `The repository in ${gone.folder} was removed or moved. Only its uncommitted files were kept.`;
  const removed = inner.filter(isRemoved);
  const paths = new Set([...found, ...(await movedHistory(removed, [...survey.leftOut]))]);
  const pace = pacer();
  for (const [path, { stamp, isYoung, isHistory }] of snapshot.files) {
    if (isHistory && !removed.some(({ folder }) => isInside(join(folder, '.git'), path))) continue;
    if (isYoung || stampOf(path, statOfFile(path)) !== stamp) paths.add(path);
    else paths.delete(path);
    await pace();
  }
  return { paths: [...paths], leftOut: [...survey.leftOut], problem };
}

/** The cause and the remedy, for what `takeSnapshot` or the store has thrown. */
export function whyNotKept(error: unknown): string {
  if (error instanceof Error && error.name === 'TimeoutError')
    return `That took over ${SNAPSHOT_MS / 1000} s. Try again to go on from there, or open a smaller folder.`;
  return error instanceof Error && 'errno' in error
    ? `${error.message}. Free some space, or set XDG_STATE_HOME to a writable folder.`
    : messageOf(error);
}

/** Throws before anything is copied, and names where most of it lies. */
async function requireRoom(root: string, paths: string[], signal: AbortSignal): Promise<void> {
  const sizes = new Map<string, number>();
  const pace = pacer(signal);
  let total = 0;
  for (const path of paths) {
    const size = statOfFile(path)?.size ?? 0;
    const [top = ''] = size > 0 ? relativePosix(root, path).split('/') : [];
    sizes.set(top, (sizes.get(top) ?? 0) + size);
    total += size;
    await pace();
  }
  if (total <= KEPT.bytes) return;
  const [[largest] = ['']] = [...sizes].sort(([, a], [, b]) => b - a);
  throw new Error(
    `The folder holds over ${KEPT.bytes / GB} GB that git does not have, most of it in ${largest}. ${LEAVE_OUT}`,
  );
}
