// What is seen of a folder's files while any attempt is being recorded. Every engine of the folder
// appends to the same files, a line at a time, and a recording reads from its own start.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { namesIn, statOf } from '../../base/file-stats';
import { parseJson } from '../../base/json';
import type { FileState, Found } from './content';
import { makeFolder } from './private-files';

const PART = 'log-';
/** Each part covers this long, so that a short recording reads little. */
const PART_MS = 5000;
const MAX_UNWRITTEN = 100_000;

/** `us` is an undo, or unstaged work that goes aside or comes back. `merge` mends what a run overwrote. */
export type Writer = 'person' | 'git' | 'us' | 'merge' | Pick<Phase, 'run' | 'hook'>;

/** What a writer says of a file: that its write has `begun`, `changed` it or `failed`, or that the editor has `shown` it. */
export interface Report {
  writer: Writer;
  stage: 'begun' | 'changed' | 'failed' | 'shown';
  /** For a merge: the start of the span that made it, which knew of no earlier write. */
  knowsSince?: number;
  /** For a save: the editor said beforehand that it would make it. */
  wasAnnounced?: boolean;
}

/** A file's state as an entry of the timeline. Without a report, it was merely noticed. */
export interface Observation extends FileState, Partial<Report> {
  path: string;
  at: number;
  /** The time of its last change; for a file that is gone, the latest at which it can have gone. */
  changedAt: number;
  /** The file was still unchanged at this time, which lies after the previous observation. */
  unchangedAt?: number;
  /** It is missing, empty or open for writing, so this may be only the start of a version. */
  isPartial?: boolean;
}

/**
 * A run's state from `at` on. While `unannounced`, it may change files without saying which.
 * While `counted`, the system tells what its processes do.
 * While `quiet`, its processes are known to write nothing but output, and while `asleep` not to run at all.
 */
export interface Phase {
  /** The id of a run, or of an agent's turn. */
  run: string;
  /** Absent for a turn. */
  hook?: string;
  /** Those that its event names, when it becomes `unannounced`. */
  files?: string[];
  /** Set if it writes no others. */
  isOnlyInFiles?: boolean;
  state: 'unannounced' | 'counted' | 'quiet' | 'asleep';
  isOn: boolean;
  at: number;
}

/** A run's word that a version which it wrote has wiped someone's work, and that it sees to that itself. */
export interface Retraction {
  run: string;
  /** The file's path. */
  retracts: string;
  found: Found;
  /** The time of the first write to the file that the run knows of. */
  knowsSince: number;
  at: number;
}

export type Entry = Observation | Phase | Retraction;

export const isObservation = (entry: Entry): entry is Observation => 'path' in entry;
export const isPhase = (entry: Entry): entry is Phase => 'state' in entry;
export const isRetraction = (entry: Entry): entry is Retraction => 'retracts' in entry;

export function isReportedBy(run: string, { writer }: Observation): boolean {
  return typeof writer === 'object' && writer.run === run;
}

export class Timeline {
  /** What the disk had no room for. It is written with the next entry that fits. */
  private unwritten: Entry[] = [];

  constructor(readonly folder: string) {}

  get isAllOnDisk(): boolean {
    return this.unwritten.length === 0;
  }

  /** Never throws. */
  add(entries: Entry[]): void {
    this.unwritten = this.unwritten.concat(entries).slice(-MAX_UNWRITTEN);
    if (this.isAllOnDisk) return;
    const lines = this.unwritten.map((entry) => JSON.stringify(entry)).join('\n');
    const part = join(this.folder, PART + String(Math.floor(Date.now() / PART_MS)));
    try {
      makeFolder(this.folder);
      // With a line end before it too, a line that another writer left torn spoils no other.
      fs.appendFileSync(part, `\n${lines}\n`, { mode: 0o600 });
      this.unwritten = [];
    } catch {
      // This process still reads them.
    }
  }

  /** For when no recording is left to read it. */
  forget(): void {
    this.unwritten = [];
  }

  /** The result gives the observations from this time on, and the phases around them. It reads each line once. */
  reader(since: number): () => Entry[] {
    const entries: Entry[] = [];
    const sizes = new Map<string, number>();
    return () => {
      const parts = namesIn(this.folder).filter((name) => name.startsWith(PART));
      for (const part of parts.sort().map((name) => join(this.folder, name))) {
        const { size = 0, mtimeMs = 0 } = statOf(part) ?? {};
        const done = sizes.get(part) ?? 0;
        // Some disks keep times in pairs of seconds.
        if (size <= done || mtimeMs < since - 2000) continue;
        const bytes = fs.readFileSync(part);
        const end = bytes.lastIndexOf('\n') + 1;
        sizes.set(part, end);
        for (const line of bytes.toString('utf8', done, end).split('\n')) {
          const entry = line === '' ? undefined : (parseJson(line) as Entry | undefined);
          if (entry) entries.push(entry);
        }
      }
      return [...entries, ...this.unwritten].filter((entry) => isPhase(entry) || entry.at >= since);
    };
  }
}
