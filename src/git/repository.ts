import { readFileSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { relativePosix } from '../base/paths';
import { git, gitNow } from './git';
import { findGitFolder } from './work-tree/location';

/** Throws unless `root` is the very top of a work tree. Returns its git folder. */
export async function requireRepositoryRoot(root: string): Promise<string> {
  const output = await git(root, ['rev-parse', '--show-toplevel', '--absolute-git-dir']);
  const [top = '', gitFolder = ''] = output.split('\n');
  const up = relativePosix(await realpath(root), await realpath(top));
  if (up !== '') {
    throw new Error(
      `${root} lies inside the repository ${resolve(top)}. Point "repositoryRoot" at its root, which is "${up}" from there.`,
    );
  }
  return gitFolder;
}

export async function currentBranch(folder: string, signal?: AbortSignal): Promise<string> {
  const ref = await git(folder, ['symbolic-ref', '--quiet', 'HEAD'], { accept: [1], signal });
  return ref.trim().replace(/^refs\/heads\//, '') || 'HEAD';
}

/** As `currentBranch`, for matching, which cannot wait. Undefined outside a repository. */
export function branchNow(folder: string): string | undefined {
  const gitFolder = findGitFolder(folder);
  try {
    const head = gitFolder && readFileSync(join(gitFolder, 'HEAD'), 'utf8');
    const name = head && (/^ref: refs\/heads\/(.*)/.exec(head)?.[1] ?? 'HEAD');
    // A reftable repository keeps only a placeholder in that file.
    if (name !== '.invalid') return name;
    const shown = gitNow(folder, ['branch', '--show-current']);
    return shown === undefined ? undefined : shown.trim() || 'HEAD';
  } catch {
    return undefined;
  }
}
