import type { Command } from 'commander';
import { requireTrigger } from '../../model/events/check-event';
import type { Trigger } from '../../model/triggers';
import { eventsFor } from '../events';
import { withEngineFlags, withFileFlag } from '../flags';
import { reportRuns } from '../report-runs';
import { withValidHooks, type Session } from '../session';

export function defineEmit(program: Command): void {
  const command = program
    .command('emit')
    .argument('<trigger>', '', requireTrigger)
    .description('fire an event, and wait for the hooks that match it')
    .option('--data <json>', "the event's own fields, as a JSON object")
    .option('--json', 'print the run records instead of the log');
  withEngineFlags(withFileFlag(command, 'a file to fire the event for; may be repeated'));
  command.action(withValidHooks(emit));
}

async function emit(session: Session, trigger: Trigger): Promise<void> {
  const { host, workspace } = session;
  const events = await eventsFor(trigger, session);
  await reportRuns(session, () =>
    Promise.all(events.map((fields) => host.fire({ fields }, workspace))),
  );
}
