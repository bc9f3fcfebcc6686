import { join } from 'node:path';
import { messageOf } from '../../base/codes';
import { innermostFolder, isInside, relativePosix } from '../../base/paths';
import type { FileState } from '../store/content';
import { ignoresCase } from '../store/spelling';
import type { Store } from '../store/store';
import { indexEntries } from './index-entries';
import type { Snapshot } from './snapshot';
import { trackedVersions } from './tracked-content';

/** A file before the run. `isFromGit` says that only the execute bit of its mode is known. */
export type Earlier = FileState & { isFromGit?: boolean };

export function covers({ root, leftOut }: Snapshot, path: string): boolean {
  return isInside(root, path) && !innermostFolder(leftOut, path);
}

/** What the snapshot has for each of these paths that it covers. */
export async function earlierVersions(
  store: Store,
  snapshot: Snapshot,
  paths: string[],
): Promise<Map<string, Earlier>> {
  const copied = new Map(snapshot.files);
  const earlier = new Map<string, Earlier>();
  for (const path of paths) {
    const state = copied.get(path) ?? (covers(snapshot, path) && { found: null, stamp: '' });
    if (state) earlier.set(path, state);
  }
  const folders = snapshot.repositories.map(({ folder }) => folder);
  for (const repository of snapshot.repositories) {
    const { folder } = repository;
    const names = paths
      .filter((path) => !copied.has(path) && innermostFolder(folders, path) === folder)
      .map((path) => relativePosix(folder, path));
    if (names.length === 0) continue;
    const tracked = await trackedVersions(store, repository, names).catch((error: unknown) =>
      names.map((name) => [name, { found: messageOf(error) }] as const),
    );
    for (const [name, version] of tracked)
      earlier.set(join(folder, name), { ...version, stamp: 'tracked', isFromGit: true });
  }
  return earlier;
}

/** Where the disk ignores letter case: the earlier paths that differ only in that from a new one. */
export async function earlierSpellings(snapshot: Snapshot, paths: string[]): Promise<string[]> {
  const { root, files, repositories } = snapshot;
  const copied = new Map(files);
  const fresh = paths.filter(
    (path) => !copied.has(path) && ignoresCase(root, relativePosix(root, path)),
  );
  if (fresh.length === 0) return [];
  const wanted = new Set(fresh.map((path) => path.toLowerCase()));
  const known = [...copied.keys()];
  for (const repository of repositories)
    for (const [name] of await indexEntries(repository).catch(() => []))
      known.push(join(repository.folder, name));
  return known.filter((path) => wanted.has(path.toLowerCase()));
}
