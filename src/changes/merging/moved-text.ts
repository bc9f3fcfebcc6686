// A run that moves text makes two changes. Undoing only the one that added it would lose the text.
import type { Version } from '../store/content';
import type { Edit } from '../store/kept-run';
import type { Store } from '../store/store';

/** The lines that `from` has and `to` lacks, leaving out those that say nothing, such as a lone brace. */
export function linesLost(store: Store, from: Version, to: Version): string[] {
  const kept = new Set(linesWithWords(store, to));
  return linesWithWords(store, from).filter((line) => !kept.has(line));
}

/** What these edits took out of their file. */
export function linesTaken(store: Store, edits: Edit[]): string[] {
  return edits.flatMap(({ before, after }) => linesLost(store, before, after));
}

function linesWithWords(store: Store, version: Version): string[] {
  const lines = store.read(version)?.bytes.toString('latin1').split('\n') ?? [];
  return lines.map((line) => line.trim()).filter((line) => /[\w\x80-\xff]/.test(line));
}
