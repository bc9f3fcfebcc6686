import { homedir } from 'node:os';
import { expand } from 'brace-expansion';
import { LIMITS } from './limits';
import { posixPath } from './paths';
import { matchSequence, type Part } from './wildcards';

const MAX_ALTERNATIVES = LIMITS.globAlternatives;

const TOKEN =
  /\[(?:[!^]|(?![!^]))(?:\]|(?!\]))(?:\[:\w+:\]|\\[^]|(?!\[:\w+:\])[^\]\\])*\]|\\?[^]/gu;
const MEMBER = /\[:(\w+):\]|\\?([^])(?:-\\?([^]))?/gu;
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: /[a-zA-Z\d]/,
    alpha: /[a-zA-Z]/,
    blank: /[ \t]/,
    cntrl: /[^ -~\P{ASCII}]/u,
    digit: /\d/,
    graph: /[!-~]/,
    lower: /[a-z]/,
    print: /[ -~]/,
    punct: /[!-/:-@[-`{-~]/,
    space: /[ \t\n\r]/,
    upper: /[A-Z]/,
    xdigit: /[a-fA-F\d]/,
  }),
);

/** The names that a path is made of. */
type Names = string[];

interface Rule {
  excludes: boolean;
  matches: (names: Names) => boolean;
}

/** Lets many hooks compile the globs that they have in common once, and split each path once. */
export class KnownGlobs {
  private readonly rules = new Map<string, Rule>();
  private last = { path: '', names: [''] };

  ruleFor(glob: string): Rule {
    const rule = this.rules.get(glob) ?? compileRule(glob);
    this.rules.set(glob, rule);
    return rule;
  }

  namesIn(path: string): Names {
    if (path !== this.last.path) this.last = { path, names: path.normalize().split('/') };
    return this.last.names;
  }
}

/**
 * Globs as in `.gitignore`, with braces: the last one that matches a path decides.
 * Glob libraries compile to regexes, which backtrack for seconds on a name such as `a-a-a-…`.
 * A path that starts with `/` lies outside the folder: only a glob that matches at any depth, or that
 * starts with `/` or `~/`, can match it.
 * This takes at most the pattern's length times the path's.
 */
export function compileGlobs(
  globs: readonly string[],
  known = new KnownGlobs(),
): (relativePath: string) => boolean {
  const rules = globs.map((glob) => known.ruleFor(glob));
  const startsWithAll = rules.every((rule) => rule.excludes);
  return (path) => {
    const names = known.namesIn(path);
    const rule = rules.findLast(({ matches }) => matches(names));
    return rule ? !rule.excludes : startsWithAll && !/^\.\.(?:\/|$)/.test(path);
  };
}

/** It remembers its last answer, as each hook that shares it asks about the same path. */
function compileRule(glob: string): Rule {
  const excludes = glob.startsWith('!');
  const alternatives = expandBraces(excludes ? glob.slice(1) : glob).map(compileGlob);
  let lastNames: Names | undefined;
  let lastAnswer = false;
  const matches = (names: Names): boolean => {
    if (names === lastNames) return lastAnswer;
    lastNames = names;
    return (lastAnswer = alternatives.some((test) => test(names)));
  };
  return { excludes, matches };
}

function expandBraces(glob: string): string[] {
  const alternatives = glob.includes('{') ? expand(glob, { max: MAX_ALTERNATIVES + 1 }) : [glob];
  if (alternatives.length <= MAX_ALTERNATIVES) return alternatives;
  throw new Error(`has over ${MAX_ALTERNATIVES} alternatives. Use * for some of them.`);
}

function compileGlob(written: string): (names: string[]) => boolean {
  const glob = written.startsWith('~/') ? `/${posixPath(homedir())}${written.slice(1)}` : written;
  const isFolder = glob.endsWith('/');
  const isAnchored = glob.slice(0, -1).includes('/');
  const segments = glob
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.')
    .map((segment) => segment.replace(/^\*{3,}$/, '**'));
  const levelsUp = countParents(segments);
  const parts = segments.map((segment): Part => (segment === '**' ? 'many' : compileName(segment)));
  if (!isAnchored) parts.unshift('many');
  // A wildcard in an anchored glob must not stand for the root of the disk.
  const isFree = !isAnchored || segments[0] === '**' || glob.startsWith('/');
  if (segments.at(-1) === '**') parts.push(() => true);
  if (isFolder) parts.push(() => true);
  // What matches a folder matches everything in it.
  parts.push('many');
  return (all) => {
    if (all[0] === '' && !isFree) return false;
    const names = all[0] === '' && glob.startsWith('/') ? all.filter(Boolean) : all;
    return countParents(names) === levelsUp && matchSequence(parts, names);
  };
}

export function compileName(segment: string): (name: string) => boolean {
  const pattern = segment.normalize();
  if (!/[*?[\\]/.test(pattern)) return (name) => name === pattern;
  const tokens = pattern.match(TOKEN) ?? [];
  const parts = tokens.map((token): Part => {
    if (token === '*') return 'many';
    if (token === '?') return () => true;
    if (token.length > 2 && token.startsWith('[')) return compileClass(token.slice(1, -1));
    const literal = token.length > 1 ? token.replace(/^\\/, '') : token;
    return (char) => char === literal;
  });
  return (name) => matchSequence(parts, Array.from(name));
}

function compileClass(body: string): (char: string) => boolean {
  const isNegated = /^[!^]/.test(body);
  const members = [...body.slice(isNegated ? 1 : 0).matchAll(MEMBER)];
  return (char) =>
    members.some(([, name, low = '', high = low]) =>
      name ? POSIX_CLASSES.get(name)?.test(char) : char === low || (low < char && char <= high),
    ) !== isNegated;
}

function countParents(names: string[]): number {
  return names.lastIndexOf('..') + 1;
}
