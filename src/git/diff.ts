import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { encodeNames, spellNames } from '../base/file-names';
import { relativePosix } from '../base/paths';
import { readCommit } from './commit';
import { git, gitNames, type GitOptions } from './git';

export interface PatchOptions extends GitOptions {
  /** No file counts as binary. */
  isAllText?: boolean;
}

const PLAIN = ['--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=dirty'];

export async function commitDiff(
  root: string,
  hash: string,
  options: PatchOptions,
): Promise<string> {
  const { range } = await readCommit(root, hash, options.signal);
  return patch(root, ['diff-tree', '--patch', '--find-renames', ...PLAIN, ...range], options);
}

export function stagedDiff(root: string, options: PatchOptions): Promise<string> {
  return patch(root, ['diff', '--cached', '--find-renames', ...PLAIN], options);
}

/** The tracked files as they are now, against a commit or a tree. */
export async function diffFrom(root: string, base: string, options: PatchOptions): Promise<string> {
  const args = [...(await withoutFilters(root, options)), 'diff', '--find-renames', ...PLAIN];
  return patch(root, [...args, '--end-of-options', base, '--'], options);
}

/** A file against HEAD, or without a file, the whole folder. One that git does not track yet is all additions. */
export async function workingDiff(
  folder: string,
  file: string | undefined,
  options: PatchOptions,
): Promise<string> {
  const cwd = file === undefined ? folder : dirname(file);
  const run = (args: string[], accept?: number[]): Promise<string> =>
    git(cwd, args, { ...options, accept });
  const top = (await run(['rev-parse', '--show-cdup'])).trim();
  const base = ['--literal-pathspecs', ...(await withoutFilters(cwd, options))];
  const isInHead = (await run([...base, 'ls-tree', 'HEAD', '--', file ?? '.'], [128])) !== '';
  const diff = [...base, 'diff', ...PLAIN];
  if (file === undefined) {
    const tracked = await patch(
      cwd,
      [...diff, isInHead ? 'HEAD' : await emptyHash(cwd, 'tree'), '--', '.'],
      options,
    );
    return tracked + (await untrackedDiff(cwd, diff, options));
  }
  if (isInHead) return patch(cwd, [...diff, 'HEAD', '--', file], options);
  const prefix = (await run(['rev-parse', '--show-prefix'])).trimEnd();
  const name = prefix + relativePosix(cwd, file);
  // git knows this name on Windows too, and not that of the system's own null device.
  const args = [...base, '-C', top, 'diff', '--no-index', ...PLAIN, '--', '/dev/null', name];
  return patch(cwd, args, { ...options, accept: [1] });
}

/** git compares only what an index names. So they get one of their own, and the repository is not written to. */
async function untrackedDiff(cwd: string, diff: string[], options: PatchOptions): Promise<string> {
  const listed = await gitNames(
    cwd,
    ['ls-files', '-z', '--full-name', '--others', '--exclude-standard'],
    { signal: options.signal },
  );
  // One that ends in a slash is a repository.
  const names = listed.split('\0').filter((name) => name !== '' && !name.endsWith('/'));
  if (names.length === 0) return '';
  const [blob, tree] = await Promise.all([emptyHash(cwd, 'blob'), emptyHash(cwd, 'tree')]);
  const folder = await mkdtemp(join(tmpdir(), 'agent-hooks-'));
  try {
    const own = { ...options, indexFile: join(folder, 'index') };
    const input = encodeNames(names.map((name) => `100644 ${blob}\t${name}\0`).join(''));
    const quiet = [
      '-c',
      `core.hooksPath=${folder}`,
      '-c',
      'core.splitIndex=false',
      '-c',
      'diff.autoRefreshIndex=false',
    ];
    await git(cwd, [...quiet, 'update-index', '-z', '--index-info'], { ...own, input });
    return await patch(cwd, [...quiet, ...diff, tree, '--'], own);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** It depends on the repository's kind of hash. */
export async function emptyHash(cwd: string, type: 'blob' | 'tree'): Promise<string> {
  return (await git(cwd, ['hash-object', '-t', type, '--stdin'])).trim();
}

/** Runs a git that prints a patch. By default git would spell `é.js` in octal. */
export async function patch(cwd: string, args: string[], options: PatchOptions): Promise<string> {
  const after = args.findIndex((word) => word === 'diff' || word === 'diff-tree') + 1;
  const all = options.isAllText ? args.toSpliced(after, 0, '--text') : args;
  return spellNames(await gitNames(cwd, ['-c', 'core.quotePath=false', ...all], options));
}

const FILTER_NAMES = ['config', '-z', '--name-only', '--get-regexp', '^filter\\.'];

/** Comparing a working file would run the repository's clean filters. */
async function withoutFilters(cwd: string, options: PatchOptions): Promise<string[]> {
  const names = await git(cwd, FILTER_NAMES, { ...options, accept: [1] });
  const settings = names.split('\0').filter(Boolean);
  return settings.flatMap((name) => ['-c', `${name}=`]);
}
