import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside } from '../../base/paths';
import { checkoutTopOf } from '../../git/worktrees';
import { findInstalled, hasHookFile } from '../git-hooks/find-installed';
import { linesOf } from '../git-hooks/hook-list';
import { isLeftOut, textIn } from './hook-files';

export interface GitPlace {
  /** The top of the work tree that git acts on. */
  root: string;
  /** Whose hook files apply. */
  workspace: string;
  isStale: boolean;
}

/** Where the line for `listed` has its gates run. Undefined if another line of the list does that. */
export async function gitPlaceOf(
  listed: string,
  listPath: string | undefined,
  cwd: string,
): Promise<GitPlace | undefined> {
  const root = rootFor(listed, cwd);
  const own = findInstalled(listed, root);
  // A call that was written by hand may name any folder.
  if (listPath === undefined && own.isStale) return { root, workspace: listed, isStale: false };
  const rivals = linesOf((listPath && textIn(resolve(cwd, listPath))) ?? '')
    .map(({ workspace }) => ({ workspace, ...findInstalled(workspace, root) }))
    .filter(({ folder }) => folder === own.folder);
  const first = rivals.find(({ isStale }) => !isStale) ?? rivals[0];
  if (first && first.workspace !== listed) return undefined;
  // A hook file that is not committed is missing from a linked worktree, whose commits it still guards.
  const isLinked = statSync(join(root, '.git'), { throwIfNoEntry: false })?.isFile() ?? false;
  const borrows =
    !own.isStale &&
    isLinked &&
    !hasHookFile(own.folder) &&
    hasHookFile(listed) &&
    !(await isLeftOut(own.folder));
  return { root, workspace: borrows ? listed : own.folder, isStale: own.isStale };
}

/** A push can be made from a git folder too, where git then runs its hooks. */
function rootFor(listed: string, here: string): string {
  const isWorkTree = existsSync(join(here, '.git')) || isInside(here, listed);
  return isWorkTree ? here : (checkoutTopOf(listed) ?? here);
}
