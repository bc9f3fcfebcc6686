import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { encodeNames } from '../base/file-names';
import { git, gitNames, type GitOptions } from './git';
import { findGitFolder } from './work-tree/location';

/** A path in which HEAD, the index and the working tree do not all agree. */
export interface Change {
  /** Relative to the root, with forward slashes. */
  name: string;
  /** Whether the commit adds or changes it. */
  isStaged: boolean;
  /** Whether the commit removes it. */
  isRemoved: boolean;
  /** Whether its working file differs from the index. */
  isUnstaged: boolean;
  /** Its mode and hash. Absent where the commit will have no such file, as after `git add --intent-to-add`. */
  entry?: string;
}

/** By name, all that the commit changes. The entry of a file that it removes is empty. */
export function entriesIn(changes: Change[]): Map<string, string> {
  const inCommit = changes.filter(({ isStaged, isRemoved }) => isStaged || isRemoved);
  return new Map(inCommit.map(({ name, entry = '' }) => [name, entry]));
}

const STATUS = ['status', '--porcelain=v2', '-z', '-uno', '--no-renames'];
const CHANGED = /^1 (.)(.) (.)\S+ \d+ (\d+) \d+ \w+ (\w+) (.+)$/s;
const UNMERGED = /^u (?:\S+ ){9}(.+)$/s;
/** `git commit FILE` builds the commit in such an index, and keeps the next usual one in its lock. */
const PARTIAL_INDEX = /^next-index-\d+\.lock$/;
const STATUS_BYTES = 256 * 1024 * 1024;

/** The index that a commit is made from. No method starts more gits for more files. */
export class StagingArea {
  /** The caller's `env` has the PATH and the settings that the repository's filters need. */
  constructor(
    readonly root: string,
    private readonly options: Pick<GitOptions, 'indexFile' | 'env'> = {},
  ) {}

  get file(): string {
    return this.options.indexFile ?? join(findGitFolder(this.root) ?? this.root, 'index');
  }

  /** Submodules are left out, and so are the files that git is told not to look at. */
  async changes(): Promise<Change[]> {
    const args = [...STATUS, '--ignore-submodules=all'];
    const output = await gitNames(this.root, args, { ...this.options, maxBytes: STATUS_BYTES });
    return output.split('\0').flatMap((line) => {
      const [, conflicted] = UNMERGED.exec(line) ?? [];
      if (conflicted) throw new Error(`${conflicted} has a conflict. Resolve it, and stage it.`);
      const [, staged = '', unstaged, kind, mode = '', hash = '', name] = CHANGED.exec(line) ?? [];
      if (name === undefined || kind === 'S') return [];
      return {
        name,
        isStaged: 'AMT'.includes(staged),
        isRemoved: staged === 'D',
        isUnstaged: unstaged !== '.',
        entry: Number(mode) === 0 ? undefined : `${mode} ${hash}`,
      };
    });
  }

  /** The files marked `--skip-worktree` or `--assume-unchanged`. */
  async overlooked(): Promise<string[]> {
    const options = { ...this.options, maxBytes: STATUS_BYTES };
    const lines = (await gitNames(this.root, ['ls-files', '-v', '-z'], options)).split('\0');
    return lines.flatMap((line) => (/^[Sa-z] /.test(line) ? line.slice(2) : []));
  }

  /** Writes these files below `folder` as a checkout would, through filters and line endings. */
  async copyTo(folder: string, names: string[]): Promise<void> {
    const args = ['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'];
    if (names.length > 0) await git(this.root, args, { ...this.options, input: listOf(names) });
  }

  /** Whether git stores this file the same with either kind of line end. */
  async evensLineEnds(name: string): Promise<boolean> {
    const hashOf = (input: string): Promise<string> =>
      git(this.root, ['hash-object', '--stdin', `--path=${name}`], { ...this.options, input });
    return (await hashOf('line\n')) === (await hashOf('line\r\n'));
  }

  stage(names: string[]): Promise<void> {
    return this.update(['--remove', '-z', '--stdin'], names);
  }

  reset(entries: { name: string; entry: string }[]): Promise<void> {
    const lines = entries.map(({ name, entry }) => `${entry}\t${name}`);
    return this.update(['-z', '--index-info'], lines);
  }

  async isSameAsHead(): Promise<boolean> {
    const args = ['diff', '--cached', '--name-only', '--no-renames', '--ignore-submodules=none'];
    return (await git(this.root, args, this.options)) === '';
  }

  private async update(flags: string[], lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    const { indexFile: own, env } = this.options;
    const isPartial = own !== undefined && PARTIAL_INDEX.test(basename(own));
    for (const indexFile of isPartial ? [own, join(dirname(own), 'index.lock')] : [own]) {
      // An interrupted git removes its locks. To write one anew would lock the repository for good.
      if (indexFile !== undefined && !existsSync(indexFile)) return;
      await git(this.root, ['update-index', ...flags], { indexFile, env, input: listOf(lines) });
    }
  }
}

function listOf(lines: string[]): Buffer {
  return encodeNames(`${lines.join('\0')}\0`);
}
