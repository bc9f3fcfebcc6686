import type { Command } from 'commander';
import { stateRoot } from '../../base/state-folder';
import { refreshLauncher } from '../../connect/install/launcher';
import { HEADLESS_LISTENER_FACTORIES } from '../../host/listening/listener-factories';
import { formatLogEntry, logEntry } from '../../model/runs/log';
import { withEngineFlags } from '../flags';
import { requireHooksOrAgent, withSession, type Session } from '../session';
import { onInterrupt } from '../signals';

export function defineWatch(program: Command): void {
  const command = program
    .command('watch')
    .description(
      'run hooks as files change, commits are made and agents call tools, until interrupted',
    );
  withEngineFlags(command).action(
    withSession(watch, {
      listenerFactories: HEADLESS_LISTENER_FACTORIES,
      role: 'watch',
      onArrival: 'hold',
    }),
  );
}

async function watch(session: Session): Promise<void> {
  const { host, workspace } = session;
  host.onDidLog((entry) => console.log(formatLogEntry(entry)));
  const interrupted = new Promise<void>((resolve) => onInterrupt(resolve));

  await host.load();
  await requireHooksOrAgent(session);
  const failure = await refreshLauncher(stateRoot(), [workspace]);
  if (failure) console.log(formatLogEntry(failure));
  await host.warnIfUnconnected();
  const isOwner = host.owners.owns(workspace);
  const standby = isOwner
    ? ''
    : ' An editor or another watch serves it, and this one takes over when that exits.';
  console.log(
    formatLogEntry(logEntry('info', `Now watching ${workspace}.${standby} Ctrl+C stops.`)),
  );
  await interrupted;
}
