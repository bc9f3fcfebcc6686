import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test, vi } from 'vitest';
import { secretPatternProblem } from '../../src/redaction/pattern';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { generated, inPieces } from '../support/secrets';
import { search } from '../support/search';

const around = (name) => String.raw`(?i)[\w.-]{0,50}?${name}[\w.-]{0,20}\s*=\s*\S{20,60}`;

test('a hundred patterns that start with a class show RE2 only the text where one may match', () => {
  const re2 = new Re2();
  const find = vi.spyOn(re2, 'find');
  const patterns = Array.from({ length: 100 }, (_, n) => around(`vendor${n}x`));
  const redactor = new Redactor({ patterns, builtIn: true }, re2);
  const text = 'Asked vendor7x for 3 items, and set vendor8x_port = 8080 in a.b-c.\n'.repeat(1000);
  expect(redactor.redact(text)).toBe(text);
  expect(find).not.toHaveBeenCalled();
  expect(redactor.redact(`${text}my.VENDOR42X_id = ${generated(30)} end`)).toBe(
    `${text}[REDACTED] end`,
  );
  expect(find.mock.calls.length).toBeLessThan(5);
});

test('checking such a pattern compiles no count, yet bad counts are refused', () => {
  const re2 = new Re2();
  const compile = vi.spyOn(re2, 'syntaxError');
  expect(secretPatternProblem(around('name'), re2)).toBeUndefined();
  expect(compile.mock.calls).toEqual([[expect.not.stringMatching(/\d\d/)]]);
  for (const source of ['a{5,2}', 'a{1001}', '(a{100}){100}', 'a{2}{3}', '{2}', '[a{2}'])
    expect([source, secretPatternProblem(source, re2)]).toEqual([source, expect.any(String)]);
});

test('a search from a landmark agrees with an independent engine, however the text is cut', () => {
  const re2 = new Re2();
  const atom = fc.constantFrom(
    '\\w',
    '.',
    '[^x]',
    '\\s',
    '\\S',
    '[a-]',
    '😀',
    '=',
    '(?:ab|-)',
    '(a\\s?)',
  );
  const count = fc.constantFrom(
    '',
    '?',
    '*',
    '+',
    '*?',
    '{0,3}',
    '{0,3}?',
    '{2,4}',
    '{2,}',
    '{2}',
    '{1,40}',
  );
  const term = fc.oneof(
    { weight: 5, arbitrary: fc.tuple(atom, count).map((parts) => parts.join('')) },
    fc.constantFrom('\\b', '^', '$'),
  );
  const terms = (minLength) =>
    fc.array(term, { minLength, maxLength: 3 }).map((all) => all.join(''));
  const pattern = fc
    .tuple(
      fc.constantFrom('', '(?i)', '(?s)'),
      terms(1),
      fc.constantFrom('key', '(?:key|pin)', '(k)e'),
      terms(0),
    )
    .map((parts) => parts.join(''));
  const piece = fc.constantFrom(
    'key',
    'key',
    'KEY',
    'pin',
    'a',
    'ab',
    '-',
    '=',
    ' ',
    '\n',
    'x',
    '😀',
    'a'.repeat(45),
  );
  const text = fc.array(piece, { maxLength: 40, size: 'max' }).map((all) => all.join(''));
  let withMatches = 0;
  fc.assert(
    fc.property(pattern, text, fc.integer({ min: 1, max: 50 }), (source, input, size) => {
      const expected = RE2JS.compile(source, RE2JS.MULTILINE)
        .matcher(input)
        .replaceAll('[REDACTED]');
      const redactor = new Redactor({ patterns: [source], builtIn: false }, re2);
      expect(inPieces(redactor, input, [size])).toBe(expected);
      expect(redactor.redact(input)).toBe(expected);
      if (expected !== input) withMatches++;
    }),
    search(100),
  );
  expect(withMatches).toBeGreaterThan(20);
});
