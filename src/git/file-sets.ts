// The files that `check` judges in place of the staged ones.
import { CodedError } from '../base/codes';
import { askGit, pathsIn } from './answers';
import { emptyHash } from './diff';
import { gitNames } from './git';

interface FileSet {
  files: string[];
  deleted_files?: string[];
  diff_from: string;
}

export async function trackedFiles(root: string): Promise<FileSet> {
  const [names, diff_from] = await Promise.all([
    gitNames(root, ['ls-files', '-z']),
    emptyHash(root, 'tree'),
  ]);
  return { files: pathsIn(root, names), diff_from };
}

/** The tracked files that differ from where this branch left `ref`, committed or not. */
export async function filesChangedFrom(root: string, ref: string): Promise<FileSet> {
  const hash = await askGit(
    root,
    'rev-parse',
    '--quiet',
    '--verify',
    '--end-of-options',
    `${ref}^{commit}`,
  );
  const base = /^[\da-f]+$/.test(hash) && (await askGit(root, 'merge-base', hash, 'HEAD'));
  if (base) {
    const diff = ['diff', '-z', '--name-only', '--no-renames', '--no-ext-diff'];
    const list = async (filter: string): Promise<string[]> =>
      pathsIn(root, await gitNames(root, [...diff, `--diff-filter=${filter}`, base, '--']));
    const [files, deleted_files] = await Promise.all([list('d'), list('D')]);
    return { files, deleted_files, diff_from: base };
  }
  const cause =
    base === false
      ? `--from names no commit in ${root}: ${JSON.stringify(ref)}.`
      : `${JSON.stringify(ref)} and HEAD have no commit in common in ${root}.`;
  const remedy =
    (await askGit(root, 'rev-parse', '--is-shallow-repository')) === 'true'
      ? 'This clone is shallow: fetch that ref and the history, as with "git fetch --unshallow", or use --all-files.'
      : 'Check its spelling and fetch it, or use --all-files.';
  throw new CodedError('USAGE', `${cause} ${remedy}`);
}
