import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { compileMatcher, matcherProblem } from '../../src/engine/matching/matcher';
import { Re2 } from '../../src/redaction/re2';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((texts) => texts.join(''));

test('a matcher is accepted and matched as an independent engine does it', () => {
  const re2 = new Re2();
  const source = joined(
    ['a', 'b', '.', '.*', '|', '(a|b.)', '(?:|a)', '\\.', '(', ')', '*', '$', '\\'].concat([
      '+',
      '?',
      '[a-b]',
      '[^a]',
      '[b-a]',
      '[.-]',
      '\\w',
      '[\\d-a]',
    ]),
    6,
  );
  const subjects = fc.array(joined(['a', 'b', '.', '😀', '\n'], 4), {
    minLength: 20,
    maxLength: 20,
  });
  let matches = 0;
  fc.assert(
    fc.property(source, subjects, (pattern, texts) => {
      let oracle;
      try {
        oracle = RE2JS.compile(pattern);
      } catch {
        expect(matcherProblem(pattern, re2)).toBeDefined();
        return;
      }
      expect(matcherProblem(pattern, re2)).toBeUndefined();
      const expected = texts.filter((text) => oracle.matches(text));
      expect(texts.filter(compileMatcher(pattern, re2))).toEqual(expected);
      matches += expected.length;
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(matches).toBeGreaterThan(500);
});
