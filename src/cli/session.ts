import { homedir } from 'node:os';
import { CodedError } from '../base/codes';
import { stateRoot } from '../base/state-folder';
import { suggest } from '../base/suggest';
import { findWorkspace } from '../config/find-workspace';
import { hookFileIn } from '../config/locations';
import { refreshLauncher } from '../connect/install/launcher';
import { HookHost } from '../host/hook-host';
import type { HostOptions } from '../host/options';
import { formatDiagnostic } from '../model/hooks/diagnostic';
import { runnerNames } from '../model/hooks/runners';
import { printable, type LogEntry } from '../model/runs/log';
import { workerSettings, type Flags } from './flags';

export interface Session {
  host: HookHost;
  workspace: string;
}

export function createSession(flags: Flags, options?: Partial<HostOptions>): Session {
  const workspace = findWorkspace(flags.workspace);
  const host = new HookHost({
    folders: [workspace],
    // Typing a command in a folder is consent, as with `make`.
    isTrusted: true,
    isEnabled: true,
    defaultRunner: flags.runner,
    workers: workerSettings(flags),
    source: 'cli',
    home: homedir(),
    stateRoot: stateRoot(),
    ...options,
  });
  return { host, workspace };
}

/** For one-off commands: `work` runs only if every hook file is valid. */
export async function withValidHooks(
  flags: Flags,
  work: (session: Session) => Promise<void> | void,
  options?: Partial<HostOptions>,
): Promise<void> {
  const session = createSession(flags, options);
  const { host } = session;
  try {
    // Any engine puts back the work that a killed one left aside, whatever the command is.
    host.onDidLog(({ code, message }) => {
      if (code === 'WORK_PUT_BACK' || code === 'ASIDE_FAILED') console.error(printable(message));
    });
    const entries: LogEntry[] = [];
    const loading = host.onDidLog((entry) => entries.push(entry));
    await host.load();
    loading.dispose();
    const fault = entries.find((entry) => entry.code === 'ENGINE_UNAVAILABLE');
    if (fault) throw new CodedError('ENGINE_UNAVAILABLE', fault.message);
    for (const diagnostic of [...host.diagnostics.values()].flat()) {
      console.error(printable(`${diagnostic.code} ${formatDiagnostic(diagnostic)}`));
    }
    requireValidHooks(session, flags);
    const failure = await refreshLauncher(host.config.stateRoot, [session.workspace]);
    if (failure) console.error(printable(`INSTALL_FAILED ${failure.message}`));
    await work(session);
  } finally {
    await host.dispose();
  }
}

export function requireValidHooks({ host, workspace }: Session, { runner }: Flags): void {
  const { invalidFiles } = host.status();
  if (invalidFiles.length > 0) {
    throw new CodedError('CONFIG_INVALID', `Rejected ${invalidFiles.join(' and ')}.`);
  }
  if (host.diagnostics.size === 0) {
    const message = `There is no ${hookFileIn(workspace)}. Run "agent-hooks init" to write one.`;
    throw new CodedError('USAGE', message);
  }
  const runners = runnerNames(host.config.files);
  if (runner !== undefined && !runners.includes(runner)) {
    throw new CodedError(
      'USAGE',
      `There is no runner named "${runner}". ${suggest(runner, runners)}`,
    );
  }
}
