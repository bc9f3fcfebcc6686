// The one place that turns bytes into text. A byte-order mark names the encoding, and without one it is UTF-8.
import { TextDecoder } from 'node:util';

const MARK = '\uFEFF';

/** A `problem` is the end of a sentence about the file, with the cause and the remedy. */
export type Decoded = { text: string; problem?: never } | { text?: never; problem: string };

/** The decoder for bytes that start so. A `fatal` one throws at invalid bytes, and any other gives U+FFFD. */
export function decoderFor(start: Uint8Array, options?: { fatal: boolean }): TextDecoder {
  return new TextDecoder(encodingOf(start), options);
}

/** For text that is obeyed or written back, and so must be exact. */
export function decodeText(bytes: Uint8Array): Decoded {
  const refusal = (cause: string): Decoded => ({ problem: `${cause}. Save it as UTF-8.` });
  try {
    const text = decoderFor(bytes, { fatal: true }).decode(bytes);
    return text.includes('\0')
      ? refusal('has NUL bytes, so it is binary, or UTF-16 without a byte-order mark')
      : { text };
  } catch {
    return refusal(`is not valid ${encodingOf(bytes).toUpperCase()}`);
  }
}

/** For text that is only shown or searched, where an invalid byte does no harm. Undefined for a binary file. */
export function decodeLoosely(bytes: Uint8Array): string | undefined {
  const text = decoderFor(bytes).decode(bytes);
  return text.includes('\0') ? undefined : text;
}

/** Text in the encoding that `original` has, with its byte-order mark if it has one. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = encodingOf(original);
  const start = new TextDecoder(encoding, { ignoreBOM: true }).decode(original.subarray(0, 3));
  const marked = start.startsWith(MARK) ? MARK + text : text;
  const bytes = Buffer.from(marked, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** Edits text that may start with a byte-order mark, which stays in place and away from the edit. */
export function keepingMark<Edited extends string | undefined>(
  text: string,
  edit: (text: string) => Edited,
): Edited | string {
  if (!text.startsWith(MARK)) return edit(text);
  const edited = edit(text.slice(MARK.length));
  return edited === undefined ? edited : MARK + edited;
}

/** Ends in `…` if it was cut, and never parts a surrogate pair. Redact first: a cut hides a secret from its pattern. */
export function shortened(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, Math.max(0, length - 1)).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Keeps both ends, as what tells most of a command or a path is often last. Redact first here too. */
export function abridged(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const end = text.slice(text.length - half).replace(/^[\udc00-\udfff]/, '');
  return shortened(text, length - half) + end;
}

function encodingOf([first, second]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8';
}

/** Such as `a, b and 3 more`. A single one over `max` is named, as that is no longer than counting it. */
export function listFew(names: readonly string[], max: number): string {
  if (names.length <= max + 1) return names.join(', ');
  return `${names.slice(0, max).join(', ')} and ${names.length - max} more`;
}
