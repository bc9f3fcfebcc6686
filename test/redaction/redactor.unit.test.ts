import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { BUILT_IN_PATTERNS } from '../../src/redaction/built-in-patterns';
import { secretPatternProblem } from '../../src/redaction/pattern';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { keyBody, privateKey, serviceTokens, token, tokenPattern } from '../support/secrets';
import { search } from '../support/search';

const re2 = new Re2();
const redactor = (...patterns) => new Redactor({ patterns, builtIn: true }, re2);

function inChunks(subject, text, size) {
  const stream = subject.stream();
  let result = '';
  for (let at = 0; at < text.length; at += size) result += stream.write(text.slice(at, at + size));
  return result + stream.end();
}

describe('built-in patterns', () => {
  test.each(Object.entries(serviceTokens))('%s', (_name, secret) => {
    expect(inChunks(redactor(), `key="${secret}";`, 7)).toBe('key="[REDACTED]";');
  });

  const value = 'a1B2'.repeat(10);
  test.each([
    [`postgres://app:p@${value}@db:5432/x`, 'postgres://[REDACTED]@db:5432/x'],
    [`redis://:${value}@cache`, 'redis://[REDACTED]@cache'],
    [`Authorization: Bearer ${value}`, 'Authorization: Bearer [REDACTED]'],
    [`Authorization: Basic ${value}`, 'Authorization: Basic [REDACTED]'],
    [`AWS_SECRET_ACCESS_KEY=${value}`, 'AWS_SECRET_ACCESS_KEY=[REDACTED]'],
    [`a\n${privateKey}\nb`, 'a\n[REDACTED]\nb'],
    [JSON.stringify(privateKey), '"[REDACTED]"'],
    [privateKey.replaceAll('\n', '\n+'), '[REDACTED]'],
    [privateKey.slice(0, 32 + keyBody.length / 2), '[REDACTED]'],
  ])('case %#', (text, expected) => {
    expect(inChunks(redactor(), text, 11)).toBe(expected);
  });

  test('leave ordinary text alone', () => {
    const text =
      'task-management-dashboard-v2 http://localhost:3000/@me git@host:a/b a Bearer token';
    expect(redactor().redact(text)).toBe(text);
  });

  test('are valid, and can be switched off', () => {
    for (const { source } of BUILT_IN_PATTERNS) {
      expect(secretPatternProblem(source, re2)).toBeUndefined();
    }
    expect(new Redactor({ patterns: [], builtIn: false }, re2).redact(privateKey)).toBe(privateKey);
  });
});

test.each(['😀'.repeat(6), '\ud83d', '\ude00', '\ufeff', '\0'])(
  'a token after %j is redacted, and the text around it is unchanged',
  (before) => {
    const text = `${before}${token}${before}.`;
    expect(redactor(tokenPattern).redact(text)).toBe(`${before}[REDACTED]${before}.`);
  },
);

test('a pattern that spans lines is redacted whole', () => {
  const text = `a\nBEGIN\n${'line\n'.repeat(12_000)}END\nb`;
  expect(inChunks(redactor('(?s)BEGIN.*?END'), text, 1000)).toBe('a\n[REDACTED]\nb');
});

test('a settled line is released at once', () => {
  const stream = redactor(tokenPattern).stream();
  expect(stream.write(`one\n${token.slice(0, 6)}`)).toBe('one\n');
  expect(stream.write(`${token.slice(6)}\n`)).toBe('[REDACTED]\n');
});

test.each([
  [70_000, 'longer than 64 KB'],
  [3_000_000, 'over 1 MB'],
])('after a match of %d characters the rest is withheld', (length, reason) => {
  const result = inChunks(redactor('key=\\w+'), `a key=${'x'.repeat(length)} b`, 65_536);
  expect(result).toMatch(/^a \[REDACTED\]\n\[The rest is withheld: .*\]\n$/);
  expect(result).toContain(reason);
});

test('a long stretch that turns out to be no match is kept', () => {
  const text = `${'a'.repeat(300_000)}!`;
  expect(redactor('(a+)+$').redact(text)).toBe(text);
});

