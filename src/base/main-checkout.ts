import { basename, dirname, join, relative, resolve } from 'node:path';
import { statOf, textOfFile } from './file-stats';
import { realPath } from './paths';

/** For a folder in a linked worktree, the same folder in the main checkout. It starts no git. */
export function mainCounterpartOf(real: string): string | undefined {
  let top = real;
  for (; !statOf(join(top, '.git')); top = dirname(top)) if (dirname(top) === top) return undefined;
  const named = textOfFile(join(top, '.git'))?.replace('gitdir:', '').trim();
  // A worktree's git folder is <main>/.git/worktrees/<name>.
  const worktrees = dirname(resolve(top, named ?? '.git'));
  if (basename(worktrees) !== 'worktrees' || basename(dirname(worktrees)) !== '.git')
    return undefined;
  return realPath(join(dirname(dirname(worktrees)), relative(top, real)));
}
