import { expect, test } from 'vitest';
import { decodeLoosely, decodeText, encodeLike, keepingMark, listFew } from '../../src/base/text';

const TEXT = '{ "é": "😀" }\r\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`)],
  ['UTF-16 LE with a mark', utf16(`\uFEFF${TEXT}`)],
  ['UTF-16 BE with a mark', utf16(`\uFEFF${TEXT}`).swap16()],
])('%s is read, and written back byte for byte', (_name, bytes) => {
  expect([decodeText(bytes), decodeLoosely(bytes)]).toEqual([{ text: TEXT }, TEXT]);
  expect(encodeLike(bytes, TEXT)).toEqual(bytes);
});

test.each([
  ['Latin-1', Buffer.from('café', 'latin1'), 'not valid UTF-8', 'caf\uFFFD'],
  ['UTF-16 LE with no mark', utf16('{}'), 'without a byte-order mark', undefined],
  ['UTF-16 BE with no mark', utf16('{}').swap16(), 'without a byte-order mark', undefined],
  ['UTF-16 that is cut short', utf16('\uFEFFab').subarray(0, 5), 'not valid UTF-16LE', 'a\uFFFD'],
  ['half a surrogate pair', utf16('\uFEFF\ud83d.').swap16(), 'not valid UTF-16BE', '\uFFFD.'],
  ['a JPEG', Buffer.of(0xff, 0xd8, 0xff, 0xe0, 0, 0x10), 'not valid UTF-8', undefined],
])('%s is refused where text must be exact', (_name, bytes, cause, loosely) => {
  expect(decodeText(bytes)).toEqual({
    problem: expect.stringContaining(`${cause}. Save it as UTF-8.`),
  });
  expect(decodeLoosely(bytes)).toBe(loosely);
});

test.each(['', '😀', 'Ａ'])('a file that holds %j gains no mark', (text) => {
  expect(encodeLike(Buffer.from(text), 'new').toString()).toBe('new');
});

test('an edit never sees the mark, and a file that it deletes leaves none', () => {
  expect(keepingMark('\uFEFFa', (text) => `<${text}>`)).toBe('\uFEFF<a>');
  expect(keepingMark('\uFEFFa', () => undefined)).toBeUndefined();
});

test.each([
  ['abc', 'a, b, c'],
  ['abcd', 'a, b and 2 more'],
])('a list of %s never counts a single name', (names, text) => {
  expect(listFew([...names], 2)).toBe(text);
});
