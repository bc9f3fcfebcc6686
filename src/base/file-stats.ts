import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { dirname } from 'node:path';
import { nativePath } from './file-names';
import { unlessThrown } from './unless-thrown';

/** Some disks keep times in pairs of seconds, so a file can change again this long after and keep its times. */
export const COARSEST_CLOCK_MS = 2000;

/** A file's times come from a clock that may lag this much. */
export const CLOCK_LAG_MS = 12;

/** Of the link itself, if it is one. Undefined for whatever cannot be looked at. */
export function statOf(path: string): Stats | undefined {
  return unlessThrown(() => lstatSync(nativePath(path), { throwIfNoEntry: false }));
}

/** As `statOf`, through links. */
export function statOfTarget(path: string): Stats | undefined {
  return unlessThrown(() => statSync(path, { throwIfNoEntry: false }));
}

/** Empty for a folder that cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  return unlessThrown(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function namesIn(folder: string): string[] {
  // An error costs more than a look, and many of these folders seldom exist.
  return (existsSync(folder) ? unlessThrown(() => readdirSync(folder)) : undefined) ?? [];
}

/** Undefined for a file that cannot be read. */
export function textOfFile(path: string): string | undefined {
  return unlessThrown(() => readFileSync(path, 'utf8'));
}

/** Differs after any write to the file, and is empty while there is none. */
export function versionOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

/** Tells a file or a folder from another that took its place, even under the same inode number. */
export function identityOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${birthOf(stats) ?? ''}` : '';
}

/** Undefined where it is not known. */
export function birthOf({ birthtimeMs, ctimeMs }: Stats): number | undefined {
  // On a Linux without `statx`, Node gives the time of the last change instead, even for /proc.
  const isFalse =
    birthtimeMs === ctimeMs && process.platform === 'linux' && statOf('/proc')?.birthtimeMs !== 0;
  return birthtimeMs === 0 || isFalse ? undefined : birthtimeMs;
}

/** When the path last changed. For one that is gone, the latest time at which it can have gone. */
export function changedAt(path: string): number {
  return statOf(path)?.ctimeMs ?? (dirname(path) === path ? 0 : changedAt(dirname(path)));
}
