// A repository of its own that borrows the person's objects. It is no worktree of theirs, so git keeps
// no record of it, and nothing that a gate does to its refs or its index reaches them.
import { existsSync } from 'node:fs';
import { appendFile, cp } from 'node:fs/promises';
import { join } from 'node:path';
import { posixPath } from '../../base/paths';
import { git, gitNames, type GitOptions } from '../git';
import { commonFolderOf, findGitFolder } from '../work-tree/location';
import { link } from './stand-ins';

const MAX_LIST_BYTES = 256 * 1024 * 1024;
/** Where filters keep the content and the keys that a checkout needs. */
const FILTER_FOLDERS = ['lfs', 'git-crypt'];

interface CopyPlan {
  root: string;
  /** Empty or missing. */
  copy: string;
  commit: string;
  /** What the copy's HEAD is to be called. */
  branch?: string;
}

/** Checks the commit out, and its submodules as far as the person has them. Resolves with each repository that it made. */
export async function copyRepository(plan: CopyPlan, options: GitOptions): Promise<CopyPlan[]> {
  const { root, copy, commit, branch } = plan;
  const own = join(copy, '.git');
  const quiet = ['-c', `core.hooksPath=${join(own, 'no-hooks')}`];
  const clone = ['clone', '--quiet', '--mirror', '--shared', '--template=', '--', root, own];
  await git(root, [...quiet, '-c', 'clone.defaultRemoteName=origin', ...clone], options);
  await git(
    root,
    ['config', '--file', join(own, 'config'), '--remove-section', 'remote.origin'],
    options,
  );
  await inheritSettings(findGitFolder(root) ?? root, own);

  const head = branch === undefined ? ['--detach'] : ['-B', branch];
  const checkout = ['checkout', '--quiet', '--force', '--no-recurse-submodules', ...head, commit];
  await git(copy, [...quiet, ...checkout, '--'], options);
  // git can leave out a file that it cannot read or write, and still exit with 0.
  const [missing] = (await git(copy, ['ls-files', '--deleted', '-z'], options)).split('\0');
  if (missing) throw new Error(`git could not write ${missing}.`);

  const made = [plan];
  for (const submodule of await submodulesOf(plan, options))
    made.push(...(await copyRepository(submodule, options)));
  return made;
}

async function inheritSettings(gitFolder: string, own: string): Promise<void> {
  const common = commonFolderOf(gitFolder);
  const includes = [join(common, 'config'), join(gitFolder, 'config.worktree')].map(
    (file) => `path = ${JSON.stringify(posixPath(file))}`,
  );
  const overrides = ['[core]', 'bare = false', 'fsmonitor = false', '[gc]', 'auto = 0'];
  await appendFile(join(own, 'config'), ['[include]', ...includes, ...overrides, ''].join('\n'));
  const lists = [
    [common, 'exclude'],
    [common, 'attributes'],
    [gitFolder, 'sparse-checkout'],
  ] as const;
  for (const [folder, name] of lists) {
    const file = join(folder, 'info', name);
    if (existsSync(file)) await cp(file, join(own, 'info', name), { dereference: true });
  }
  for (const name of FILTER_FOLDERS)
    if (existsSync(join(common, name))) await link(join(common, name), join(own, name));
}

async function submodulesOf({ root, copy }: CopyPlan, options: GitOptions): Promise<CopyPlan[]> {
  if (!existsSync(join(copy, '.gitmodules'))) return [];
  const list = ['ls-files', '--stage', '-z'];
  const entries = await gitNames(copy, list, { ...options, maxBytes: MAX_LIST_BYTES });
  return [...entries.matchAll(/(?:^|\0)160000 ([\da-f]+) 0\t([^\0]+)/g)]
    .map(([, commit = '', name = '']) => ({
      root: join(root, name),
      copy: join(copy, name),
      commit,
    }))
    .filter((submodule) => existsSync(join(submodule.root, '.git')));
}
