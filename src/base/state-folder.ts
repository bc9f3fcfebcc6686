import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { realPath, shortHash, withUpperDrive } from './paths';

/** In a workspace's state folder, and in that one. */
export const [CHANGES_FOLDER, TURNS_FOLDER] = ['changes', 'turns'];

/** Where this user's records are kept, outside any workspace. */
export function stateRoot(): string {
  const { env } = process;
  const platformDefault =
    process.platform === 'darwin'
      ? join(homedir(), 'Library', 'Application Support')
      : (env.LOCALAPPDATA ?? join(homedir(), '.local', 'state'));
  const chosen = env.XDG_STATE_HOME;
  return join(chosen === undefined || chosen === '' ? platformDefault : chosen, 'agent-hooks');
}

/** Holds a folder for each running host, named `<its process's tag>-<its session>`. */
export function liveFolders(root: string): string {
  return join(root, 'live');
}

/** Mirrors the path of each hook file, so that the launcher's shell can find what is kept of one. */
export function keptHookFiles(root: string): string {
  return join(root, 'hook-files');
}

export const KEPT_ENDINGS = {
  valid: '.valid',
  lost: '.lost',
  loaded: '.loaded',
  gates: '.gates',
} as const;

/** Where a copy of a hook file's last valid version is kept. */
export function lastValidCopy(root: string, hookFile: string): string {
  return mirrorOf(root, hookFile) + KEPT_ENDINGS.valid;
}

/** Exists from when a hook file with gates goes or is emptied, until the person has been told. */
export function lostGatesMark(root: string, hookFile: string): string {
  return mirrorOf(root, hookFile) + KEPT_ENDINGS.lost;
}

/** Is as new as the hook file, or newer, only if a host has found the file valid as it is now. */
export function loadedMark(root: string, hookFile: string): string {
  return mirrorOf(root, hookFile) + KEPT_ENDINGS.loaded;
}

/** Has the agent's gates that are in force for a hook file, whatever git makes of that file. */
export function keptGatesCopy(root: string, hookFile: string): string {
  return mirrorOf(root, hookFile) + KEPT_ENDINGS.gates;
}

/** No name on Windows may hold the colon of a drive. */
function mirrorOf(root: string, hookFile: string): string {
  return join(keptHookFiles(root), withUpperDrive(hookFile).replace(/^([A-Z]):/, '$1'));
}

/** All that may be kept of a hook file, under the path that names it and under its real one. */
export function allKeptOf(root: string, hookFile: string): string[] {
  return [...new Set([hookFile, realPath(hookFile)])].flatMap((path) =>
    Object.values(KEPT_ENDINGS).map((ending) => mirrorOf(root, path) + ending),
  );
}

/** What the user has approved of the hooks that git brought to a folder, whose links are resolved. */
export function approvalsFile(root: string, real: string): string {
  return join(root, 'approvals', `${shortHash(real)}.json`);
}

/** Holds the files of a commit that a hook file extends, for all projects. */
export function pinnedFolder(root: string, commit: string): string {
  return join(root, 'bases', commit);
}

/** The same for every path that leads to the folder, so that the editor and the CLI agree. */
export function workspaceStateFolder(root: string, folder: string): string {
  return stateFolderAt(root, realPath(folder));
}

export function judgementsFolder(root: string, folder: string): string {
  return join(workspaceStateFolder(root, folder), 'judgements');
}

/** For a folder whose links are resolved already. */
export function stateFolderAt(root: string, real: string): string {
  return join(root, `${basename(real).replace(/\W+/g, '-').slice(0, 40)}-${shortHash(real)}`);
}
