// Where each worktree's unstaged work is kept. That is in the repository's common git folder, since
// `git worktree remove` deletes a worktree's own.
import { basename, dirname, join, resolve } from 'node:path';
import { namesIn, textOfFile } from '../../base/file-stats';
import { realPath } from '../../base/paths';
import { commonFolderOf, findGitFolder, locate } from '../work-tree/location';

const STORES = 'agent-hooks-aside';
const MAIN = 'main';
const LINKED = 'worktree-';

export interface Store {
  folder: string;
  /** The top of its worktree, unless that is gone. */
  root?: string;
}

export function storeOf(root: string): Required<Store> {
  const gitFolder = findGitFolder(root);
  if (gitFolder === undefined) throw new Error(`${root} is not the top of a work tree.`);
  const common = commonFolderOf(gitFolder);
  const name = common === realPath(gitFolder) ? MAIN : LINKED + basename(gitFolder);
  return { folder: join(common, STORES, name), root };
}

/** The stores that exist, for all worktrees of the repository that holds `folder`. */
export function storesAround(folder: string): Store[] {
  const top = locate(folder)?.top;
  if (top === undefined) return [];
  const stores = dirname(storeOf(top).folder);
  const common = dirname(stores);
  return namesIn(stores).map((name) => {
    const marker = textOfFile(
      join(common, 'worktrees', name.slice(LINKED.length), 'gitdir'),
    )?.trim();
    const root = [top, dirname(marker ? resolve(common, 'worktrees', name, marker) : common)].find(
      (candidate) =>
        locate(candidate)?.prefix === '' && storeOf(candidate).folder === join(stores, name),
    );
    return { folder: join(stores, name), root };
  });
}
