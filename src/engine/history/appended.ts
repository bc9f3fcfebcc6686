import * as fs from 'node:fs';
import type { AppendedRuns } from '../../model/contracts/engine-questions';
import { summaryOf, type RunRecord } from '../../model/runs/record';
import { idIn, parseLine } from './lines';

/** One answer is kept small, so that neither the gates nor the host wait for it. */
const MAX_RUNS = 200;
const MAX_OWN = 20_000;
const LINE_FEED = 0x0a;

/** Reads what other hosts add to a history file, for a window that shows their runs beside its own. */
export class Appended {
  /** The runs that this engine's host knows already. There is no set until it follows a history. */
  private own: Set<string> | undefined;

  noteOwn(records: RunRecord[]): void {
    if (!this.own) return;
    // The host passes over a run that it is given twice.
    if (this.own.size > MAX_OWN) this.own.clear();
    for (const { id } of records) this.own.add(id);
  }

  read(path: string, start: number): AppendedRuns {
    const own = (this.own ??= new Set());
    const bytes = readFrom(path, start);
    const runs: AppendedRuns['runs'] = [];
    let from = 0;
    // A line without its end is still being written.
    for (
      let to;
      runs.length < MAX_RUNS && (to = bytes.indexOf(LINE_FEED, from)) >= 0;
      from = to + 1
    ) {
      const id = idIn(bytes.toString('utf8', from, Math.min(to, from + 100)));
      const record = own.delete(id) ? undefined : parseLine(bytes.toString('utf8', from, to));
      if (record) runs.push(summaryOf(record));
    }
    return { runs, end: start + from };
  }
}

function readFrom(path: string, start: number): Buffer {
  const file = fs.openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(Math.max(0, fs.fstatSync(file).size - start));
    return bytes.subarray(0, fs.readSync(file, bytes, 0, bytes.length, start));
  } finally {
    fs.closeSync(file);
  }
}
