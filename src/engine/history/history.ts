import * as fs from 'node:fs';
import { historyLine, SEGMENT_BYTES, segmentPath, segmentsAmong } from '../../base/history-files';
import type { RunRecord } from '../../model/runs/record';
import { idIn, parseLine, readLines } from './lines';
import { retire } from './retire';

const WHOLE_SEGMENTS = 4;
const LINE_FEED = 0x0a;

/**
 * One workspace's finished runs, a JSON line each, in numbered files of which the oldest is retired.
 * No file is ever changed but by appending, so several hosts can share them without a lock.
 * The I/O is synchronous because a module can starve the process's thread pool.
 */
export class History {
  private path: string | undefined;
  private ownEnd = 0;

  constructor(private readonly folder: string) {}

  append(records: RunRecord[]): void {
    const lines = records.map(historyLine);
    const { file, size } = this.openLastSegment();
    try {
      // Only what another writer left can be torn.
      const text = (size !== this.ownEnd && endsTorn(file, size) ? '\n' : '') + lines.join('');
      fs.appendFileSync(file, text);
      this.ownEnd = size + Buffer.byteLength(text);
    } finally {
      fs.closeSync(file);
    }
  }

  /**
   * Oldest first. Lines that are torn, or in a later format, are counted and passed over.
   * `since` spares reading the files that hold only earlier records, and `ids` parsing other runs.
   */
  read(since = 0, ids?: Pick<Set<string>, 'has'>): { records: RunRecord[]; unreadable: number } {
    const lines = this.segments()
      .flatMap((segment) => this.linesOf(segment, since))
      .filter((line) => ids?.has(idIn(line)) ?? true);
    const records = lines.flatMap((line) => parseLine(line) ?? []);
    return { records, unreadable: lines.length - records.length };
  }

  /** Newest first. It reads no further than it is asked to, and passes over lines without `text`. */
  *latest(text = '', since = 0): Generator<RunRecord, undefined> {
    for (const segment of this.segments().reverse()) {
      for (const line of this.linesOf(segment, since).reverse()) {
        const record = line.includes(text) ? parseLine(line) : undefined;
        if (record) yield record;
      }
    }
  }

  /**
   * The lines of each file that still holds every run, oldest first. `isThinned` is set if runs that
   * ended at `since` or later may have been retired.
   */
  whole(since = 0): { files: Iterable<string[]>; isThinned: boolean } {
    const { folder } = this;
    const segments = segmentsAmong(this.names(), 'history');
    const [first = 1] = segments;
    const linesOf = (segment: number): string[] =>
      readLines(segmentPath(folder, 'history', segment), since) ?? [];
    const oldest = linesOf(first);
    const start = oldest.slice(0, 100).map(parseLine).find(Boolean)?.endedAt;
    function* files(): Generator<string[]> {
      yield oldest;
      for (const segment of segments.slice(1)) yield linesOf(segment);
    }
    return { files: files(), isThinned: first > 1 && Date.parse(start ?? '') > since };
  }

  /** What is kept of a file is in place before that goes, so a reader always finds one of them. */
  private linesOf(segment: number, since: number): string[] {
    return (
      readLines(segmentPath(this.folder, 'history', segment), since) ??
      readLines(segmentPath(this.folder, 'kept', segment), since) ??
      []
    );
  }

  private openLastSegment(): { file: number; size: number } {
    const { folder } = this;
    const sizeOf = (path: string): number =>
      fs.statSync(path, { throwIfNoEntry: false })?.size ?? Infinity;
    let size = this.path === undefined ? Infinity : sizeOf(this.path);
    if (this.path === undefined || size >= SEGMENT_BYTES) {
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
      const last = this.segments().at(-1) ?? 0;
      size = sizeOf(segmentPath(folder, 'history', last));
      const segment = size < SEGMENT_BYTES ? last : last + 1;
      if (segment !== last) size = 0;
      this.path = segmentPath(folder, 'history', segment);
      for (const old of segmentsAmong(fs.readdirSync(folder), 'history'))
        if (old <= segment - WHOLE_SEGMENTS) retire(folder, old);
    }
    return { file: fs.openSync(this.path, 'a+', 0o600), size };
  }

  private names(): string[] {
    return fs.existsSync(this.folder) ? fs.readdirSync(this.folder) : [];
  }

  private segments(): number[] {
    const names = this.names();
    const numbers = [...segmentsAmong(names, 'kept'), ...segmentsAmong(names, 'history')];
    return [...new Set(numbers)].sort((a, b) => a - b);
  }
}

function endsTorn(file: number, size: number): boolean {
  const last = Buffer.of(LINE_FEED);
  if (size > 0) fs.readSync(file, last, 0, 1, size - 1);
  return last[0] !== LINE_FEED;
}
