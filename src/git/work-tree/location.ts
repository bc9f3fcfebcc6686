import { dirname, join, resolve } from 'node:path';
import { statOf, textOfFile, statOfTarget } from '../../base/file-stats';
import { realPath, relativePosix } from '../../base/paths';

/** Where a folder lies in its work tree. */
export interface Location {
  /** As the caller spells it, which may be through a link. */
  folder: string;
  /** The real path of the work tree's top. */
  top: string;
  /** From the top to the folder: empty, or ending in a slash. */
  prefix: string;
  gitFolder: string;
}

/** Undefined outside a repository. Starts no git. */
export function locate(folder: string): Location | undefined {
  const real = realPath(folder);
  let top = real;
  for (; !statOf(join(top, '.git')); top = dirname(top)) if (dirname(top) === top) return undefined;
  const gitFolder = findGitFolder(top);
  const prefix = top === real ? '' : `${relativePosix(top, real)}/`;
  return gitFolder === undefined ? undefined : { folder, top, prefix, gitFolder };
}

/** The git folder of the work tree that holds `folder`, found without starting git. */
export function findGitFolder(folder: string): string | undefined {
  const marker = join(folder, '.git');
  if (statOfTarget(marker)?.isDirectory()) return marker;
  const named = textOfFile(marker)?.replace('gitdir:', '').trim();
  if (named !== undefined) return resolve(folder, named);
  return dirname(folder) === folder ? undefined : findGitFolder(dirname(folder));
}

/** The git folder that all worktrees of a repository share. A main worktree's, or a submodule's, is its own. */
export function commonFolderOf(gitFolder: string): string {
  return realPath(resolve(gitFolder, textOfFile(join(gitFolder, 'commondir'))?.trim() ?? '.'));
}

/** What git calls a path below the folder. */
export function nameIn({ folder, prefix }: Location, path: string): string {
  return prefix + relativePosix(folder, path);
}
