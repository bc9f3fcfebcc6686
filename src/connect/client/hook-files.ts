// What the client can tell of the hook files on its own, for when no host answers.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import { hasErrno } from '../../base/codes';
import { statOfTarget } from '../../base/file-stats';
import { LIMITS } from '../../base/limits';
import { mainCounterpartOf } from '../../base/main-checkout';
import { realPath } from '../../base/paths';
import {
  approvalsFile,
  keptGatesCopy,
  lastValidCopy,
  loadedMark,
  lostGatesMark,
} from '../../base/state-folder';
import { unlessThrown } from '../../base/unless-thrown';
import { findWorkspace } from '../../config/find-workspace';
import { hookFileIn, sourcesIn } from '../../config/locations';
import { guessPolicies } from '../../gates/policies';
import { leftOutContent } from '../../git/sparse';
import type { GatePolicies } from '../../model/contracts/gate-calls';
import type { HookSource } from '../../model/hooks/hook';
import type { Trigger } from '../../model/triggers';
import { namesInvalidFiles, triggerPattern } from '../git-hooks/trigger-pattern';

type Scope = HookSource['scope'];

/** Whether the folder's hook file is tracked, and a sparse checkout keeps it off the disk. */
export async function isLeftOut(folder: string): Promise<boolean> {
  return (await leftOutContent(folder, hookFileIn(folder))) !== undefined;
}

export function policiesIn(workspace: string, stateRoot: string, scope?: Scope): GatePolicies[] {
  const kept = keptGatesOf(workspace, stateRoot, scope);
  return [...versionPathsIn(workspace, stateRoot, scope), ...kept].map(read).map(guessPolicies);
}

/** The copies of an agent's gates, which stay in force if git takes their hook file away. */
function keptGatesOf(workspace: string, stateRoot: string, scope?: Scope): string[] {
  if (scope === 'global') return [];
  const real = realPath(workspace);
  // A worktree that no host has seen yet starts with the gates of its main checkout.
  const main = existsSync(approvalsFile(stateRoot, real)) ? undefined : mainCounterpartOf(real);
  return sourcesIn(main ?? real, 'workspace')
    .map(({ path }) => keptGatesCopy(stateRoot, path))
    .filter(existsSync);
}

/** False only if no host could have a hook on this trigger, or an invalid file to name. */
export async function mayHaveHooksOn(
  trigger: Trigger,
  workspace: string,
  stateRoot: string,
): Promise<boolean> {
  const pattern = new RegExp(triggerPattern(trigger), 'i');
  const mentions = (bytes: Buffer | undefined): boolean =>
    !bytes || pattern.test(bytes.toString('latin1'));
  const changedAt = (path: string): number => statOfTarget(path)?.mtimeMs ?? -Infinity;
  const mayBeInvalid = ({ path }: HookSource): boolean =>
    changedAt(path) > changedAt(loadedMark(stateRoot, path));
  return (
    versionPathsIn(workspace, stateRoot).map(read).some(mentions) ||
    (namesInvalidFiles(trigger) && sourcesOf(workspace, undefined).some(mayBeInvalid)) ||
    isLeftOut(workspace)
  );
}

/** A word for the person, once, on each hook file that had gates and that a host has found gone or empty. */
export function takeLostGates(
  workspace: string,
  stateRoot: string,
  scope?: Scope,
  caller?: 'agent',
): string | undefined {
  const keepsGates = (path: string): boolean =>
    existsSync(keptGatesCopy(stateRoot, join(realPath(workspace), relative(workspace, path))));
  const lost = sourcesOf(workspace, scope).filter(({ path }) => {
    const mark = lostGatesMark(stateRoot, path);
    try {
      if (!existsSync(mark) || statSync(path, { throwIfNoEntry: false })?.size) return false;
      if (caller === 'agent' && keepsGates(path)) return false;
      rmSync(mark);
      return true;
    } catch {
      return false;
    }
  });
  const files = lost.map(({ path }) => path).join(' and ');
  const whose = lost.some(({ path }) => keepsGates(path)) ? "git's" : 'the';
  return files
    ? `Agent Hooks: ${whose} gates of ${files} no longer hold, as it is gone or empty.`
    : undefined;
}

export function fileHolds(path: string, text: string): boolean {
  return read(path)?.includes(text) ?? false;
}

export function textIn(path: string): string | undefined {
  return read(path)?.toString();
}

/**
 * A file counts unless it is certainly not there: one in a folder that cannot be opened may be. Its last
 * valid version counts too, even without the file, which an editor may have renamed away to save it.
 */
function versionPathsIn(workspace: string, stateRoot: string, scope?: Scope): string[] {
  // If the folder has moved, the files here say whether a guard is being missed. They are not run.
  const folder = existsSync(workspace) ? workspace : findWorkspace(undefined);
  return sourcesOf(folder, scope).flatMap(({ path }) => [
    ...[path].filter(mayExist),
    ...[lastValidCopy(stateRoot, path)].filter(existsSync),
  ]);
}

export function sourcesOf(folder: string, scope: Scope | undefined): HookSource[] {
  const all = [...sourcesIn(folder, 'workspace'), ...sourcesIn(homedir(), 'global')];
  return all.filter((source) => source.scope === (scope ?? source.scope));
}

function mayExist(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return !hasErrno(error, 'ENOTDIR');
  }
}

function read(path: string): Buffer | undefined {
  const stats = statOfTarget(path);
  const isReadable = stats?.isFile() && stats.size <= LIMITS.hookFileBytes;
  return isReadable ? unlessThrown(() => readFileSync(path)) : undefined;
}
