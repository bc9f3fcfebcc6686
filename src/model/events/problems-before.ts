// Tells the problems that an agent has caused from those that were there before.
import type { CheckedProblem } from '../contracts/editor-bridge';

/**
 * A file before the agent changed it: its `problems`, or if the editor had not checked that version, its
 * `lines`. With neither, every problem is new. It holds only marks, and so no text that needs redaction.
 */
export interface FileBefore {
  problems?: Pick<CheckedProblem, 'kind' | 'lineMark'>[];
  lines?: number[];
}

/** For each file that a call or a turn has written. */
export type ProblemsBefore = Record<string, FileBefore | undefined>;

/** A number for a text, which stays the same if only its white space changes. */
export function markOf(text: string): number {
  let mark = 0;
  for (const character of text.replace(/\s+/g, ''))
    mark = (Math.imul(mark, 65_599) + (character.codePointAt(0) ?? 0)) | 0;
  return mark;
}

/** Line numbers play no part, so a problem that has only moved is not new. */
export function newAmong(
  now: CheckedProblem[],
  { problems = [], lines }: FileBefore,
): CheckedProblem[] {
  const oldLines = new Set(lines);
  const unmatched = [...problems];
  const takeOld = (isSame: (old: (typeof problems)[number]) => boolean): boolean => {
    const index = unmatched.findIndex(isSame);
    return index >= 0 && unmatched.splice(index, 1).length > 0;
  };
  // Of several of one kind, the old ones are first of all those whose line reads as it did.
  return now
    .filter(({ lineMark }) => !oldLines.has(lineMark))
    .filter((it) => !takeOld((old) => old.kind === it.kind && old.lineMark === it.lineMark))
    .filter((it) => !takeOld((old) => old.kind === it.kind));
}
