import type { Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { statOf } from '../../base/file-stats';
import { realPath, shortHash } from '../../base/paths';

/** A content in the store. Null stands for no file. */
export type Version = { hash: string; mode: number } | null;

/** What was at a path, or why that was not kept. */
export type Found = Version | string;

/** A file at one moment. */
export interface Sighting {
  found: Found;
  /** Differs after any write to the file, and is empty while there is none. */
  stamp: string;
  mtimeMs?: number;
}

export function sightingOf(path: string, stats: Stats | undefined, found: Found): Sighting {
  return { found, stamp: stampOf(path, stats), mtimeMs: stats?.mtimeMs };
}

export function stampOf(path: string, stats: Stats | undefined): string {
  return stats
    ? [shortHash(path), stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join('_')
    : '';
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

/** The path under which we know a file that is itself not followed, if it is a link. */
export function ownPath(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/** Differs after a write. It leaves out the time that a rename, or a change to a hard link, sets. */
export function markOf(stats: Stats | undefined): string {
  return stats ? [stats.ino, stats.size, stats.mtimeMs, stats.mode].join(' ') : '';
}

/** What was not kept is the same as nothing else. */
export function isSame(a: Found, b: Found): boolean {
  if (typeof a === 'string' || typeof b === 'string') return false;
  return a?.hash === b?.hash && a?.mode === b?.mode;
}