test('when RE2 fails, the text is withheld', () => {
  const broken = new Re2();
  vi.spyOn(broken, 'find').mockImplementation(() => {
    throw new Error('abort');
  });
  const result = new Redactor({ patterns: [tokenPattern], builtIn: false }, broken).redact(
    `a ${token} b`,
  );
  expect(result).toMatch(/^a \[REDACTED\]\n\[The rest is withheld/);
});

test('RE2 works again after it runs out of memory, and after a thousand patterns', () => {
  expect(() => re2.find('b', 'a'.repeat(12_000_000))).toThrow();
  for (let n = 0; n < 1000; n++) expect(re2.find(`[a-z]+${n}`, `-a${n}`)?.start).toBe(1);
});

describe('7.4 the characters that RE2 reads grow no faster than the text', () => {
  function charactersRead(pattern, text, chunk) {
    const counted = new Re2();
    const find = counted.find.bind(counted);
    let read = 0;
    counted.find = (source, window, before) => {
      read += window.length;
      return find(source, window, before);
    };
    inChunks(new Redactor({ patterns: [pattern], builtIn: true }, counted), text, chunk);
    return read;
  }

  test.each([
    ['x*', 'axb', Infinity],
    ['(a+)+$', 'aaa', Infinity],
    ['(a+)+$', 'aaa', 3],
    ['(?s)a.*?b', 'ab ', Infinity],
    ['(?s)a.*b', 'a\nc', 5],
    [tokenPattern, 'tok_', Infinity],
  ])('%s on %j in chunks of %d', (pattern, unit, chunk) => {
    const [small, large] = [2000, 20_000].map((n) =>
      charactersRead(pattern, `${unit.repeat(n)}!`, chunk),
    );
    expect(large).toBeLessThanOrEqual(Math.max(small * 20, 1000));
    expect(large).toBeLessThan(20_000 * unit.length * 64);
  });

  test('a pattern that rereads the text for each match is stopped', () => {
    const text = 'a'.repeat(100_000);
    expect(charactersRead('a+b|a', text, Infinity)).toBeLessThan(10_000_000);
    expect(redactor('a+b|a').redact(text)).toContain('too much rereading');
  });
});

test.each([
  ['(?<=key=)\\w+', 'look-behind or a (?<name>) group, and RE2 has none'],
  ['a(?!b)', 'look-ahead, and RE2 has none'],
  ['(a)\\1', 'back-reference'],
  ['a{2000}', 'over 1,000 times'],
  ['a\\C', 'split a character'],
  [`${token}(`, 'missing )'],
])('%s is refused without being quoted', (source, cause) => {
  const problem = secretPatternProblem(source, re2);
  expect(problem).toContain(cause);
  expect(problem).not.toContain(source);
});

describe('terminal codes in a whole text', () => {
  const [red, reset] = ['\x1b[31m', '\x1b(B\x1b[m'];
  const link = (target) => `\x1b]8;;${target}\x07`;

  test.each([
    [`${red}KEY=${reset}value${reset}\nrest`, `${red}[REDACTED]${reset}\nrest`],
    [`${red}${serviceTokens.openai}${reset}`, `${red}[REDACTED]${reset}`],
    [`${link(`https://x/${token}`)}here`, `${link('https://x/[REDACTED]')}here`],
    [`${red}no secret${reset}`, `${red}no secret${reset}`],
  ])('hide no secret, and stay around one (%#)', (text, expected) => {
    expect(redactor(tokenPattern, '^KEY=.*').redact(text)).toBe(expected);
  });

  test('wherever they stand, the spans are what the markers replace', () => {
    const subject = redactor(tokenPattern);
    const plain = `😀 ${token} and ${token}`;
    for (let first = 2; first <= plain.length; first++) {
      for (let second = first; second <= plain.length; second += 3) {
        const text =
          plain.slice(0, first) + red + plain.slice(first, second) + reset + plain.slice(second);
        const bare = (part) => part.replace(red, '').replace(reset, '');
        const safe = subject.redact(text);
        expect(bare(safe)).toBe('😀 [REDACTED] and [REDACTED]');
        const hidden = subject.spans(text).map(({ start, end }) => text.slice(start, end));
        expect(safe.replaceAll('[REDACTED]', () => hidden.shift())).toBe(text);
      }
    }
  });

  test('a match that is too long behind them withholds the rest', () => {
    const text = `before\n${red}KEY=${'x'.repeat(70_000)}\nafter`;
    const result = redactor('^KEY=.*').redactOrWithhold(text);
    expect(result.text).toBe(
      `before\n${red}[REDACTED]\n[The rest is withheld: ${result.withheld}.]\n`,
    );
  });
});

test('the start of a text is the start of what redacting all of it gives, wherever it is cut', () => {
  const patterns = [tokenPattern, '^PIN=.*', '(?s)<<.*?>>'];
  const subject = new Redactor({ patterns, builtIn: true }, new Re2());
  const coloured = token.replace('_', '_\x1b[1m');
  const piece = fc.constantFrom(
    ...[token, coloured, privateKey, '\nPIN=1', '\n', '<<', '>>', '😀', '\x1b[0m', ' '.repeat(500)],
  );
  const pieces = fc.array(piece, { minLength: 5, maxLength: 25 });
  fc.assert(
    fc.property(pieces, fc.integer({ min: 1, max: 1500 }), (parts, length) => {
      const text = parts.join('');
      const start = subject.redactStart(text, length);
      const shown = start.replace(/…$/, '');
      expect(start.length).toBeLessThanOrEqual(length);
      expect(subject.redact(text).slice(0, shown.length)).toBe(shown);
    }),
    search(200),
  );
});
