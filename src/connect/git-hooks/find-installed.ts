// Which folder of a work tree a line of the list stands for. The line may come from any worktree.
import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { isInside } from '../../base/paths';
import { sourcesIn } from '../../config/locations';
import { counterpartOf } from '../../git/worktrees';

interface Installed {
  folder: string;
  /** The line names no folder of this repository: it was moved or copied, or its worktree removed. */
  isStale: boolean;
}

export function findInstalled(listed: string, top: string): Installed {
  if (existsSync(listed)) {
    // A work tree that `core.worktree` names has no `.git` by which to know it.
    const folder = counterpartOf(listed, top) ?? (isInside(top, listed) ? listed : undefined);
    if (folder !== undefined) return { folder, isStale: false };
  }
  // Nothing says where its work tree began, so the longest end of its path that fits is taken.
  const parts = listed.split(sep);
  const candidates = parts.map((_part, index) => join(top, ...parts.slice(index + 1)));
  return { folder: candidates.find(hasHookFile) ?? top, isStale: true };
}

export function hasHookFile(folder: string): boolean {
  return sourcesIn(folder, 'workspace').some(({ path }) => existsSync(path));
}
