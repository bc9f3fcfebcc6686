// A committed file that git finds unchanged need not be copied: a ref holds it. We ask git through our
// own copy of its index, which stays as it was whatever the run commits, stashes or checks out.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { encodeNames } from '../../base/file-names';
import { versionOf } from '../../base/file-stats';
import { git, gitNames } from '../../git/git';
import { findGitFolder } from '../../git/work-tree/location';
import { MB } from '../store/limits';

export interface IndexCopy {
  /** A folder in a work tree. All names are relative to it. */
  folder: string;
  indexFile: string;
  /** Differs whenever git has written its index. */
  version: string;
  /** Whether git may store other bytes than those of a file. */
  converts?: boolean;
  /** Those that git gives a file that it writes. */
  permissions: number;
}

export const MAX_LISTING = 256 * MB;

/** A person's settings may have git overlook a change that we must see. */
const STRICT = [
  ...['core.trustctime=true', 'core.checkStat=default', 'core.ignoreStat=false'],
  'core.ignoreCase=false',
  ...(process.platform === 'win32' ? [] : ['core.fileMode=true']),
].flatMap((setting) => ['-c', setting]);

/** Undefined where git has no index for the folder. */
export function copyIndex(folder: string, indexFile: string): IndexCopy | undefined {
  const gitFolder = findGitFolder(folder);
  const source = gitFolder && join(gitFolder, 'index');
  if (!source || !fs.existsSync(source)) return undefined;
  const stats = fs.statSync(source);
  const { mtime, mode } = stats;
  fs.writeFileSync(indexFile, fs.readFileSync(source), { mode: 0o600 });
  // git distrusts the times of the files that are as young as its index, and reads those.
  fs.utimesSync(indexFile, mtime, Math.floor(mtime.getTime() / 1000));
  return { folder, indexFile, version: versionOf(stats), permissions: mode & 0o666 };
}

export async function listNames(
  { folder, indexFile }: IndexCopy,
  args: string[],
): Promise<string[]> {
  const text = await gitNames(folder, [...STRICT, ...args], { indexFile, maxBytes: MAX_LISTING });
  return text.split('\0').filter(Boolean);
}

/** The tracked files that may differ from the index, and the missing ones. */
export function touchedNames(index: IndexCopy): Promise<string[]> {
  return listNames(index, ['diff-files', '--name-only', '-z', '--relative', '--ignore-submodules']);
}

/** The files whose content in the index no ref holds, so that `git gc` could drop it. */
export function stagedNames(index: IndexCopy): Promise<string[]> {
  const args = ['--cached', '--name-only', '-z', '--relative', '--ignore-submodules'];
  // Before the first commit, that is all of them.
  return listNames(index, ['diff-index', ...args, 'HEAD', '--']).catch(() =>
    listNames(index, ['ls-files', '-z']),
  );
}

/** Ignored ones too. A folder with no tracked file in it is one name, which ends in a slash. */
export function untrackedNames(index: IndexCopy): Promise<string[]> {
  return listNames(index, ['ls-files', '--others', '--directory', '-z']);
}

export async function ignoredAmong({ folder }: IndexCopy, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  // Behind "./", no name can be taken for a pathspec's magic.
  const input = encodeNames(names.map((name) => `./${name}\0`).join(''));
  const args = ['check-ignore', '--no-index', '--stdin', '-z'];
  const text = await gitNames(folder, args, { input, accept: [1], maxBytes: MAX_LISTING });
  return new Set(text.split('\0').map((name) => name.slice(2)));
}

export async function convertsLineEnds(folder: string): Promise<boolean> {
  const value = await git(folder, ['config', '--get', 'core.autocrlf'], { accept: [1] });
  return /^(?:true|yes|on|1|input)$/i.test(value.trim());
}
