// On a disk that ignores letter case, a file that was renamed from `a` to `A` is still found as `a`.
import { basename, dirname } from 'node:path';
import { statOf } from '../../base/file-stats';
import { speller } from '../../git/aside/spelling';

/** Those of the paths that another of them spells in other letter case. */
export function twinsAmong(paths: Iterable<string>): Set<string> {
  const spellings = new Map<string, string[]>();
  for (const path of new Set(paths))
    spellings.set(path.toLowerCase(), [...(spellings.get(path.toLowerCase()) ?? []), path]);
  return new Set([...spellings.values()].filter(({ length }) => length > 1).flat());
}

/** The highest part of the path that its folder lists only in other letter case, if there is one. */
export function misspelledPart(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  const name = basename(path);
  const isMisspelled =
    statOf(path) !== undefined && speller(folder)(name).normalize() !== name.normalize();
  return misspelledPart(folder) ?? (isMisspelled ? path : undefined);
}

/** Whether the file is also found in other letter case. */
export function ignoresCase(folder: string, name: string): boolean {
  const other = name === name.toUpperCase() ? name.toLowerCase() : name.toUpperCase();
  return other !== name && statOf(`${folder}/${other}`) !== undefined;
}
