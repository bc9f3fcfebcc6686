// Nothing tells us which version of a file a writer had read. But what it wrote is nearest to that one.
import { hunksOf, linesOf } from '../../base/merge-lines';

const WORD = /[\p{L}\p{N}]+/gu;
const SIGN = /[^\p{L}\p{N}\s]/gu;
/** Looking for a line's words reads the whole text. */
const MAX_LOOKED_FOR = 200;

type Counts = Map<string, number>;

/** A text, as it is compared with others. A formatter keeps its words, and most of its signs. */
export class Likeness {
  private counted: [words: Counts, signs: Counts] | undefined;

  constructor(readonly text: string) {}

  /** The place of the nearest of these, by words, then signs, then lines. Of equals it is the first. */
  nearestOf(others: Likeness[]): number {
    let left = [...others.entries()];
    const measures = [this.wordsApart, this.signsApart, this.linesApart];
    for (const measure of measures) {
      if (left.length === 1) break;
      const distances = left.map(([, other]) => measure(other));
      const least = Math.min(...distances);
      left = left.filter((_other, at) => distances[at] === least);
    }
    return left[0]?.[0] ?? 0;
  }

  readonly wordsApart = (other: Likeness): number => apart(this.counts[0], other.counts[0]);

  /** In words. */
  isShorterThan(other: Likeness): boolean {
    return lacking(other.counts[0], this.counts[0]) > lacking(this.counts[0], other.counts[0]);
  }

  /** Whether at least half of the other's words are here. */
  keepsMostOf(other: Likeness): boolean {
    const [words] = other.counts;
    return 2 * lacking(words, this.counts[0]) <= lacking(words, new Map());
  }

  /** Whether the change from `before` to `after` is in this text, however its lines were laid out anew. */
  holdsChange(before: Likeness, after: Likeness): boolean {
    const [own, old, fresh] = [this.lines, before.lines, after.lines];
    if ([...old].some((line) => !fresh.has(line) && own.has(line))) return false;
    const missing = [...fresh].filter((line) => !old.has(line) && !own.has(line));
    if (missing.length === 0) return true;
    const [ownWords, oldWords] = [wordsIn(this.text), wordsIn(before.text)];
    return missing
      .slice(0, MAX_LOOKED_FOR)
      .map(wordsIn)
      .every((words) => ownWords.includes(words) && !oldWords.includes(words));
  }

  private readonly signsApart = (other: Likeness): number => apart(this.counts[1], other.counts[1]);

  private readonly linesApart = (other: Likeness): number =>
    hunksOf(linesOf(other.text), linesOf(this.text))?.reduce(
      (sum, { from, to, lines }) => sum + Math.max(to - from, lines.length),
      0,
    ) ?? Infinity;

  private get counts(): [words: Counts, signs: Counts] {
    return (this.counted ??= [countsOf(this.text.toLowerCase(), WORD), countsOf(this.text, SIGN)]);
  }

  /** Those that have a word. */
  private get lines(): Set<string> {
    return new Set(this.text.split(/\r?\n/).filter((line) => line.search(WORD) >= 0));
  }
}

function countsOf(text: string, pattern: RegExp): Counts {
  const counts: Counts = new Map();
  for (const piece of text.match(pattern) ?? []) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return counts;
}

/** To replace a piece counts for less than to add two. */
function apart(one: Counts, other: Counts): number {
  const [gone, come] = [lacking(one, other), lacking(other, one)];
  return gone + come + Math.max(gone, come);
}

/** How many of the `wanted` are not among the `present`. */
function lacking(wanted: Counts, present: Counts): number {
  let sum = 0;
  for (const [piece, count] of wanted) sum += Math.max(0, count - (present.get(piece) ?? 0));
  return sum;
}

function wordsIn(text: string): string {
  return ` ${text.toLowerCase().match(WORD)?.join(' ') ?? ''} `;
}
