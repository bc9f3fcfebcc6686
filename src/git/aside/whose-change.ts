// The disk does not say whether a gate changed a file, or the person saved it while the gate ran.
import { isExecutable } from '../../base/file-content';
import { linesOf } from '../../base/merge-lines';
import { mergeableAt, startsWith } from './join-edit';
import { fingerprintOf } from './moves';

const NUMBER = /[\da-f]*\d[\da-f]*/gi;
/** Stands for the numbers in a line, and marks the line as new. */
const ANY = '\u0100';

/** For the paths of a file's staged text, and of what was found after each of two runs of a gate. */
export async function compareRuns(
  paths: [staged: string, first: string, second: string],
  gitEvensLineEnds: () => Promise<boolean>,
): Promise<'same' | 'alike' | 'appended' | 'different'> {
  if ((await fingerprintOf(paths[1])) === (await fingerprintOf(paths[2]))) return 'same';
  const [staged, first, second] = paths.map(mergeableAt);
  if (!staged || !first || !second || !isSameChange(staged.bytes, first.bytes, second.bytes))
    return 'different';
  // The first run had the person's file, whose line ends may be others than those of git's copy.
  const isOtherwiseEnded = first.bytes.includes('\r\n') !== second.bytes.includes('\r\n');
  if (
    isExecutable(first) !== isExecutable(second) ||
    (isOtherwiseEnded && !(await gitEvensLineEnds()))
  )
    return 'different';
  // It may be a program's log, of which every line counts.
  return startsWith(first.bytes, staged.bytes) ? 'appended' : 'alike';
}

/**
 * Whether two runs of a gate on the staged text made the same of it, which shows that the change is the
 * gate's. Numbers that both runs wrote may differ, as a gate may write the time.
 */
export function isSameChange(staged: Buffer, first: Buffer, second: Buffer): boolean {
  if (first.equals(second)) return true;
  const lines = (bytes: Buffer): string[] =>
    linesOf(bytes.toString('latin1').replaceAll('\r\n', '\n'));
  const known = new Set(lines(staged));
  const numbersIn = (text: string): string => ` ${text.match(NUMBER)?.join(' ') ?? ''} `;
  const stagedNumbers = numbersIn(staged.toString('latin1'));
  // If a run left a line's numbers as they were, any others in their place are the person's.
  const masked = (line: string): string =>
    stagedNumbers.includes(numbersIn(line)) ? line : line.replace(NUMBER, ANY);
  const shapeOf = (bytes: Buffer): string =>
    lines(bytes)
      .map((line) => (known.has(line) ? line : ANY + masked(line)))
      .filter((line, at, all) => !line.startsWith(ANY) || line !== all[at - 1])
      .join('');
  return shapeOf(first) === shapeOf(second);
}
