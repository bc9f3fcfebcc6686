import { CodedError, messageOf } from '../../base/codes';
import { pacer } from '../../base/pace';
import { workspaceStateFolder } from '../../base/state-folder';
import type { PastRuns } from '../../model/stats/compute';
import { timedRunOf } from '../../model/stats/timed-run';
import { History } from './history';
import { parseLine } from './lines';

/**
 * The runs of these folders that ended at `since` or later. What is kept of retired files is left
 * out: it is mostly failures and blocks, and would skew every figure.
 */
export async function readPastRuns(
  stateRoot: string,
  folders: string[],
  since?: number,
): Promise<PastRuns> {
  const past: PastRuns = { runs: [], isThinned: false, unreadableLines: 0 };
  for (const folder of folders.map((each) => workspaceStateFolder(stateRoot, each))) {
    await readInto(past, new History(folder), since).catch((error: unknown) => {
      const message = `The history in ${folder} cannot be read: ${messageOf(error)}. Make its files readable, or delete them to start afresh.`;
      throw new CodedError('HISTORY_FAILED', message);
    });
  }
  return past;
}

async function readInto(past: PastRuns, history: History, since = -Infinity): Promise<void> {
  const { files, isThinned } = history.whole(since);
  past.isThinned ||= isThinned;
  const pace = pacer();
  for (const lines of files) {
    for (const line of lines) {
      const record = parseLine(line);
      const run = record && timedRunOf(record);
      if (!run) past.unreadableLines++;
      else if (run.endedAt >= since) past.runs.push(run);
      await pace();
    }
  }
}
