import type { Command } from 'commander';
import { stateRoot } from '../../base/state-folder';
import { readPastRuns } from '../../engine/history/past-runs';
import { recoverRuns } from '../../engine/history/recover-runs';
import { printable } from '../../model/runs/log';
import { computeStats } from '../../model/stats/compute';
import { withSinceFlag } from '../history-flags';
import { printJson } from '../print';
import { printStats } from '../print-stats';
import { withSession, type Session } from '../session';

export function defineStats(program: Command): void {
  const command = program
    .command('stats')
    .description('show how long hooks waited and ran, and which worker setting to change')
    .option('--json', 'print the figures and the advice, as an object');
  withSinceFlag(command).action(withSession(showStats));
}

async function showStats(
  { host, workspace, flags }: Session,
  { since }: { since?: number },
): Promise<void> {
  await recoverRuns(stateRoot());
  const [past] = await Promise.all([readPastRuns(stateRoot(), [workspace], since), host.load()]);
  for (const path of host.status().invalidFiles) {
    const message = `${path} is rejected, so the advice cannot allow for its hooks' own "concurrency". "agent-hooks validate" says why.`;
    console.error(printable(`CONFIG_INVALID ${message}`));
  }
  if (past.unreadableLines > 0)
    console.error(`HISTORY_FAILED Passed over ${past.unreadableLines} unreadable line(s).`);
  const stats = computeStats(past, { hooks: host.loadedHooks, now: Date.now() });
  if (flags.json) printJson(stats);
  else if (stats.runs > 0) printStats(stats, workspace);
  else if (since === undefined) console.log('No runs yet.');
  else console.log('No run has ended since then. Try an earlier --since.');
}
