import { homedir } from 'node:os';
import type { Command } from 'commander';
import { CodedError } from '../base/codes';
import { stateRoot } from '../base/state-folder';
import { suggest } from '../base/suggest';
import { findWorkspace } from '../config/find-workspace';
import { hookFileIn } from '../config/locations';
import { hasAgent } from '../connect/install/has-entries';
import { refreshLauncher } from '../connect/install/launcher';
import { fetchBases } from '../engine/inspect/fetch-bases';
import { HookHost } from '../host/hook-host';
import type { HostOptions } from '../host/options';
import { formatDiagnostic } from '../model/hooks/diagnostic';
import { runnerNames } from '../model/hooks/runners';
import { printable, type LogEntry } from '../model/runs/log';
import { flagsOf, workerSettings, type Flags } from './flags';
import { effectOfInvalid } from './held';

export interface Session {
  host: HookHost;
  workspace: string;
  flags: Flags;
}

/** What a command does. `args` are those that it declares. */
type Work<Args extends unknown[]> = (session: Session, ...args: Args) => Promise<void> | void;
type Action<Args extends unknown[]> = (this: Command, ...args: Args) => Promise<void>;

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
  return { host, workspace, flags };
}

/** A command's action, with a host that has loaded nothing yet and is disposed of afterwards. */
export function withSession<Args extends unknown[]>(
  work: Work<Args>,
  options?: Partial<HostOptions>,
): Action<Args> {
  return async function (...args) {
    const session = createSession(flagsOf(this), options);
    try {
      await work(session, ...args);
    } finally {
      await session.host.dispose();
    }
  };
}

/** For the commands that may fetch what the hook files extend, which they do before they load them. */
export function afterFetching<Args extends unknown[]>(action: Action<Args>): Action<Args> {
  return async function (...args) {
    const workspace = findWorkspace(flagsOf(this).workspace);
    for (const note of await fetchBases(workspace, stateRoot())) console.error(printable(note));
    await action.apply(this, args);
  };
}

/** The action of a one-off command: `work` runs only if every hook file is valid. */
export function withValidHooks<Args extends unknown[]>(
  work: Work<Args>,
  options?: Partial<HostOptions>,
): Action<Args> {
  return withLoadedHooks((session, ...args) => {
    requireValidHooks(session);
    return work(session, ...args);
  }, options);
}

/**
 * The action of a command that shows the hooks as a listening host has them, and stores no approval. With
 * an invalid file, it shows what is in force all the same, and then fails.
 */
export function withHooksInForce<Args extends unknown[]>(
  work: Work<Args>,
  check: Work<[]> = requireValidHooks,
): Action<Args> {
  return withLoadedHooks(
    async (session, ...args) => {
      const { host } = session;
      const isInvalid = host.status().invalidFiles.length > 0;
      if (!isInvalid || host.loadedHooks.length === 0) await check(session);
      await work(session, ...args);
      if (isInvalid) throw new CodedError('CONFIG_INVALID', describeRejected(host));
    },
    { onArrival: 'report' },
  );
}

function describeRejected(host: HookHost): string {
  const sentences = host
    .status()
    .invalidFiles.map((path) => `Rejected ${path}. ${effectOfInvalid(host, path)}`);
  return sentences.join(' ');
}

function withLoadedHooks<Args extends unknown[]>(
  work: Work<Args>,
  options?: Partial<HostOptions>,
): Action<Args> {
  return withSession(async (session, ...args) => {
    const { host } = session;
    tellOfWorkAside(host);
    const entries: LogEntry[] = [];
    const loading = host.onDidLog((entry) => entries.push(entry));
    await host.load();
    loading.dispose();
    const failure = await refreshLauncher(host.config.stateRoot, [session.workspace]);
    if (failure) console.error(printable(`INSTALL_FAILED ${failure.message}`));
    const fault = entries.find((entry) => entry.code === 'ENGINE_UNAVAILABLE');
    if (fault) throw new CodedError('ENGINE_UNAVAILABLE', fault.message);
    for (const diagnostic of [...host.diagnostics.values()].flat()) {
      console.error(printable(`${diagnostic.code} ${formatDiagnostic(diagnostic)}`));
    }
    await work(session, ...args);
  }, options);
}

/** Any engine puts back the work that a killed one left aside, whatever the command is. */
export function tellOfWorkAside(host: HookHost): void {
  host.onDidLog(({ code, message }) => {
    if (code === 'WORK_PUT_BACK' || code === 'ASIDE_FAILED') console.error(printable(message));
  });
}

/** A connected agent's turns are kept with no hook file. */
export async function requireHooksOrAgent(session: Session): Promise<void> {
  const hasFile = session.host.diagnostics.size > 0;
  if (hasFile || !(await hasAgent(session.workspace))) requireValidHooks(session);
}

function requireValidHooks({ host, workspace, flags: { runner } }: Session): void {
  const { invalidFiles } = host.status();
  if (invalidFiles.length > 0) {
    throw new CodedError('CONFIG_INVALID', `Rejected ${invalidFiles.join(' and ')}.`);
  }
  if (host.diagnostics.size === 0 && host.config.files.length === 0) {
    const message = `There is no ${hookFileIn(workspace)}. Run "agent-hooks init" to write one, or "agent-hooks install <agent>" to connect an agent.`;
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
