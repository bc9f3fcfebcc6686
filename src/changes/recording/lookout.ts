import { touchedSince } from '../snapshot/snapshot';
import { stampOf, statOfFile } from '../store/content';
import { MB } from '../store/limits';
import type { Start } from './start';

/** How many of the snapshot's files are followed at once. The event's come first, then those with uncommitted text. */
const FROM_THE_START = 100;
const MAX_FILES = 300;
/** A log that grows all the time must not fill the disk with copies. */
const MAX_OBSERVATIONS = 200;
const MAX_BYTES_PER_FILE = 8 * MB;
/** The whole folder is searched this often at most, and for at most this share of the time. */
const SEARCH = { everyMs: 250, share: 0.1 };

interface Followed {
  /** Its stamp when it was last copied. */
  copiedStamp?: string;
  /** The last time at which it was known to equal its copy. */
  unchangedAt: number;
  /** How much more its copies may take. */
  bytesLeft: number;
}

/** Looks at files as they change during a run, so that two writers' changes to one can be told apart. */
export class Lookout {
  private readonly files = new Map<string, Followed>();
  private searchedAt = Date.now();
  private nextSearch = Date.now() + SEARCH.everyMs;

  constructor(
    private readonly start: Start,
    /** The file was still as before at `unchangedAt`. */
    private readonly changed: (path: string, unchangedAt: number) => void,
    /** Gives the files that may have changed, if it knows a quicker way than git. */
    private readonly touched?: () => string[] | undefined,
  ) {
    const { files, snapshot } = start;
    const copied = snapshot?.files.slice(0, FROM_THE_START).filter(([, it]) => !it.isHistory);
    const likely = copied ? [...files.slice(-FROM_THE_START), ...copied] : files;
    for (const [path, { stamp }] of likely.slice(0, FROM_THE_START))
      if (!this.files.has(path)) this.follow(path, stamp);
  }

  beat(): void {
    for (const [path, file] of this.files) {
      const at = Date.now();
      const stats = statOfFile(path);
      const stamp = stampOf(path, stats);
      if (stamp === file.copiedStamp) file.unchangedAt = at;
      if (stamp === file.copiedStamp || file.bytesLeft <= 0) continue;
      file.copiedStamp = stamp;
      file.bytesLeft -= Math.max(stats?.size ?? 0, MAX_BYTES_PER_FILE / MAX_OBSERVATIONS);
      this.changed(path, file.unchangedAt);
    }
    if (Date.now() >= this.nextSearch && this.files.size < MAX_FILES) void this.search();
  }

  private async search(): Promise<void> {
    const start = Date.now();
    this.nextSearch = Infinity;
    if (!this.start.snapshot) return;
    const paths = this.touched?.() ?? (await touchedSince(this.start.snapshot)).paths;
    for (const path of paths)
      if (!this.files.has(path) && this.files.size < MAX_FILES) this.follow(path);
    this.searchedAt = start;
    this.nextSearch = start + Math.max(SEARCH.everyMs, (Date.now() - start) / SEARCH.share);
  }

  private follow(path: string, copiedStamp?: string): void {
    this.files.set(path, {
      copiedStamp,
      unchangedAt: this.searchedAt,
      bytesLeft: MAX_BYTES_PER_FILE,
    });
  }
}
