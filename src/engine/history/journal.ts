import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import type { Update } from '../../model/contracts/host-engine';
import { recordOf, type LiveRun, type Outcome } from '../../model/runs/live-run';

export const JOURNAL_FILE = 'runs.jsonl';
export const JOURNAL_VERSION = 1;
const MIN_REWRITE_BYTES = 1024 * 1024;

const INTERRUPTED: Outcome = {
  status: 'interrupted',
  code: 'HOST_STOPPED',
  reason: 'The editor or the CLI was killed before the run ended.',
  output: '',
};

/**
 * Keeps on disk, for each run that has not ended, the record that it is to get if its host is killed.
 * A later line for a run replaces an earlier one, and one with no record closes it.
 */
export class Journal {
  private readonly path: string;
  private readonly open = new Map<string, LiveRun>();
  /** How much more may be appended before the file is written afresh. */
  private room = 0;
  private isClosed = false;

  constructor(
    liveFolder: string,
    private readonly redact: (text: string) => string,
  ) {
    this.path = join(liveFolder, JOURNAL_FILE);
  }

  /** The first write then replaces an earlier engine's file. */
  adopt(runs: LiveRun[]): void {
    for (const run of runs) this.open.set(run.id, run);
  }

  /** The file is the next engine's from now on. */
  close(): void {
    this.isClosed = true;
  }

  apply(updates: Update[]): void {
    if (this.isClosed) return;
    const changed = new Set<string>();
    const fresh = new Set<string>();
    for (const update of updates) {
      if (update.type === 'accepted') {
        for (const run of update.runs) {
          this.open.set(run.id, run);
          changed.add(run.id);
          fresh.add(run.id);
        }
      } else if (update.type === 'progress') {
        const run = this.open.get(update.id);
        if (run) this.open.set(run.id, { ...run, progress: update.progress });
        changed.add(update.id);
      } else if (update.type === 'ended') {
        const { id } = update.record;
        this.open.delete(id);
        // A run that begins and ends between two writes needs no line.
        if (fresh.has(id)) changed.delete(id);
        else changed.add(id);
      }
    }
    try {
      if (changed.size > 0 && this.room > 0) this.append(changed);
      else if (changed.size > 0) this.rewrite();
    } catch {
      // The history is in the same state folder, and reports what is wrong with that.
      this.room = 0;
    }
  }

  private append(ids: Iterable<string>): void {
    const text = this.linesOf(ids);
    fs.appendFileSync(this.path, text, { mode: 0o600 });
    this.room -= text.length;
  }

  private rewrite(): void {
    fs.mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const file = fs.openSync(`${this.path}.new`, 'w', 0o600);
    try {
      const text = this.linesOf(this.open.keys());
      fs.writeFileSync(file, text);
      this.room = Math.max(MIN_REWRITE_BYTES, 2 * text.length);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(`${this.path}.new`, this.path);
  }

  private linesOf(ids: Iterable<string>): string {
    return Array.from(ids, (id) => {
      const run = this.open.get(id);
      const record = run && recordOf(run, INTERRUPTED, this.redact);
      return `${JSON.stringify({ v: JOURNAL_VERSION, id, record })}\n`;
    }).join('');
  }
}
