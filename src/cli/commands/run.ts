import type { Command } from 'commander';
import { requireHook, runNow } from '../../host/run-now';
import { traitsOf } from '../../model/triggers';
import { namedFiles } from '../events';
import { withEngineFlags, withFileFlag } from '../flags';
import { reportRuns } from '../report-runs';
import { withValidHooks, type Session } from '../session';

export function defineRun(program: Command): void {
  const command = program
    .command('run <id>')
    .description('run one hook now, whatever its filters say')
    .option('--json', 'print the run records instead of the log');
  withEngineFlags(withFileFlag(command, 'the file to run it on'));
  command.action(withValidHooks(run));
}

async function run(session: Session, id: string): Promise<void> {
  const { host, workspace: folder } = session;
  const hook = requireHook(host.loadedHooks, id);
  const named = namedFiles(hook.trigger, session);
  // An event of git's is about all its files at once.
  const isOneEvent = named.length === 0 || traitsOf(hook.trigger).source === 'git';
  const targets = isOneEvent ? [{ folder, named }] : named.map((file) => ({ folder, file }));
  await reportRuns(session, () => Promise.all(targets.map((target) => runNow(host, hook, target))));
}
