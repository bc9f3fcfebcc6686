// The host accepts a plain pattern unseen by the engine, so each must be one that the engine takes.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlobs } from '../../src/base/glob';
import { arePlain, isPlainGlob, isPlainRegex } from '../../src/config/plain-patterns';
import { matcherProblem } from '../../src/engine/matching/matcher';
import { secretPatternProblem } from '../../src/redaction/pattern';
import { Re2 } from '../../src/redaction/re2';

const re2 = new Re2();
const problemsOf = (source) =>
  [matcherProblem(source, re2), secretPatternProblem(source, re2)].filter(Boolean);
const textsOf = (parts, numRuns) =>
  fc.sample(
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 7 }).map((all) => all.join('')),
    numRuns,
  );

test.each([
  'Edit|Write',
  String.raw`^(?:src|lib)/[a-z]+/.*\.tsx?$`,
  String.raw`(?i)\btok_[\w-]{12,40}?`,
  '[^ ]{300}',
  `${'(a|'.repeat(10)}b${')*'.repeat(10)}`,
])('%s is plain, and valid', (source) => {
  expect([isPlainRegex(source), problemsOf(source)]).toEqual([true, []]);
});

test.each(
  String.raw`* a** (a a) [z-a] [a a{2,1} a{1001} (a{99}){99} (?=a) (?<n>a) \1 \C \y`.split(' '),
)('%s is invalid, and left to the engine', (source) => {
  expect(problemsOf(source)).not.toEqual([]);
  expect(isPlainRegex(source)).toBe(false);
});

test('RE2 takes every plain regex', () => {
  const parts =
    String.raw`a z 0 9 Z - . , : _ ^ $ | ( (?: (?i) ) )* [ [^ ] a-z z-a [a-z] [\d-] * + ?
    { } {2} {0,3} {3,1} {02} {2,} \ \d \b \. \- \] \Q é`.split(/\s+/);
  const plain = [...new Set(textsOf(parts, 3000))].filter(isPlainRegex);
  expect(plain.length).toBeGreaterThan(150);
  expect(plain.filter((source) => problemsOf(source).length > 0)).toEqual([]);
});

test('every plain glob compiles', () => {
  const parts = ['{', '}', ',', 'a', '{a,b}', '{a,b,c,d,e,f,g,h,i}', '{1..2000}', '\\', '**/'];
  const plain = textsOf(parts, 3000).filter(isPlainGlob);
  expect(plain.filter((glob) => glob.includes(',')).length).toBeGreaterThan(100);
  expect(() => compileGlobs(plain)).not.toThrow();
});

test.each(['files', 'reads', 'writes', 'except', 'branches'])('"%s" is looked at', (key) => {
  const withGlob = (glob) => ({
    secretPatterns: [],
    hooks: [key === 'branches' ? { when: { branches: [glob] } } : { [key]: [glob] }],
  });
  expect(['*.{ts,tsx}', '{1..2000}'].map((glob) => arePlain(withGlob(glob)))).toEqual([
    true,
    false,
  ]);
});
