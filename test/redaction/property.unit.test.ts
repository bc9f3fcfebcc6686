import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, test } from 'vitest';
import { secretPatternProblem } from '../../src/redaction/pattern';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { search } from '../support/search';

const re2 = new Re2();

const char = fc.constantFrom(
  ...['a', 'b', 'k', '_', '-', ' ', '1', 'é', '😀', '.', '\\n', '\\.', '\\x62', '\\Qa.\\E', '\\s'],
  ...[
    '\\S',
    '\\w',
    '\\W',
    '\\d',
    '\\p{Pc}',
    '[ab]',
    '[^a]',
    '[a-k1]',
    '[😀é]',
    '[[:upper:]]',
    '[]a]',
    '(?:a{17})',
  ],
);
const assertion = fc.constantFrom('^', '$', '\\b', '\\B', '\\A', '\\z');
const atLeastOnce = fc.constantFrom('', '', '', '+', '+?', '{2}', '{1,3}', '{2,}');
const maybeNever = fc.constantFrom('*', '?', '*?', '??', '{0,2}');
const join = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));

// A repeated group always consumes something: RE2's versions disagree on loops that need not.
function sequence(depth, mustConsume) {
  const group = (inner) =>
    join(
      fc.constantFrom('(', '(?:', '(?i:', '(?s:', '(?-m:'),
      fc.array(inner, { minLength: 1, maxLength: 3 }).map((branches) => branches.join('|')),
      fc.constant(')'),
    );
  const solid = depth ? fc.oneof(char, char, group(sequence(depth - 1, true))) : char;
  const term = fc.oneof(
    join(solid, atLeastOnce),
    join(solid, maybeNever),
    assertion,
    depth ? group(sequence(depth - 1, false)) : char,
  );
  const terms = fc.array(term, { maxLength: 2 }).map((texts) => texts.join(''));
  return join(terms, mustConsume ? join(solid, atLeastOnce) : term, terms);
}

const pattern = fc
  .oneof(sequence(0, true), sequence(0, false), sequence(1, false))
  .filter((source) => !secretPatternProblem(source, re2));

const piece = fc.constantFrom(
  ...['a', 'a', 'b', 'A', 'k', 'K', '\u212a', '_', '-', ' ', '1', '.', '\n', '\r\n', '\0', ']'],
  ...['é', '😀', '\ud83d', '\ude00', '\ufeff', 'a'.repeat(70), 'ab '.repeat(30), '😀'.repeat(40)],
);
const text = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
const chunkSizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1, maxLength: 5 });

function redactWholeWithRe2js(sources, input) {
  const spans = sources.flatMap((source) => {
    const matcher = RE2JS.compile(source, RE2JS.MULTILINE).matcher(input.toWellFormed());
    const found = [];
    while (matcher.find()) found.push([matcher.start(), matcher.end()]);
    return found.filter(([start, end]) => end > start);
  });
  let result = '';
  let done = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) result += `${input.slice(done, start)}[REDACTED]`;
    done = Math.max(done, end);
  }
  return result + input.slice(done);
}

test('4.2 streamed redaction agrees with an independent engine that sees the whole text', () => {
  let withMatches = 0;
  const patterns = fc.array(pattern, { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(patterns, text, chunkSizes, (sources, input, sizes) => {
      const redactor = new Redactor({ patterns: sources, builtIn: false }, re2);
      const stream = redactor.stream();
      let streamed = '';
      for (let at = 0, turn = 0; at < input.length; turn++) {
        streamed += stream.write(input.slice(at, (at += sizes[turn % sizes.length])));
      }
      const expected = redactWholeWithRe2js(sources, input);
      expect(streamed + stream.end()).toBe(expected);
      expect(redactor.redact(input)).toBe(expected);
      if (expected !== input) withMatches++;
    }),
    search(200),
  );
  expect(withMatches).toBeGreaterThan(33);
});
