// What one snapshot has copied, so that the next reads only the files that have changed since.
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import { shortHash } from '../../base/paths';
import type { Version } from '../store/content';
import { makeFolder, readJson, writePrivate } from '../store/private-files';
import type { Store } from '../store/store';

const FILE = 'files.json';

/** By a file's stamp. */
export type Cached = Map<string, Version>;

export function cacheFolderFor(store: Store, root: string): string {
  const folder = join(store.snapshots, shortHash(root));
  makeFolder(folder);
  utimesSync(folder, new Date(), new Date());
  return folder;
}

export function readCache(folder: string): Cached {
  return new Map(readJson(join(folder, FILE)) as [string, Version][] | undefined);
}

export function writeCache(folder: string, cached: Cached): void {
  writePrivate(join(folder, FILE), JSON.stringify([...cached]));
}

export function cachedVersions({ snapshots }: Store): Version[] {
  return namesIn(snapshots).flatMap((name) => [...readCache(join(snapshots, name)).values()]);
}
