import { createHash } from 'node:crypto';
import { readFileSync, type Stats } from 'node:fs';
import { identityOf } from '../../base/file-stats';
import { unlessThrown } from '../../base/unless-thrown';

const MAX_HASHED_BYTES = 4 * 1024 * 1024;

/** A file as it was at one moment. */
export interface Snapshot {
  identity: string;
  size: number;
  mtimeMs: number;
  ctimeMs: number;
  hash?: string;
}

/** Undefined unless it is a plain file. */
export function snapshotOf(
  path: string,
  stats: Stats | undefined,
  shouldHash = true,
): Snapshot | undefined {
  if (!stats?.isFile()) return undefined;
  const { size, mtimeMs, ctimeMs } = stats;
  const hash = shouldHash && size <= MAX_HASHED_BYTES ? hashOf(path) : undefined;
  return { identity: identityOf(stats), size, mtimeMs, ctimeMs, hash };
}

/** Size and time stand in for content that was not read. Two files that are absent are the same. */
export function isSameContent(one: Snapshot | undefined, other: Snapshot | undefined): boolean {
  if (!one || !other) return one === other;
  if (one.hash !== undefined && other.hash !== undefined) return one.hash === other.hash;
  return one.size === other.size && one.mtimeMs === other.mtimeMs;
}

function hashOf(path: string): string | undefined {
  return unlessThrown(() => createHash('sha256').update(readFileSync(path)).digest('base64'));
}
