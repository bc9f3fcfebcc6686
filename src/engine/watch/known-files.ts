import { dirname } from 'node:path';
import { statOf } from '../../base/file-stats';
import { serialTask } from '../../base/serial-task';
import { snapshotOf, type Snapshot } from './snapshot';

/** A file that has not been read yet is known only by the time at which it was there. */
type Known = Snapshot | { foundAt: number };

/** How long reading may hold up the engine at a stretch. */
const SLICE_MS = 5;
/** Past this, the files that were merely found are known by their size and time. */
const MAX_READ_BYTES = 512 * 1024 * 1024;

interface KnownFilesPorts {
  /** Resolves once the changes made before the call have been heard of. */
  delivered(): Promise<void>;
  isTouched(path: string): boolean;
}

/** What each watched file held when it was last seen, so that `touch` and `chmod` are no change. */
export class KnownFiles {
  private readonly folders = new Map<string, Map<string, Known>>();
  private unread: string[] = [];
  private bytesRead = 0;

  constructor(private readonly ports: KnownFilesPorts) {}

  /** Reads the files that were adopted, a few at a time. */
  readonly read = serialTask(async () => {
    while (this.unread.length > 0) await this.readSome();
  });

  get(path: string): Known | undefined {
    return this.folders.get(dirname(path))?.get(path);
  }

  set(path: string, known: Known | undefined): void {
    const folder = dirname(path);
    const files = this.folders.get(folder) ?? new Map<string, Known>();
    if (known) files.set(path, known);
    else files.delete(path);
    if (files.size > 0) this.folders.set(folder, files);
    else this.folders.delete(folder);
  }

  /** Counts a file as one that has been there since this time. */
  adopt(path: string, foundAt: number): void {
    this.set(path, { foundAt });
    this.unread.push(path);
  }

  filesIn(folder: string): Iterable<string> {
    return this.folders.get(folder)?.keys() ?? [];
  }

  /** Whether the file is sure to be as it is known. It is not read. */
  isCurrent(path: string): boolean {
    const [known, stats] = [this.get(path), statOf(path)];
    if (!known || !stats?.isFile()) return false;
    if ('foundAt' in known) return stats.ctimeMs < known.foundAt;
    return stats.ctimeMs === known.ctimeMs && stats.size === known.size;
  }

  dispose(): void {
    this.unread = [];
  }

  private async readSome(): Promise<void> {
    const read = new Map<string, Snapshot | undefined>();
    for (const end = Date.now() + SLICE_MS; Date.now() < end;) {
      const path = this.unread.pop();
      if (path === undefined) break;
      const snapshot = snapshotOf(path, statOf(path), this.bytesRead < MAX_READ_BYTES);
      if (snapshot?.hash !== undefined) this.bytesRead += snapshot.size;
      read.set(path, snapshot);
    }
    // A file that changed before it was read must not be taken for one that always was so.
    await this.ports.delivered();
    for (const [path, snapshot] of read) {
      const known = this.get(path);
      if (!snapshot || !known || !('foundAt' in known) || this.ports.isTouched(path)) continue;
      if (snapshot.ctimeMs < known.foundAt) this.set(path, snapshot);
    }
  }
}
