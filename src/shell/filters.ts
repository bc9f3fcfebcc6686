// A hook's `commands`, `reads` and `writes`. `any` errs towards a match, and `every` against one.
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { compileGlobs } from '../base/glob';
import { isInside, posixPath, realPath, relativePosix } from '../base/paths';
import { matchesStrictly, matchLoosely, parsePattern, type Match } from './command-pattern';
import { COMPUTED, isComputed } from './computed';
import { DiskPaths } from './disk-paths';
import { has } from './options';
import { isRead, type CallReading, type Command, type PathUse } from './reading';

export type { Match } from './command-pattern';

export function matchCommands(
  patterns: string[],
  { commands, unreadable }: CallReading,
  how: 'any' | 'every' = 'any',
): Match {
  const parsed = patterns.map(parsePattern);
  if (how === 'every') {
    const isNamed = (command: Command): boolean =>
      // Like a variable, `git -c` can make a command run any other.
      command.assignments.length === 0 &&
      isInside(commands[0]?.cwd ?? '', command.cwd) &&
      !isComputed(command.cwd) &&
      !(command.program === 'git' && has(command, 'config')) &&
      parsed.some(
        (pattern, index) =>
          matchesStrictly(pattern, command) &&
          // `./npm` is not `npm`.
          (command.name === command.program || patterns[index]?.startsWith(command.name)),
      );
    const others = commands.filter(({ name }) => name !== 'cd');
    if (others.length === 0 || !others.every(isNamed)) return 'no';
    return unreadable !== undefined || others.some(({ args }) => args.some(isComputed))
      ? 'maybe'
      : 'yes';
  }
  const matches = commands.flatMap((command) => parsed.map((one) => matchLoosely(one, command)));
  return best(matches, unreadable);
}

export function matchPaths(
  globs: string[],
  base: string,
  uses: PathUse[],
  { unreadable }: CallReading,
  how: 'any' | 'every' = 'any',
): Match {
  const matches = (how === 'any' ? matcherByAnyName : pathMatcher)(globs, base);
  const disk = new DiskPaths();
  if (how === 'every') {
    const isCovered = ({ path, isDeep }: PathUse): boolean =>
      !isComputed(path) && disk.namesOf(path).every((name) => matches(name, isDeep));
    if (uses.length === 0 || !uses.every(isCovered)) return 'no';
    return unreadable !== undefined || disk.isCutShort ? 'maybe' : 'yes';
  }
  const tops = globs.filter((glob) => !glob.startsWith('!')).map((glob) => topOf(glob, base));
  const matchOne = (use: PathUse): Match => {
    const { path, isDeep } = use;
    if (isComputed(path)) return matchComputed(use, tops, matches);
    const names = disk.namesOf(path);
    if (names.some((name) => matches(name, isDeep || use.how === 'edit'))) return 'yes';
    // A search of the whole project is not a read of each file in it.
    if (!isDeep || (isRead(use) && isInside(path, base))) return 'no';
    const holdsTop = (name: string): boolean =>
      tops.some((top) => top !== undefined && top !== base && isInside(name, top));
    if (names.some(holdsTop)) return 'yes';
    return names.some((name) => disk.below(name).some((file) => matches(file))) ? 'yes' : 'no';
  };
  const found = uses.map(matchOne);
  return best(disk.isCutShort ? [...found, 'maybe'] : found, unreadable);
}

/** Takes absolute paths. With `asFolder`, a folder counts as something in it too. */
export function pathMatcher(
  globs: string[],
  base: string,
): (path: string, asFolder?: boolean) => boolean {
  const test = compileGlobs(globs.map(folded));
  const real = realPath(base);
  return (path, asFolder = false) => {
    const folder = [base, real].find((one) => !path.startsWith(COMPUTED) && isInside(one, path));
    const name = folded(
      folder ? relativePosix(folder, path) : posixPath(path).replace(/^\/?/, '/'),
    );
    return name !== '' && (test(name) || (asFolder && test(`${name}/${COMPUTED}`)));
  };
}

/** A glob may also name a file of the folder from the root or the home folder, and a neighbour with `..`. */
export function matcherByAnyName(globs: string[], base: string): ReturnType<typeof pathMatcher> {
  const matches = pathMatcher(globs, base);
  const rooted = globs.flatMap((glob) => {
    const [, not = '', start = '', rest = ''] =
      /^(!?)(~(?=\/)|(?:\.\.\/)+|(?=\/))(.*)$/.exec(glob) ?? [];
    const top = start.startsWith('.') ? `/${posixPath(resolve(base, start))}/` : start;
    return rest === '' ? (glob.match(/^!.*/) ?? []) : `${not}${top}${rest}`;
  });
  if (rooted.every((glob) => glob.startsWith('!'))) return matches;
  const test = compileGlobs(rooted.map(folded));
  return (path, asFolder) =>
    matches(path, asFolder) || test(folded(posixPath(path).replace(/^\/?/, '/')));
}

function matchComputed(
  { path, how }: PathUse,
  tops: (string | undefined)[],
  matches: (path: string) => boolean,
): Match {
  if (matches(path)) return 'yes';
  if (how === 'mention') return 'no';
  const start = folded(path.slice(0, path.indexOf(COMPUTED)));
  const isNameOpen = isComputed(basename(path));
  const mayReach = (top: string | undefined): boolean =>
    top === undefined ? isNameOpen : folded(top).startsWith(start) || start.startsWith(folded(top));
  return tops.some(mayReach) ? 'maybe' : 'no';
}

/** The path that all matches of a glob lie at or below. A glob for any depth has none. */
function topOf(glob: string, base: string): string | undefined {
  if (!glob.slice(0, -1).includes('/') || glob.startsWith('**')) return undefined;
  const segments = glob.split('/');
  const end = segments.findIndex((segment) => /[*?[{]/.test(segment));
  const literal = segments.slice(0, end < 0 ? undefined : end).join('/');
  return literal.startsWith('~')
    ? join(homedir(), literal.slice(1))
    : resolve(base, `./${literal}`);
}

function best(matches: Match[], unreadable: string | undefined): Match {
  if (matches.includes('yes')) return 'yes';
  return unreadable !== undefined || matches.includes('maybe') ? 'maybe' : 'no';
}

/** Windows takes a name in any case, and either separator. The home folder is folded with the rest. */
function folded(text: string): string {
  if (process.platform !== 'win32') return text;
  return posixPath(
    text.replace(/^(!?)~(?=[\\/])/, (_all, not: string) => `${not}/${homedir()}`),
  ).toLowerCase();
}
