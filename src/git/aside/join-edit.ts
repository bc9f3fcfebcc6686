// Joins the versions that one file had while it was aside.
import {
  isLink,
  mergeContents,
  mergeModes,
  readContent,
  type Content,
} from '../../base/file-content';
import { isLayoutOnly } from '../../base/layout';
import { hunksOf, linesOf, type Hunk } from '../../base/merge-lines';
import { changesKept } from './changes-kept';
import { statOf } from './moves';

/** Larger files are not read to be merged. */
export const MAX_BYTES = 256 * 1024 * 1024;

/** Undefined if nothing is there, or nothing that can be merged. */
export function mergeableAt(path: string): Content | undefined {
  const stats = statOf(path);
  const isMergeable = stats && (stats.isFile() || isLink(stats)) && stats.size <= MAX_BYTES;
  return isMergeable ? readContent(path, stats) : undefined;
}

/** Both changes to `base`, unless they clash. Two writers that only added to the end, as to a log, do not. */
export function joinEdit(
  base: Content | undefined,
  older: Content | undefined,
  newer: Content | undefined,
): Content | undefined {
  if (!base || !older || !newer || [base, older, newer].some(isLink)) return undefined;
  const merged = mergeContents(base, newer, older);
  if (typeof merged !== 'string') return merged;
  const bytes = goesOnFrom(base, older, newer)
    ? newer.bytes
    : joinEnds(base.bytes, older.bytes, newer.bytes);
  return bytes && { bytes, mode: mergeModes(base, newer, older) };
}

/** As `joinEdit`, for a save. One that has the older changes is the whole result, even if a fixer has been over it. */
export function joinSave(
  base: Content | undefined,
  older: Content | undefined,
  save: Content | undefined,
): Content | undefined {
  const joined = joinEdit(base, older, save);
  if (!base || !older || !save || [base, older, save].some(isLink)) return joined;
  // Such a merge has doubled nothing, and may have a change of layout that the save lacks.
  if (joined && isLayoutOnly(joined.bytes, save.bytes)) return joined;
  return changesKept(base, older, save) === 'all'
    ? { bytes: save.bytes, mode: mergeModes(base, save, older) }
    : joined;
}

/** As `joinEdit`, for two texts of the person's: lines that clash stay side by side. Undefined if they are no text. */
export function keepBoth(base: Content, older: Content, newer: Content): Content | undefined {
  const merged = mergeContents(base, older, newer, 'keep both');
  return typeof merged === 'string' ? undefined : merged;
}

/** Whether `newer` is `older` with more typed into it, as from an editor that never loaded the staged text. */
function goesOnFrom(...sides: [base: Content, older: Content, newer: Content]): boolean {
  const [base = [], older = [], newer = []] = sides.map(({ bytes }) =>
    linesOf(bytes.toString('latin1')),
  );
  const kept = new Set(older);
  const removed = new Set(base.filter((line) => !kept.has(line)));
  const typed = hunksOf(older, newer);
  if (!typed) return false;
  // A removed line may be one of several that are alike, so the count of changes must show it too.
  const size = (hunks: Hunk[] = []): number =>
    hunks.reduce((sum, { from, to, lines }) => sum + Math.max(to - from, lines.length), 0);
  return (
    size(typed) <= size(hunksOf(base, newer)) &&
    typed.every(
      ({ from, to, lines }) =>
        !lines.some((line) => removed.has(line)) &&
        isSpreadOver(older.slice(from, to).join(''), lines.join('')),
    )
  );
}

/** Whether `text` has all these characters, in their order. */
function isSpreadOver(characters: string, text: string): boolean {
  let found = 0;
  for (const character of text) if (character === characters[found]) found++;
  return found === characters.length;
}

function joinEnds(base: Buffer, older: Buffer, newer: Buffer): Buffer | undefined {
  if (!startsWith(older, base) || !startsWith(newer, base)) return undefined;
  if (startsWith(newer, older)) return newer;
  // An unfinished line may be a new one, which only begins as one in `older` does.
  const known = startsWith(older, newer) ? newer.lastIndexOf(10) + 1 : 0;
  const added = newer.subarray(Math.max(base.length, known));
  if (added.length === 0) return older;
  const areWholeLines = [base, older].every((bytes) => (bytes.at(-1) ?? 10) === 10);
  return areWholeLines ? Buffer.concat([older, added]) : undefined;
}

export function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}
