// The files that a path of a call stands for, which only the disk can tell.
import type { Dirent } from 'node:fs';
import { join, parse, sep } from 'node:path';
import { entriesOf } from '../base/file-stats';
import { compileName } from '../base/glob';
import { realPath } from '../base/paths';
import { isComputed } from './computed';

const MAX_ENTRIES = 20_000;
const NOT_ENTERED = new Set(['node_modules', '.git']);

export function hasWildcard(path: string): boolean {
  return /[*?[]/.test(path);
}

/** Looks at the disk for one call, and stops looking after a fixed number of entries. */
export class DiskPaths {
  /** Set once something was left unseen. */
  isCutShort = false;
  private left = MAX_ENTRIES;
  private readonly listings = new Map<string, Dirent[]>();
  private readonly known = new Map<string, string[]>();

  /** The path itself, what its wildcards match, and where their links lead. */
  namesOf(path: string): string[] {
    let names = this.known.get(path);
    if (names) return names;
    const matches = hasWildcard(path) && !isComputed(path) ? this.expand(path) : [];
    const isPlain = !hasWildcard(path) && !isComputed(path) && path.length < 4096;
    const real = (isPlain ? [path] : matches.slice(0, 200)).map(realPath);
    names = [...new Set([path, ...matches, ...real])];
    this.known.set(path, names);
    return names;
  }

  /** Nearest first, without what is in `node_modules` and `.git`. */
  below(folder: string, isSkipped?: (path: string) => boolean): string[] {
    const found: string[] = [];
    const folders = [folder];
    for (const next of folders)
      for (const entry of this.list(next)) {
        if (isSkipped?.(join(next, entry.name))) continue;
        found.push(join(next, entry.name));
        if (entry.isDirectory() && !NOT_ENTERED.has(entry.name))
          folders.push(join(next, entry.name));
      }
    return found;
  }

  /** What the wildcards match. The part after the last of them need not exist. */
  expand(pattern: string): string[] {
    const { root } = parse(pattern);
    const segments = pattern.slice(root.length).split(sep);
    let paths = [root];
    for (let at = 0; at < segments.length && paths.length > 0; at++) {
      const segment = segments[at] ?? '';
      if (segment === '**') {
        // This is how `find` and searches are written down, and they see hidden files too.
        const matches = nameTest(segments.at(-1) ?? '*');
        const all = paths.flatMap((path) => this.below(path));
        return all.filter((path) => matches(path.slice(path.lastIndexOf(sep) + 1)));
      }
      const matches = hasWildcard(segment) ? nameTest(segment) : undefined;
      paths = paths.flatMap((path) =>
        matches
          ? this.list(path).flatMap(({ name }) =>
              (segment.startsWith('.') || !name.startsWith('.')) && matches(name)
                ? join(path, name)
                : [],
            )
          : join(path, segment),
      );
    }
    return paths;
  }

  private list(folder: string): Dirent[] {
    if (this.left <= 0) {
      this.isCutShort = true;
      return [];
    }
    const entries = this.listings.get(folder) ?? entriesOf(folder);
    this.listings.set(folder, entries);
    this.left -= entries.length + 1;
    return entries;
  }
}

function nameTest(pattern: string): (name: string) => boolean {
  if (process.platform !== 'win32') return compileName(pattern);
  const matches = compileName(pattern.toLowerCase());
  return (name) => matches(name.toLowerCase());
}
