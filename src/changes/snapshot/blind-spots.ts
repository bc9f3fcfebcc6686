import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shortHash } from '../../base/paths';
import { gitNames } from '../../git/git';
import { readJson, writePrivate } from '../store/private-files';
import {
  convertsLineEnds,
  listNames,
  MAX_LISTING,
  stagedNames,
  touchedNames,
  type IndexCopy,
} from './index-copy';
import { indexEntries, narrowedTo } from './index-entries';

/** The tracked names for which git cannot stand in for a copy. */
export interface BlindSpots {
  /** They are only staged, or git was told not to look at them, or would lose their mixed line ends. */
  files: string[];
  submodules: string[];
  converts: boolean;
}

/** What was found in one version of the index. */
interface Listed {
  version: string;
  unwatched: string[];
  submodules: string[];
  hasAttributes: boolean;
}

interface MixedFiles {
  version: string;
  checkedAt: number;
  names: string[];
}

/** `cache` is a folder that outlives the snapshot. */
export async function blindSpots(index: IndexCopy, cache: string): Promise<BlindSpots> {
  const { folder } = index;
  const remembered = async <T extends { version: string }>(
    name: string,
    find: (known?: T) => Promise<T>,
  ): Promise<T> => {
    const file = join(cache, `${shortHash(folder)}-${name}.json`);
    const known = readJson(file) as T | undefined;
    if (known?.version === index.version) return known;
    const found = await find(known);
    writePrivate(file, JSON.stringify(found));
    return found;
  };
  const [{ unwatched, submodules, hasAttributes }, autocrlf, staged] = await Promise.all([
    remembered('listed', () => list(index)),
    convertsLineEnds(folder),
    stagedNames(index),
  ]);
  const converts = autocrlf || hasAttributes || hasAttributesAbove(folder);
  const mixed = converts
    ? await remembered<MixedFiles>('mixed', (known) => mixedFiles(index, known))
    : undefined;
  return { files: [...staged, ...unwatched, ...(mixed?.names ?? [])], submodules, converts };
}

async function list({ folder, indexFile, version }: IndexCopy): Promise<Listed> {
  const options = { indexFile, maxBytes: MAX_LISTING };
  const listing = `\0${await gitNames(folder, ['ls-files', '--stage', '-v', '-z'], options)}`;
  const namesLike = (start: string): string[] =>
    Array.from(listing.matchAll(RegExp(`\0${start}[^\t]*\t([^\0]+)`, 'g')), (m) => m[1] ?? '');
  const hasAttributes = listing.includes('.gitattributes\0');
  return {
    version,
    unwatched: namesLike('[a-zS] '),
    submodules: namesLike('. 160000'),
    hasAttributes,
  };
}

function hasAttributesAbove(folder: string): boolean {
  if (['.gitattributes', '.git/info/attributes'].some((name) => existsSync(join(folder, name))))
    return true;
  const isTop = existsSync(join(folder, '.git')) || dirname(folder) === folder;
  return !isTop && hasAttributesAbove(dirname(folder));
}

/** Finding them means reading files, so each is read once, and again only after it has changed. */
async function mixedFiles(index: IndexCopy, known: MixedFiles | undefined): Promise<MixedFiles> {
  // The index gives times in whole seconds.
  const checkedAt = Date.now() - 2000;
  const [entries, touched] = await Promise.all([indexEntries(index), touchedNames(index)]);
  const fresh = [...entries].flatMap(([name, entry]) =>
    entry.changedAt >= (known?.checkedAt ?? 0) ? name : [],
  );
  // One that differs now may be staged later, and keep its time.
  const wanted = [...new Set([...fresh, ...touched])];
  const rows = wanted.length
    ? await listNames(index, ['ls-files', '--eol', '-z', ...narrowedTo(wanted)])
    : [];
  const found = rows.flatMap((row) => /^\S+ +w\/mixed[^\t]*\t([^]+)/.exec(row)?.[1] ?? []);
  const names = [...new Set([...(known?.names ?? []), ...found])].filter((name) =>
    entries.has(name),
  );
  return { version: index.version, checkedAt, names };
}
