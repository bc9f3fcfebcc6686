import type { CallResult } from '../model/contracts/gate-calls';
import { formatLogEntry } from '../model/runs/log';
import { isFailure, type RunRecord } from '../model/runs/record';
import { isGitGateTrigger } from '../model/triggers';
import { EXIT } from './exit';
import { printJson } from './print';
import type { Session } from './session';
import { onInterrupt } from './signals';

/** Waits for the runs that `start` enqueues, prints the log or their records, and sets the exit code. */
export async function reportRuns(
  { host, flags: { json } }: Session,
  start: () => Promise<CallResult[]>,
): Promise<void> {
  const records = new Map<string, RunRecord>();
  host.onDidFinishRun((record) => records.set(record.id, record));
  host.onDidLog((entry) => {
    if (!json) console.log(formatLogEntry(entry));
    else if (entry.level !== 'info') console.error(formatLogEntry({ ...entry, output: '' }));
  });
  const interrupt = onInterrupt(() => {
    process.exitCode = EXIT.interrupted;
    host.cancel({ code: 'RUN_CANCELLED', reason: 'The command was interrupted.' });
  });
  const results = await start();
  await host.idle();
  interrupt.dispose();

  const runs = [...new Set(results.flatMap(({ runIds }) => runIds))].flatMap(
    (id) => records.get(id) ?? [],
  );
  if (json) printJson(runs);
  const answers = results
    .map(({ answer }) => JSON.stringify(answer))
    .filter((text) => text !== '{}');
  if (!json) for (const answer of answers) console.log(`The answer: ${answer}`);
  if (runs.length === 0) console.error('No hook matched. "agent-hooks list" shows the hooks.');
  if (
    runs.some(
      (run) => isFailure(run.status) || (isGitGateTrigger(run.trigger) && run.decision === 'block'),
    )
  )
    process.exitCode ??= EXIT.failed;
}
