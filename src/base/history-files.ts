// The names in a workspace's history folder, for the engine and for those that append in its absence.
import { join } from 'node:path';

export const HISTORY_VERSION = 1;
export const SEGMENT_BYTES = 8 * 1024 * 1024;

/** `history` files hold every run. A `kept` one holds what outlives the `history` file of its number. */
type SegmentKind = 'history' | 'kept';

export function segmentPath(folder: string, kind: SegmentKind, segment: number): string {
  return join(folder, `${kind}-${segment}.jsonl`);
}

/** Oldest first. */
export function segmentsAmong(names: string[], kind: SegmentKind): number[] {
  const pattern = new RegExp(String.raw`^${kind}-(\d+)\.jsonl$`);
  const numbers = names.map((name) => Number(pattern.exec(name)?.[1]));
  return numbers.filter((number) => number > 0).sort((a, b) => a - b);
}

export function historyLine(record: object): string {
  return `${JSON.stringify({ v: HISTORY_VERSION, ...record })}\n`;
}
