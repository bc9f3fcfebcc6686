/** Words that any two remarks may share. */
const FILLER = new Set(
  `a an and are as at be been but by can could does for from has have here if in into is it its line may
  might no not of on or should so than that the then this to too was when which will with would`.split(
    /\s+/,
  ),
);
/** So that `divides` and `divided` are one word. */
const STEM_LENGTH = 5;

/** The share of their telling words that two remarks have in common, from 0 to 1. */
export function likeness(one: string, other: string): number {
  if (one === other) return 1;
  const [these, those] = [stemsOf(one), stemsOf(other)];
  const shared = [...these].filter((stem) => those.has(stem)).length;
  return shared && (2 * shared) / (these.size + those.size);
}

function stemsOf(text: string): Set<string> {
  const lower = text.toLowerCase();
  // Chinese and Japanese have no spaces, so each of their characters counts as a word.
  const words = lower.match(/[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[\p{L}\p{M}\p{N}])+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.has(word));
  return new Set(telling.map((word) => word.replace(/(?<=...)s$/, '').slice(0, STEM_LENGTH)));
}
