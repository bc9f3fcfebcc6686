import { isAbsolute, resolve } from 'node:path';
import { isInside } from '../../base/paths';
import { TRIGGERS } from '../triggers';
import { traitsOfAction } from './actions';
import type { Hook, HookSource } from './hook';

/** The workspace folders whose events a hook sees. */
export function foldersOf(hook: Hook, folders: readonly string[]): readonly string[] {
  if (hook.source.scope === 'workspace') return [hook.source.base];
  const root = hook.repositoryRoot;
  if (root === undefined || !isAbsolute(root)) return folders;
  // Each folder would report the same commit, so one speaks for all.
  const related = folders.filter((folder) => isInside(root, folder) || isInside(folder, root));
  return related.slice(0, 1);
}

/** A filter for hooks and for their files. Without a scope it keeps all. */
export function ofScope(scope: HookSource['scope'] | undefined) {
  return ({ source }: { source: HookSource }): boolean => (scope ?? source.scope) === source.scope;
}

export function lacksGitPermission(hook: Hook): boolean {
  const isGit = TRIGGERS[hook.trigger].source === 'git';
  return isGit && !(hook.allowGit && hook.repositoryRoot !== undefined);
}

export function repositoryOf(hook: Hook, folder: string): string | undefined {
  return hook.repositoryRoot === undefined ? undefined : resolve(folder, hook.repositoryRoot);
}

/** Its modules and prompt files. */
export function filesLoadedBy({ steps, source }: Hook): string[] {
  return steps.flatMap((step) => {
    const name = traitsOfAction(step).file?.(step);
    return name ? resolve(source.base, name) : [];
  });
}
