import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../base/codes';
import { namesIn } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { shortHash } from '../../base/paths';
import { statOfFile } from '../content';
import { KEPT, MB } from '../limits';
import { makeFolder } from '../private-files';
import { blindSpots } from './blind-spots';
import { copyIndex } from './index-copy';
import { copyFile, stampOf, TOO_LARGE, type Sighting } from './sighting';
import { Survey, type Repository, type SurveyPlan } from './survey';

/** On some disks, a file that changed this recently can change again and keep its times. */
const COARSEST_CLOCK_MS = 2000;
const NO_ROOM = `The folder holds more than ${KEPT.copiedBytes / MB} MB that git does not have, so it was not copied.`;

/** A folder before a run. A file that is in no list here, and in no index, did not exist. */
export interface Snapshot {
  root: string;
  repositories: Repository[];
  files: [path: string, sighting: Sighting][];
  leftOut: string[];
  /** The folder of the copies that later snapshots may use too. */
  cache: string;
}

export interface SnapshotPlan {
  /** With its links resolved. */
  root: string;
  /** To be copied whatever git says of them. */
  files: string[];
  leftOut: string[];
  /** For what only this snapshot needs, and for what it shares with others. */
  folders: { own: string; shared: string };
  signal: AbortSignal;
}

export async function takeSnapshot(plan: SnapshotPlan): Promise<Snapshot> {
  const { root, folders, signal } = plan;
  const cache = join(folders.shared, shortHash(root));
  makeFolder(cache);
  utimesSync(cache, new Date(), new Date());
  const repositoryAt: SurveyPlan['repositoryAt'] = (folder) => {
    const index = copyIndex(folder, join(folders.own, `index-${shortHash(folder)}`));
    return index && { index, whole: blindSpots(index, cache).then((s) => ({ ...index, ...s })) };
  };
  const survey = new Survey({ repositoryAt, leftOut: plan.leftOut, mayWalkInstead: true, signal });
  const paths = new Set([...plan.files, ...(await survey.run(root))]);

  const cached = new Set(namesIn(cache));
  let room = KEPT.copiedBytes;
  const sight = (path: string): Sighting => {
    const stats = statOfFile(path);
    if (!stats) return null;
    const seen = { stamp: stampOf(path, stats), mode: stats.mode };
    if (stats.size > KEPT.fileBytes) return { ...seen, notKept: TOO_LARGE };
    if (stats.size > room) return { ...seen, notKept: NO_ROOM };
    room -= stats.size;
    if (cached.has(seen.stamp)) return { ...seen, copy: join(cache, seen.stamp) };
    if (Date.now() - stats.ctimeMs > COARSEST_CLOCK_MS)
      return copyFile(path, stats, cache, seen.stamp);
    return copyFile(path, stats, folders.own);
  };
  const files: Snapshot['files'] = [];
  const pace = pacer(signal);
  for (const path of paths) {
    files.push([path, sight(path)]);
    await pace();
  }
  return { root, repositories: survey.repositories, files, leftOut: [...survey.leftOut], cache };
}

/** The files that may differ from the snapshot, and why there may be more. */
export async function touchedSince(
  snapshot: Snapshot,
): Promise<{ paths: string[]; problem?: string }> {
  const { root, repositories, leftOut, cache } = snapshot;
  const repositoryAt: SurveyPlan['repositoryAt'] = (folder) => {
    const index = repositories.find((each) => each.folder === folder);
    return index && { index, whole: Promise.resolve(index) };
  };
  const survey = new Survey({ repositoryAt, leftOut, mayWalkInstead: false });
  let problem: string | undefined;
  const found = await survey.run(root).catch((error: unknown) => {
    problem = `The folder could not be searched for changes. ${messageOf(error)}`;
    return [];
  });
  const gone = repositories.find(
    ({ folder }) => !survey.repositories.some((each) => each.folder === folder),
  );
  if (gone)
    problem ??= `The repository in ${gone.folder} was removed or moved. Only its uncommitted files were kept.`;
  const paths = new Set(found);
  const pace = pacer();
  for (const [path, sighting] of snapshot.files) {
    const isTooYoung = sighting && 'copy' in sighting && !sighting.copy.startsWith(cache);
    if (isTooYoung || stampOf(path, statOfFile(path)) !== (sighting?.stamp ?? '')) paths.add(path);
    else paths.delete(path);
    await pace();
  }
  return { paths: [...paths], problem };
}
