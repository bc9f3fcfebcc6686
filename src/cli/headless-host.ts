import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf } from '../base/codes';
import { workspaceStateFolder } from '../base/state-folder';
import { refreshLauncher } from '../connect/install/launcher';
import type { HostPlace } from '../connect/socket/address';
import { leftOutContent } from '../git/sparse';
import { HookHost } from '../host/hook-host';
import type { HostOptions } from '../host/options';
import { formatLogEntry, logEntry, type LogEntry } from '../model/runs/log';
import { DEFAULT_SETTINGS, type WorkerSettings } from '../model/worker-settings';
import { projectSettings } from './project-settings';

const MAX_LOG_BYTES = 1024 * 1024;

/** A host that a caller has started. It takes the project's settings, and logs to a file. */
export function createHeadlessHost(
  { workspace, stateRoot, isGlobalOnly }: HostPlace,
  options: Partial<HostOptions>,
): HookHost {
  const log = join(workspaceStateFolder(stateRoot, workspace), 'headless.log');
  const host = new HookHost({
    folders: [workspace],
    // Installing the entry that calls was consent.
    isTrusted: true,
    isEnabled: true,
    workers: { ...DEFAULT_SETTINGS, ...(!isGlobalOnly && settingsOf(workspace, log)) },
    source: 'cli',
    home: homedir(),
    stateRoot,
    isGlobalOnly,
    readLeftOut: leftOutContent,
    ...options,
  });
  host.onDidLog((entry) => append(log, entry));
  // Until it is done, it keeps the process alive. Nothing else waits for it.
  void refreshLauncher(stateRoot, [workspace]).then((failure) => failure && append(log, failure));
  return host;
}

/** Nobody can give this host a flag. A fault in the settings must not stop its gates. */
function settingsOf(workspace: string, log: string): Partial<WorkerSettings> {
  try {
    return projectSettings(workspace);
  } catch (error) {
    append(log, logEntry('warning', messageOf(error), { code: 'SETTING_INVALID' }));
    return {};
  }
}

function append(path: string, entry: LogEntry): void {
  if (entry.level === 'info') return;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    appendFileSync(path, `${formatLogEntry(entry)}\n`, { mode: 0o600 });
    if (statSync(path).size > MAX_LOG_BYTES) renameSync(path, `${path}.1`);
  } catch {
    // There is nowhere else to say so, and gates must go on.
  }
}
