// What the client can tell of the hook files on its own, for when no host answers.
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { hasErrno } from '../../base/codes';
import { statOfTarget } from '../../base/file-stats';
import { LIMITS } from '../../base/limits';
import { lastValidCopy, lostGatesMark } from '../../base/state-folder';
import { unlessThrown } from '../../base/unless-thrown';
import { findWorkspace } from '../../config/find-workspace';
import { sourcesIn } from '../../config/locations';
import { guessPolicies } from '../../gates/policies';
import type { GatePolicies } from '../../model/contracts/gate-calls';
import type { HookSource } from '../../model/hooks/hook';
import type { Trigger } from '../../model/triggers';
import { triggerPattern } from '../git-hooks/trigger-pattern';

type Scope = HookSource['scope'];

/** A file counts unless it is certainly not there: one in a folder that cannot be opened may be. */
export function hookFilesOf(workspace: string, scope?: Scope): string[] {
  // If the folder has moved, the files here say whether a guard is being missed. They are not run.
  const folder = existsSync(workspace) ? workspace : findWorkspace(undefined);
  return sourcesOf(folder, scope)
    .map(({ path }) => path)
    .filter(mayExist);
}

export function policiesIn(workspace: string, stateRoot: string, scope?: Scope): GatePolicies[] {
  return versionsIn(workspace, stateRoot, scope).map(guessPolicies);
}

/** False only if no host could have a hook on this trigger. */
export function mayHaveHooksOn(trigger: Trigger, workspace: string, stateRoot: string): boolean {
  const pattern = new RegExp(triggerPattern(trigger), 'i');
  return versionsIn(workspace, stateRoot).some(
    (bytes) => !bytes || pattern.test(bytes.toString('latin1')),
  );
}

/** A word for the person, once, on each hook file that had gates and is now gone or empty. */
export function takeLostGates(
  workspace: string,
  stateRoot: string,
  scope?: Scope,
): string | undefined {
  const lost = sourcesOf(workspace, scope).filter(({ path }) => {
    // Where no host has seen the file go, its copy is still there.
    const signs = [lostGatesMark(stateRoot, path), lastValidCopy(stateRoot, path)].filter(
      existsSync,
    );
    try {
      if (signs.length === 0 || statSync(path, { throwIfNoEntry: false })?.size) return false;
      for (const sign of signs) rmSync(sign);
      return true;
    } catch {
      return false;
    }
  });
  const files = lost.map(({ path }) => path).join(' and ');
  return files
    ? `Agent Hooks: the gates of ${files} no longer hold, as it is gone or empty.`
    : undefined;
}

export function fileHolds(path: string, text: string): boolean {
  return read(path)?.includes(text) ?? false;
}

export function textIn(path: string): string | undefined {
  return read(path)?.toString();
}

/** A file's last valid version counts too, as a host would keep that in force. */
function versionsIn(workspace: string, stateRoot: string, scope?: Scope): (Buffer | undefined)[] {
  return hookFilesOf(workspace, scope)
    .flatMap((path) => [path, ...[lastValidCopy(stateRoot, path)].filter(existsSync)])
    .map(read);
}

function sourcesOf(folder: string, scope: Scope | undefined): HookSource[] {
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
