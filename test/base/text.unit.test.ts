import { expect, test } from 'vitest';
import { decodeLoosely, decodeText, encodeLike, keepingMark } from '../../src/base/text';

const TEXT = '{ "é": "😀" }\r\n';
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.each([
  ['UTF-8', Buffer.from(TEXT), TEXT],
  ['UTF-8 with a mark', Buffer.from(`\uFEFF${TEXT}`), TEXT],
  ['UTF-16 LE with a mark', utf16(`\uFEFF${TEXT}`), TEXT],
  ['UTF-16 BE with a mark', utf16(`\uFEFF${TEXT}`).swap16(), TEXT],
  ['UTF-16 LE', utf16(TEXT), undefined],
  ['UTF-16 BE', utf16(TEXT).swap16(), undefined],
])('%s is read, and written back byte for byte', (_name, bytes, loosely) => {
  expect([decodeText(bytes), decodeLoosely(bytes)]).toEqual([TEXT, loosely]);
  expect(encodeLike(bytes, TEXT)).toEqual(bytes);
});

test.each([
  ['Latin-1', Buffer.from('café', 'latin1'), 'caf\uFFFD'],
  ['UTF-16 that is cut short', utf16('\uFEFFab').subarray(0, 5), undefined],
  ['half a surrogate pair', utf16('\uFEFF\ud83d.'), undefined],
  ['a JPEG', Buffer.of(0xff, 0xd8, 0xff, 0xe0, 0, 0x10), undefined],
])('%s is refused where text must be exact', (_name, bytes, loosely) => {
  expect([decodeText(bytes), decodeLoosely(bytes)]).toEqual([undefined, loosely]);
});

test.each(['', '😀', 'Ａ'])('a file that holds %j gains no mark', (text) => {
  expect(encodeLike(Buffer.from(text), 'new').toString()).toBe('new');
});

test('an edit never sees the mark, and a file that it deletes leaves none', () => {
  expect(keepingMark('\uFEFFa', (text) => `<${text}>`)).toBe('\uFEFF<a>');
  expect(keepingMark('\uFEFFa', () => undefined)).toBeUndefined();
});
