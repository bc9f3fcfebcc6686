// Whether what lies at a path can be had back once it is gone. git is asked only where the name does not decide.
import { basename, dirname, join, relative, sep } from 'node:path';
import { birthOf, statOf } from '../../base/file-stats';
import { isInside, realPath, relativePosix } from '../../base/paths';
import { withoutIgnored } from '../../git/ignored';
import { DiskPaths } from '../../shell/disk-paths';
import {
  isDataFile,
  isIrreplaceable,
  isRebuiltFile,
  isRebuiltName,
  isTemporary,
  isUsuallyOutput,
} from './file-kinds';
import { holderOf, type Change, type Repositories } from './repositories';

/** A new file that git does not know is taken for the agent's own. */
const FRESH_MS = 60 * 60 * 1000;
/** More names than this might not fit a command line, so git is asked about the whole repository. */
const MAX_PATHSPECS = 50;

export type Verdict = 'safe' | 'doubtful' | 'lost';

export function worstOf(verdicts: Verdict[]): Verdict {
  return verdicts.includes('lost') ? 'lost' : verdicts.includes('doubtful') ? 'doubtful' : 'safe';
}

/** Takes paths as `nameOnDisk` gives them. */
export class Removals {
  readonly disk = new DiskPaths();
  private realRoot: string | undefined;

  constructor(
    private readonly folder: string,
    private readonly repositories: Repositories,
  ) {}

  get root(): string {
    return (this.realRoot ??= realPath(this.folder));
  }

  /** `isNamed` says that the line picks these files out, and does not sweep them up with others. */
  async judge(paths: string[], isNamed: boolean): Promise<Verdict> {
    const byHolder = new Map<string | undefined, string[]>();
    for (const path of paths) {
      if (await this.isOutput(path)) continue;
      const stats = statOf(path);
      if (path === this.root || !isInside(this.root, path)) return 'lost';
      if (!stats || stats.isSymbolicLink()) continue;
      const top = holderOf(path);
      if (top === path || this.namesOf(path).includes('.git')) return 'lost';
      const group = byHolder.get(top) ?? [];
      byHolder.set(top, group);
      group.push(path);
    }
    const verdicts: Verdict[] = [];
    for (const [top, group] of byHolder) {
      const named = new Set(isNamed ? group : []);
      const changes = await (top === undefined
        ? this.unversioned(group)
        : this.changes(top, group));
      if (!changes) return 'lost';
      for (const change of changes) verdicts.push(await this.judgeChange(change, named));
    }
    return worstOf(verdicts);
  }

  /** Whether its name or its place says that it can be made again. */
  async isOutput(path: string): Promise<boolean> {
    const { root } = this;
    if (isInside(path, root)) return false;
    if (!isInside(root, path)) {
      // A name on the way to the project as well says nothing.
      return relative(root, path).split(sep).some(isRebuiltName) || isTemporary(path, root);
    }
    if (this.namesOf(path).includes('.git')) return path.endsWith('.lock');
    if (this.namesOf(path).includes('node_modules')) return true;
    // A repository in `tmp` or `vendor` has work of its own, so only the names within it count.
    const holder = holderOf(dirname(path));
    const top = holder !== undefined && isInside(root, holder) ? holder : root;
    const names = relativePosix(top, path).split('/');
    if (names.some(isRebuiltName) || isRebuiltFile(basename(path))) return true;
    const at = names.findIndex(isUsuallyOutput);
    if (at < 0 || isDataFile(path)) return false;
    const folder = join(top, ...names.slice(0, at + 1));
    if (!statOf(folder) || holder === undefined) return true;
    if (holderOf(path) === path) return this.isSpareClone(path);
    const pathspec = `:(literal,icase)${relativePosix(top, folder)}`;
    return (await this.repositories.ask(top, ['ls-files', '--', pathspec])) === '';
  }

  /** For what git ignores. That is built, unless it is or holds data, secrets or a repository. */
  isRebuiltIfIgnored(path: string): boolean {
    if (isIrreplaceable(path, this.namesOf(path))) return false;
    const inside = statOf(path)?.isDirectory() ? this.disk.below(path) : [];
    return !inside.some((file) => isDataFile(file) || basename(file) === '.git');
  }

  /** Whether a repository holds nothing that its remotes do not. */
  private async isSpareClone(top: string): Promise<boolean> {
    const ask = (line: string): Promise<string | undefined> =>
      this.repositories.ask(top, line.split(' '));
    return (
      (await ask('status --porcelain')) === '' &&
      (await ask('rev-list -1 HEAD --branches --glob=refs/stas[h] --not --remotes --tags')) === ''
    );
  }

  private async judgeChange({ path, state }: Change, named: Set<string>): Promise<Verdict> {
    const stats = statOf(path);
    if (!stats || stats.isSymbolicLink() || (await this.isOutput(path))) return 'safe';
    if (state === '!!' && this.isRebuiltIfIgnored(path)) return 'safe';
    const isUnknown = state === '??' && stats.isFile();
    if (isUnknown && stats.size === 0) return 'safe';
    if (!isUnknown || !named.has(path) || isIrreplaceable(path, this.namesOf(path))) return 'lost';
    return Date.now() - (birthOf(stats) ?? stats.mtimeMs) < FRESH_MS ? 'safe' : 'doubtful';
  }

  private async changes(top: string, paths: string[]): Promise<Change[] | undefined> {
    // The staging area may spell a name in another case than the disk does.
    const pathspecs = paths.map((path) => `:(literal,icase)${relativePosix(top, path)}`);
    const asked = paths.length > MAX_PATHSPECS ? [] : pathspecs;
    const changes = await this.repositories.changes(top, asked, 'all');
    const folded = new Set(paths.map(fold));
    const isMeant = (path: string): boolean =>
      folded.has(fold(path)) || (dirname(path) !== path && isMeant(dirname(path)));
    return changes?.flatMap(({ path, state }) =>
      // git names an ignored folder in place of the files in it.
      (isMeant(path) ? [path] : paths.filter((one) => isInside(path, one))).map((one) => ({
        path: one,
        state,
      })),
    );
  }

  /** Without a repository nothing is committed, but a `.gitignore` still tells what is built. */
  private async unversioned(paths: string[]): Promise<Change[] | undefined> {
    const kept = new Set(await withoutIgnored(this.root, paths));
    const changes = paths.flatMap((top) => {
      if (!kept.has(top)) return { path: top, state: '!!' };
      return [top, ...this.disk.below(top)]
        .filter((path) => !statOf(path)?.isDirectory() || basename(path) === '.git')
        .map((path) => ({ path, state: '??' }));
    });
    return this.disk.isCutShort ? undefined : changes;
  }

  private namesOf(path: string): string[] {
    return relativePosix(this.root, path).split('/');
  }
}

function fold(path: string): string {
  return path.normalize().toLowerCase();
}
