// What the person is told about their unstaged work.
import { spellNames } from '../../base/file-names';
import type { PutBack } from './put-back';

const MAX_NAMED = 10;

export function notesOn({ merged, unfixed, kept }: PutBack): string[] {
  const versions = (isUnstaged: boolean): PutBack['kept'] =>
    kept.filter((file) => file.isUnstaged === isUnstaged);
  const where = (files: PutBack['kept']): string => listOf(files.map(({ path }) => path));
  const [stuck, displaced] = [versions(true), versions(false)];
  return [
    ...noteOn(
      merged,
      (names) => `${names} changed while unstaged work was aside. Both changes are there now.`,
    ),
    ...noteOn(
      unfixed,
      (names) =>
        `A fix clashed with your unstaged work in ${names}. It is staged, but was not merged into the working file.`,
    ),
    ...noteOn(
      [...new Set(displaced.map(({ name }) => name))],
      (names) =>
        `${names} changed while unstaged work was aside. Your work is back, and the changed version is kept: ${where(displaced)}`,
    ),
    ...noteOn(
      stuck.map(({ name }) => name),
      (names) =>
        `Your unstaged work on ${names} is not back, since newer work is in its place. Merge it by hand from ${where(stuck)}`,
    ),
  ];
}

/** One note for all of these files, or none if there are none. */
export function noteOn(names: string[], write: (list: string) => string): string[] {
  return names.length === 0 ? [] : [write(listOf(names))];
}

function listOf(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return spellNames(names.toSorted().slice(0, MAX_NAMED).join(', ')) + more;
}
