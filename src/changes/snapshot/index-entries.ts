import { accessSync } from 'node:fs';
import { gitNames } from '../../git/git';
import { MAX_LISTING, type IndexCopy } from './index-copy';

/** More names than fit on a command line are found in the whole listing. */
const MAX_NAMES = 100;
const ENTRY =
  /^(\d+) (\w+) \d\t([^\0]+)\0 {2}ctime: (\d+):.*\n {2}mtime: (\d+):(\d+)[^]*?size: (\d+)\t.*\n/gm;

export interface IndexEntry {
  mode: number;
  object: string;
  /** Of the file on disk as git last saw it, which need not be that of the object. */
  size: number;
  changedAt: number;
  mtimeMs: number;
}

/** Arguments that narrow a listing to these names, if they can be given as arguments. */
export function narrowedTo(names: string[]): string[] {
  const fits = names.length <= MAX_NAMES && names.every((name) => name.isWellFormed());
  return fits ? ['--', ...names.map((name) => `:(literal)${name}`)] : [];
}

/** By name. It holds those of `names` that are tracked, and may hold more. */
export async function indexEntries(
  { folder, indexFile }: IndexCopy,
  names: string[] = [],
): Promise<Map<string, IndexEntry>> {
  // git would read a missing one as empty.
  accessSync(indexFile);
  const args = ['ls-files', '--stage', '--debug', '-z', ...narrowedTo(names)];
  const text = await gitNames(folder, args, { indexFile, maxBytes: MAX_LISTING });
  const entries = new Map<string, IndexEntry>();
  for (const [, mode = '', object = '', name = '', ...numbers] of text.matchAll(ENTRY)) {
    const [changed = 0, written = 0, nanoseconds = 0, size = 0] = numbers.map(Number);
    const times = { changedAt: changed * 1000, mtimeMs: written * 1000 + nanoseconds / 1e6 };
    entries.set(name, { mode: Number.parseInt(mode, 8), object, size, ...times });
  }
  return entries;
}
