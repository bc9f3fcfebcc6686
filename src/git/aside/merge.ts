// Joins the versions that one file had while it was aside.
import { readFile, readlink } from 'node:fs/promises';
import { encodeNames as raw } from '../../base/file-names';
import { mergeLines } from '../../base/merge-lines';
import { statOf } from './moves';

/** Larger files are not read to be merged. */
export const MAX_BYTES = 256 * 1024 * 1024;

export interface Content {
  /** For a link, its target. */
  bytes: Buffer;
  mode: number;
  isLink: boolean;
}

/** Undefined if nothing is there, or nothing that can be merged. */
export async function contentOf(path: string): Promise<Content | undefined> {
  const stats = await statOf(path);
  const isLink = stats?.isSymbolicLink() ?? false;
  if (!stats || !(isLink || stats.isFile()) || stats.size > MAX_BYTES) return undefined;
  const bytes = await (isLink ? readlink(raw(path), 'buffer') : readFile(raw(path)));
  return { bytes, mode: stats.mode, isLink };
}

/** Both changes to `base`, unless they clash. */
export function mergeContents(
  base: Content | undefined,
  older: Content | undefined,
  newer: Content | undefined,
): Content | undefined {
  if (!base || !older || !newer || base.isLink || older.isLink || newer.isLink) return undefined;
  const merged = mergeLines(base.bytes, older.bytes, newer.bytes);
  const bytes =
    typeof merged === 'string' ? joinEnds(base.bytes, older.bytes, newer.bytes) : merged;
  return bytes && { ...older, bytes, mode: older.mode === base.mode ? newer.mode : older.mode };
}

/** Two writers that only added to the end, as to a log, do not clash. */
function joinEnds(base: Buffer, older: Buffer, newer: Buffer): Buffer | undefined {
  if (!startsWith(older, base) || !startsWith(newer, base)) return undefined;
  if (startsWith(newer, older)) return newer;
  if (startsWith(older, newer)) return older;
  const areWholeLines = [base, older].every((bytes) => (bytes.at(-1) ?? 10) === 10);
  return areWholeLines ? Buffer.concat([older, newer.subarray(base.length)]) : undefined;
}

export function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}
