// What git knows of files, asked of the repository that holds them. For the judging of one call.
import { basename, dirname, join } from 'node:path';
import { namesIn, statOf } from '../../base/file-stats';
import { realPath } from '../../base/paths';
import { git } from '../../git/git';

/** Past it, git is taken not to know. */
const MAX_GIT_CALLS = 80;

export interface Change {
  path: string;
  /** git's two letters for the staging area and the file, such as ` M`, `??` or `!!`. */
  state: string;
}

/** The top of the innermost work tree around a path, which may be a submodule or a clone inside another. */
export function holderOf(path: string): string | undefined {
  if (statOf(join(path, '.git'))) return path;
  return dirname(path) === path ? undefined : holderOf(dirname(path));
}

/** With the links on the way to it resolved, and in the letter case that the disk has. */
export function nameOnDisk(path: string): string {
  return spelledAsListed(join(realPath(dirname(path)), basename(path)));
}

function spelledAsListed(path: string): string {
  const [folder, name] = [dirname(path), basename(path)];
  if (folder === path) return path;
  const upper = name.toUpperCase();
  // Where the other case is not found too, the disk tells them apart, and need not be listed.
  const isLoose = statOf(path) && statOf(join(folder, name === upper ? name.toLowerCase() : upper));
  const names = isLoose && upper !== name.toLowerCase() ? namesIn(folder) : [];
  const listed = names.includes(name) ? name : names.find((one) => one.toUpperCase() === upper);
  return join(spelledAsListed(folder), listed ?? name);
}

export class Repositories {
  private readonly answers = new Map<string, Promise<string | undefined>>();

  get isExhausted(): boolean {
    return this.answers.size >= MAX_GIT_CALLS;
  }

  /** Undefined if git cannot say. */
  ask(folder: string, args: string[]): Promise<string | undefined> {
    const key = [folder, ...args].join('\0');
    let answer = this.answers.get(key);
    if (!answer && !this.isExhausted) {
      answer = git(folder, args).catch(() => undefined);
      this.answers.set(key, answer);
    }
    return answer ?? Promise.resolve(undefined);
  }

  /** For output that `-z` separates. */
  async list(folder: string, args: string[]): Promise<string[] | undefined> {
    return (await this.ask(folder, args))?.split('\0').filter(Boolean);
  }

  /** The files that differ from their commit, or have none. Undefined if git cannot say. */
  async changes(
    folder: string,
    pathspecs: string[],
    which: 'tracked' | 'all',
  ): Promise<Change[] | undefined> {
    const top = holderOf(realPath(folder));
    if (top === undefined) return undefined;
    const kinds =
      which === 'all'
        ? ['--untracked-files=all', '--ignored=matching', '--ignore-submodules=none']
        : ['--untracked-files=no', '--ignore-submodules=untracked'];
    const [changed, tracked] = await Promise.all([
      this.list(folder, [
        'status',
        '--porcelain',
        '-z',
        '--no-renames',
        ...kinds,
        '--',
        ...pathspecs,
      ]),
      this.list(folder, ['ls-files', '-z', '-v', '--full-name', '--', ...pathspecs]),
    ]);
    if (!changed || !tracked) return undefined;
    // `status` is silent about a file that git was told to assume unchanged, or to skip.
    const unwatched = tracked
      .filter((line) => /^[a-zS]/.test(line))
      .map((line) => ({ path: join(top, line.slice(2)), state: ' M' }))
      .filter(({ path }) => statOf(path));
    return changed
      .map((line) => ({ path: join(top, line.slice(3), '.'), state: line.slice(0, 2) }))
      .concat(unwatched);
  }
}
