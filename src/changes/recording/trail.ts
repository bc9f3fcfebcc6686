// What was seen while an attempt ran. Any engine of the folder may add to it, a line at a time.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJson } from '../../base/json';
import { changedAt } from '../../base/file-stats';
import { isBehindLink, statOfFile } from '../content';
import { copyFile, type Sighting } from '../snapshot/sighting';

const TRAIL_FILE = 'trail.jsonl';

/**
 * Why a file was looked at: the run says that it has `begun` an edit, or that the edit `changed` the
 * file or `failed`; someone else is known to have `written` it; or it was merely `noticed`.
 */
export type Occasion = 'begun' | 'changed' | 'failed' | 'written' | 'noticed';

/** A file's state at one moment. */
export interface Observation {
  path: string;
  occasion: Occasion;
  /** For `written`: who did, as the subject of a sentence. */
  writer?: string;
  at: number;
  sighting: Sighting;
  /** The time of its last change; for a file that is gone, the latest at which it can have gone. */
  changedAt: number;
  /** The file was still unchanged at this time, which lies after the previous observation. */
  unchangedAt?: number;
  /** When its bytes were last written, if it has any. */
  writtenAt?: number;
}

/**
 * A run's state from `at` on. While `unannounced`, it may change files without saying which.
 * While `quiet`, its processes are known to write nothing but output, and while `asleep` not to run at all.
 */
export interface Phase {
  run: string;
  hook: string;
  state: 'unannounced' | 'quiet' | 'asleep';
  /** On a run's first phase: the files of its event. */
  files?: string[];
  isOn: boolean;
  at: number;
}

export type TrailEntry = Observation | Phase;

/** The copy goes into the recording's folder. */
export function observe(
  folder: string,
  path: string,
  occasion: Occasion,
  writer?: string,
): Observation {
  const stats = isBehindLink(path) ? undefined : statOfFile(path);
  return {
    path,
    occasion,
    writer,
    at: Date.now(),
    sighting: stats ? copyFile(path, stats, folder) : null,
    changedAt: stats?.ctimeMs ?? changedAt(path),
    writtenAt: stats?.isFile() && stats.size > 0 ? stats.mtimeMs : undefined,
  };
}

/** A file that has not changed since `start` may have come with a folder above it. */
export function datedByFolder(observation: Observation, start: number): Observation {
  let { path, changedAt: at } = observation;
  while (at < start && dirname(path) !== path) at = changedAt((path = dirname(path)));
  return at < start ? observation : { ...observation, changedAt: at };
}

export function addToTrail(folder: string, ...entries: TrailEntry[]): void {
  const lines = entries.map((entry) => JSON.stringify(entry)).join('\n');
  // With a line end before it too, a line that another writer left torn spoils no other.
  fs.appendFileSync(join(folder, TRAIL_FILE), `\n${lines}\n`, { mode: 0o600 });
}

export function readTrail(folder: string): { observations: Observation[]; phases: Phase[] } {
  const path = join(folder, TRAIL_FILE);
  const lines = fs.existsSync(path)
    ? fs.readFileSync(path, 'utf8').split('\n').filter(Boolean)
    : [];
  const entries = lines.flatMap((line) => (parseJson(line) as TrailEntry | undefined) ?? []);
  return {
    observations: entries.filter((entry) => 'path' in entry),
    phases: entries.filter((entry) => 'state' in entry),
  };
}
