// A sparse checkout keeps some tracked files off the disk. A hook file among them still applies.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../base/codes';
import { LIMITS } from '../base/limits';
import { relativePosix } from '../base/paths';
import { git, gitBytes } from './git';
import { findGitFolder } from './work-tree/location';

/**
 * What the index has for a file below `folder` that a sparse checkout leaves out, or why that cannot be
 * read. Undefined for any other file. It starts git only in a sparse checkout.
 */
export async function leftOutContent(
  folder: string,
  path: string,
): Promise<Buffer | string | undefined> {
  const gitFolder = findGitFolder(folder);
  if (gitFolder === undefined || !existsSync(join(gitFolder, 'info', 'sparse-checkout'))) return;
  if (existsSync(path) || !existsSync(folder)) return;
  const name = relativePosix(folder, path);
  try {
    const entry = await git(folder, ['ls-files', '-t', '--stage', '--', name]);
    const hash = /^S \d+ (\w+) /.exec(entry)?.[1];
    if (hash === undefined) return;
    return await gitBytes(folder, ['cat-file', 'blob', hash], { maxBytes: LIMITS.hookFileBytes });
  } catch (error) {
    return `It cannot be read from this sparse checkout's index (${messageOf(error)}). Run "git sparse-checkout add ${dirname(name)}".`;
  }
}
