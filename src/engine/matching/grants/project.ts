// Where a granted call may reach: the project, and the places outside it that the rule spells out.
import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { compileName } from '../../../base/glob';
import { isInside, realPath, relativePosix } from '../../../base/paths';
import type { HookEvent } from '../../../model/events/event';
import { isComputed, pathAt } from '../../../shell/computed';
import { DiskPaths, hasWildcard } from '../../../shell/disk-paths';
import { pathMatcher } from '../../../shell/filters';
import { basesOf } from '../event-paths';

/** What is written in these is run later, by git or by an agent. */
const RUN_LATER = /(?:^|\/)\.(?:git|husky|kiro|kition|claude|codex|gemini|github|vscode)(?:\/|$)/i;
/** An address, a file of further arguments, or a `..` that a link before it could lead anywhere. */
const NO_PLAIN_PATH = /:\/\/|^@|^\w+@[^/]*:|^[\w-]+=[/~.]|(?:^|\/)(?!\.\.?\/)[^/]+\/\.\.(?:\/|$)/;

export class Project {
  private readonly disk = new DiskPaths();
  private readonly bases: string[];
  private readonly roots: string[];

  constructor(event: HookEvent) {
    this.bases = basesOf(event);
    // Global hooks can run with the home folder as their workspace, and that is no project.
    this.roots = this.bases
      .map((base) => realPath(isInside(base, homedir()) ? event.cwd : base))
      .filter((root) => !isInside(root, realPath(homedir())));
  }

  /** Whether each file that the path stands for is in the project, or named by a glob from outside it. */
  holdsPath(path: string, globs: string[] = []): boolean {
    if (isComputed(path)) return false;
    const rooted = globs.filter((glob) => /^(?:!|~\/|\.\.\/|\/+[^*/])/.test(glob));
    const matches =
      rooted.some((glob) => !glob.startsWith('!')) && pathMatcher(rooted, this.roots[0] ?? sep);
    const isHeld = (name: string): boolean =>
      this.roots.some((root) => isInside(root, realPath(name))) || (matches && matches(name, true));
    return this.disk.namesOf(path).every(isHeld) && !this.disk.isCutShort;
  }

  /** The same for a word of a command that runs in `cwd`. */
  holdsWord(cwd: string, word: string, globs?: string[]): boolean {
    const mayGoUp = (name: string): boolean =>
      name.startsWith('.') && hasWildcard(name) && compileName(name)('..');
    if (NO_PLAIN_PATH.test(word) || word.split('/').some(mayGoUp)) return false;
    const folder = realPath(cwd);
    const path = pathAt(folder, word);
    const mayBeFlag = (name: string): boolean => relativePosix(folder, name).startsWith('-');
    if (hasWildcard(word.charAt(0)) && this.disk.namesOf(path).some(mayBeFlag)) return false;
    return this.holdsPath(path, globs);
  }

  /** Whether a path in the project is a link to somewhere else. */
  leadsOut(path: string, globs?: string[]): boolean {
    return this.bases.some((base) => isInside(base, path)) && !this.holdsPath(path, globs);
  }

  /** Whether a write there changes ordinary files, and not the project as a whole. */
  isOrdinary(path: string): boolean {
    return this.disk.namesOf(path).every((name) => {
      const real = realPath(name);
      const root = this.roots.find((one) => isInside(one, real));
      const below = root === undefined ? basename(real) : relativePosix(root, real);
      return below !== '' && !RUN_LATER.test(below);
    });
  }
}
