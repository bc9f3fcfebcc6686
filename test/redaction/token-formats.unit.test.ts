import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TOKEN_FORMATS } from '../../src/redaction/built-in/token-formats';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { generated, inPieces } from '../support/secrets';

const redactor = new Redactor({ patterns: [], builtIn: true }, new Re2());
const hex = (length) => generated(length, '0123456789abcdef');

test.each([
  ['gsk_', generated(52)],
  ['xai-', generated(80)],
  ['r8_', generated(37)],
  ['dop_v1_', hex(64)],
  ['dckr_pat_', generated(27)],
  ['hvs.', generated(900)],
  ['glrt-', `${generated(27)}.01.${generated(9)}`],
  ['dp.st.', `prd.${generated(43)}`],
  ['shpat_', hex(32)],
  ['lin_api_', generated(40)],
  ['SK', hex(32)],
  ['key-', hex(32)],
])('a token that starts with %s is hidden whole, also in escaped text', (prefix, body) => {
  for (const before of ['', 'using ', '\\n', '%20', '('])
    expect(inPieces(redactor, `${before}${prefix}${body}.`, [7])).toBe(`${before}[REDACTED].`);
});

test('a webhook and a bot keep their address', () => {
  const id = generated(18, '123456789');
  for (const [address, secret] of [
    [`https://discord.com/api/webhooks/${id}/`, generated(68)],
    [`https://api.telegram.org/bot${id.slice(8)}:`, `AA${generated(33)}`],
  ])
    expect(redactor.redact(address + secret)).toBe(`${address}[REDACTED]`);
});

test('a short prefix inside base64 is no token', () => {
  const text = `${generated(40)}${['AK', 'IA'].join('')}${generated(30, 'ABCDEFG234')}`;
  expect(redactor.redact(text)).toBe(text);
});

test('every format is found the same however it is cut', () => {
  for (const format of TOKEN_FORMATS) {
    const pattern = new RegExp(`^${format.replace(/\(\?![^)]*\)/, '')}$`);
    const samples = fc.sample(fc.stringMatching(pattern), { seed: 1, numRuns: 3 });
    const text = samples
      .map((sample) => `123456789${sample[0] === ':' ? '' : ' '}${sample}`)
      .join('\n');
    const whole = redactor.redact(text);
    expect([format, whole]).toEqual([format, expect.stringContaining('[REDACTED]')]);
    expect(inPieces(redactor, text, [1])).toBe(whole);
  }
});
