import { dirname, resolve } from 'node:path';
import { realPath, spelledAsIn } from '../base/paths';
import { commonFolderOf, locate } from './work-tree/location';

/**
 * The counterpart of `folder` in the worktree of its repository that holds `path`: the folder itself
 * for its own worktree, and undefined for a path that lies in none. It starts no git, as matching
 * cannot wait.
 */
export function counterpartOf(folder: string, path: string): string | undefined {
  const own = locate(folder);
  if (!own) return undefined;
  const common = commonFolderOf(own.gitFolder);
  for (
    let at = locate(path);
    at;
    at = dirname(at.top) === at.top ? undefined : locate(dirname(at.top))
  ) {
    if (commonFolderOf(at.gitFolder) !== common) continue;
    return at.top === own.top ? folder : spelledAsIn(folder, resolve(at.top, own.prefix));
  }
  return undefined;
}

/** The top of the work tree that holds `path`. */
export function checkoutTopOf(path: string): string | undefined {
  return locate(path)?.top;
}

/** Whether `root` is the top of another worktree of the repository whose top is `top`. */
export function isWorktreeOf(top: string, root: string): boolean {
  const counterpart = counterpartOf(top, root) ?? top;
  return counterpart !== top && realPath(counterpart) === realPath(root);
}
