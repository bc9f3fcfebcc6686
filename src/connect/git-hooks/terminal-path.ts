// A GUI client starts git with a bare PATH, so `install` keeps the one that it was given.
import { delimiter, isAbsolute, join } from 'node:path';
import { textOfFile } from '../../base/file-stats';
import { workspaceStateFolder } from '../../base/state-folder';

export const TERMINAL_PATH_FILE = 'terminal-path';
const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?)?\/s?bin\/?$|^[a-z]:\\windows\\system32\\?$/i;

export function terminalPathFile(stateRoot: string, workspace: string): string {
  return join(workspaceStateFolder(stateRoot, workspace), TERMINAL_PATH_FILE);
}

/**
 * The terminal's folders go in the terminal's order, so a version manager's tool wins over the system's.
 * Only a folder that the caller has put ahead of the system's, and that the terminal lacked, comes
 * before them: it was chosen on purpose, as a virtual environment is.
 */
export function withTerminalPath(
  env: NodeJS.ProcessEnv,
  file: string,
  nodeFolder = '',
): NodeJS.ProcessEnv {
  const name = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  const own = env[name]?.split(delimiter) ?? [];
  const kept = (textOfFile(file) ?? '').split(delimiter).filter(isAbsolute);
  const system = own.findIndex((folder) => SYSTEM_FOLDER.test(folder));
  const chosen = (system < 0 ? own : own.slice(0, system)).filter((it) => !kept.includes(it));
  const folders = new Set([...chosen, ...kept, ...own, ...[nodeFolder].filter(isAbsolute)]);
  return { ...env, [name]: [...folders].join(delimiter) };
}
