// A three-way merge on the `diff` library's edit scripts. The merge libraries and git's own refuse
// changes to neighbouring lines, and so would refuse a change to the line above the one being typed.
import { diffArrays } from 'diff';
import { withoutLayout } from './layout';
import { decodeText, encodeLike } from './text';

/** Comparing texts that have little in common takes minutes, and would stall the engine. */
const COMPARE_MS = 1000;

/** Lines `from` up to `to` of the base become `lines`. */
export interface Hunk {
  from: number;
  to: number;
  lines: string[];
}

/**
 * What becomes of two changes in one place. `keep both` is for two texts that are both a person's.
 * `keep new lines` does so only where both add lines and change none.
 */
export type OnClash = 'refuse' | 'keep new lines' | 'keep both';

/** Makes both changes to `base`, or says why that cannot be done. */
export function mergeLines(
  base: Buffer,
  ours: Buffer,
  theirs: Buffer,
  onClash: OnClash = 'refuse',
): Buffer | string {
  if (ours.equals(base) || ours.equals(theirs)) return theirs;
  if (theirs.equals(base)) return ours;
  const sides = [base, ours, theirs];
  // In latin1 each byte is a character, so any encoding without NUL bytes comes back as it was.
  const isWide = sides.some((bytes) => bytes.includes(0));
  const [was, mine, yours] = sides.map((bytes) =>
    isWide ? decodeText(bytes).text : bytes.toString('latin1'),
  );
  if (was === undefined || mine === undefined || yours === undefined)
    return 'It has changed since, and cannot be merged line by line.';
  const lines = linesOf(was);
  const [left, right] = [mine, yours].map((side) => hunksOf(lines, linesOf(side)));
  if (!left || !right) return 'It has changed too much to be merged.';
  const hunks = [...left, ...right].flatMap((hunk) =>
    onClash === 'keep both' ? apartFromLayout(lines, hunk) : hunk,
  );
  const merged = applyBoth(lines, hunks.flatMap(lineByLine), onClash);
  if (!merged) return 'The same lines have changed since.';
  const text = joinLines(merged);
  return isWide ? encodeLike(theirs, text) : Buffer.from(text, 'latin1');
}

/** With their line ends. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Undefined if the two have too little in common to be compared in time. */
export function hunksOf(base: string[], changed: string[]): Hunk[] | undefined {
  const parts = diffArrays(base, changed, { timeout: COMPARE_MS });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const next = added ? at : at + value.length;
    if (added || removed) {
      const last = hunks.at(-1);
      const lines = added ? value : [];
      if (last?.to === at) Object.assign(last, { to: next, lines: last.lines.concat(lines) });
      else hunks.push({ from: at, to: next, lines });
    }
    at = next;
  }
  return hunks;
}

/** Splits off the first and last lines if they were only laid out anew, which would else be kept from both sides. */
function apartFromLayout(base: string[], { from, to, lines }: Hunk): Hunk[] {
  const [old, fresh] = [base.slice(from, to).map(withoutLayout), lines.map(withoutLayout)];
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const rest = lines.length - tail;
  return [
    { from, to: from + head, lines: lines.slice(0, head) },
    { from: from + head, to: to - tail, lines: lines.slice(head, rest) },
    { from: to - tail, to, lines: lines.slice(rest) },
  ].filter((hunk) => hunk.to > hunk.from || hunk.lines.length > 0);
}

/** A formatter changes each line in its place, and so leaves room for a new line between two of them. */
function lineByLine(hunk: Hunk): Hunk[] {
  const { from, to, lines } = hunk;
  if (lines.length !== to - from) return [hunk];
  return lines.map((line, at) => ({ from: from + at, to: from + at + 1, lines: [line] }));
}

/** Two hunks clash if they touch the same line, or insert different lines at the same place. */
function applyBoth(base: string[], hunks: Hunk[], onClash: OnClash): string[] | undefined {
  const pieces: string[][] = [];
  let last: Hunk | undefined;
  let end = 0;
  for (const hunk of hunks.sort((a, b) => a.from - b.from || a.to - b.to)) {
    const isSamePlace = hunk.from === last?.from && hunk.to === last.to;
    if (isSamePlace && hunk.lines.join('') === last?.lines.join('')) continue;
    const isClash = isSamePlace || hunk.from < end;
    const bothOnlyAdd = isSamePlace && hunk.from === hunk.to;
    const isKept = onClash === 'keep both' || (onClash === 'keep new lines' && bothOnlyAdd);
    if (isClash && !isKept) return undefined;
    if (isClash) pieces.push(both(pieces.pop() ?? [], hunk.lines));
    else pieces.push(base.slice(end, hunk.from), hunk.lines);
    last = hunk;
    end = Math.max(end, hunk.to);
  }
  return [...pieces, base.slice(end)].flat();
}

/** If one has all the lines of the other, in their order, it is enough. A line that only begins as another may be a new one. */
function both(one: string[], other: string[]): string[] {
  const [fewer, more] = one.length < other.length ? [one, other] : [other, one];
  const found = more.reduce((count, line) => count + Number(line === fewer[count]), 0);
  return found === fewer.length ? more : [...one, ...other];
}

/** A line that was the last of its file may have no end, and must not run into the next. */
function joinLines(lines: string[]): string {
  const end = lines.some((line) => line.endsWith('\r\n')) ? '\r\n' : '\n';
  return lines
    .map((line, at) => (line.endsWith('\n') || at === lines.length - 1 ? line : line + end))
    .join('');
}
