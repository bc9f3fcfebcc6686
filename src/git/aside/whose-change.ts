// The disk does not say whether a gate changed a file, or the person saved it while the gate ran.
import { linesOf } from '../../base/merge-lines';
import { mergeableAt, startsWith } from './join-edit';
import { fingerprintOf } from './moves';

const LAYOUT = /[ \t\r\n;,'"]+/g;
const NUMBER = /[\da-f]*\d[\da-f]*/gi;
/** Stands for the numbers in a line, and marks the line as new. */
const ANY = '\u0100';

/** Whether the change is such as a formatter makes. That is taken for a fixer's without a second run. */
export function isLayoutOnly(staged: Buffer, changed: Buffer): boolean {
  const words = (bytes: Buffer): string => bytes.toString('latin1').replace(LAYOUT, '');
  return words(staged) === words(changed);
}

/** For the paths of a file's staged text, and of what was found after each of two runs of a gate. */
export async function compareRuns(
  ...paths: [staged: string, first: string, second: string]
): Promise<'same' | 'alike' | 'appended' | 'different'> {
  if ((await fingerprintOf(paths[1])) === (await fingerprintOf(paths[2]))) return 'same';
  const [staged, first, second] = await Promise.all(paths.map(mergeableAt));
  if (!staged || !first || !second || !isSameChange(staged.bytes, first.bytes, second.bytes))
    return 'different';
  // It may be a program's log, of which every line counts.
  return startsWith(first.bytes, staged.bytes) ? 'appended' : 'alike';
}

/**
 * Whether two runs of a gate on the staged text made the same of it, which shows that the change is the
 * gate's. The numbers in new lines may differ, as a gate may write the time.
 */
export function isSameChange(staged: Buffer, first: Buffer, second: Buffer): boolean {
  if (first.equals(second)) return true;
  const lines = (bytes: Buffer): string[] =>
    linesOf(bytes.toString('latin1').replaceAll('\r\n', '\n'));
  const known = new Set(lines(staged));
  const shapeOf = (bytes: Buffer): string =>
    lines(bytes)
      .map((line) => (known.has(line) ? line : ANY + line.replace(NUMBER, ANY)))
      .filter((line, at, all) => !line.startsWith(ANY) || line !== all[at - 1])
      .join('');
  return shapeOf(first) === shapeOf(second);
}
