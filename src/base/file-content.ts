import { constants, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { nativePath } from './file-names';
import { mergeLines, type OnClash } from './merge-lines';

const { S_IFMT, S_IFLNK } = constants;

/** All that we keep of a file. The bytes of a symbolic link are its target. */
export interface Content {
  bytes: Buffer;
  /** With the bits that tell a file from a link. */
  mode: number;
}

export const LINK_CLASH = 'It has changed since, and is or was a link.';

export function isLink({ mode }: { mode: number }): boolean {
  return (mode & S_IFMT) === S_IFLNK;
}

export function isExecutable({ mode }: { mode: number }): boolean {
  return (mode & 0o100) !== 0;
}

export function readContent(path: string, { mode }: Stats): Content {
  const file = nativePath(path);
  return { mode, bytes: isLink({ mode }) ? readlinkSync(file, 'buffer') : readFileSync(file) };
}

/** Makes the change from `base` to `goal` in what the file holds `now`, or says why that cannot be done. */
export function mergeContents(
  base: Content,
  goal: Content,
  now: Content,
  onClash?: OnClash,
): Content | string {
  if ([base, goal, now].some(isLink)) return LINK_CLASH;
  const bytes = mergeLines(base.bytes, goal.bytes, now.bytes, onClash);
  return typeof bytes === 'string' ? bytes : { bytes, mode: mergeModes(base, goal, now) };
}

/** If both sides have changed the mode, the one that the file has `now` stays. */
export function mergeModes(...[base, goal, now]: Three<{ mode: number }>): number {
  return now.mode === base.mode ? goal.mode : now.mode;
}

type Three<Side> = [base: Side, goal: Side, now: Side];
