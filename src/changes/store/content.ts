import type { Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CLOCK_LAG_MS, COARSEST_CLOCK_MS, statOf } from '../../base/file-stats';
import { realPath, shortHash } from '../../base/paths';

/** A content in the store. Null stands for no file. */
export type Version = { hash: string; mode: number } | null;

/** What was at a path: a version, or a sentence that says why we have no copy. */
export type Found = Version | string;

export function isVersion(found: Found): found is Version {
  return typeof found !== 'string';
}

/** A file at one moment. */
export interface FileState {
  found: Found;
  /** Differs after any write to the file, and is empty while there is none. */
  stamp: string;
  mtimeMs?: number;
}

export function fileStateOf(path: string, stats: Stats | undefined, found: Found): FileState {
  return { found, stamp: stampOf(path, stats), mtimeMs: stats?.mtimeMs };
}

export function stampOf(path: string, stats: Stats | undefined): string {
  return stats
    ? [shortHash(path), stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join('_')
    : '';
}

/** A stamp that a rename, or a change to a hard link, leaves as it is. */
export function stampAcrossRenames(stats: Stats | undefined): string {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.mode].join(' ') : '';
}

/** For how long after this file time a second write may leave the same stamp. Some disks keep only whole seconds. */
export function clockTickAt(fileTime: number): number {
  return fileTime % 1000 === 0 ? COARSEST_CLOCK_MS : CLOCK_LAG_MS;
}

/** Of a file or a link, and undefined for anything else. */
export function statOfFile(path: string): Stats | undefined {
  const stats = statOf(path);
  return stats?.isFile() || stats?.isSymbolicLink() ? stats : undefined;
}

/** Whether a folder above this real path has since become a link, so that it names another file. */
export function isBehindLink(path: string): boolean {
  return realPath(dirname(path)) !== dirname(path);
}

/** The real path, except that a file which is itself a link keeps its own name. */
export function ownPath(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/** What was not kept is the same as nothing else. */
export function isSame(a: Found, b: Found): boolean {
  if (!isVersion(a) || !isVersion(b)) return false;
  return a?.hash === b?.hash && a?.mode === b?.mode;
}
