import * as fs from 'node:fs';
import { hasErrno } from '../../base/codes';
import { HISTORY_VERSION } from '../../base/history-files';
import type { RunRecord } from '../../model/runs/record';

/** File times come from a coarser clock than ours, on some disks by seconds. */
const CLOCK_SLACK_MS = 5000;

/** Undefined if the file is gone. One that was last written before `since` is not read. */
export function readLines(path: string, since = 0): string[] | undefined {
  try {
    if (fs.statSync(path).mtimeMs < since - CLOCK_SLACK_MS) return [];
    return fs.readFileSync(path, 'utf8').split('\n').filter(Boolean);
  } catch (error) {
    if (hasErrno(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** Undefined for a line that is torn, or in a later format. */
export function parseLine(line: string): RunRecord | undefined {
  try {
    const { v, ...record } = JSON.parse(line) as RunRecord & { v: unknown };
    const texts: unknown[] = [record.id, record.hook, record.status, record.endedAt, record.output];
    const isWhole = texts.every((text) => typeof text === 'string') && Array.isArray(record.files);
    return v === HISTORY_VERSION && isWhole ? record : undefined;
  } catch {
    return undefined;
  }
}

/** The run's id, without the cost of parsing its line. Empty if there is none. */
export function idIn(line: string): string {
  return /"id":"([^"]*)"/.exec(line)?.[1] ?? '';
}
