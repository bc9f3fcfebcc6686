// How a value is written in a text box, and read from it again in the form that it had.
import { isObject, parseJson, textOf } from '../../src/base/json';
import type { Schema } from './schema';

interface Notation {
  stored: string;
  /** Undefined for JSON that does not parse. */
  read: (typed: string) => unknown;
  hint: string;
  isMultiline: boolean;
}

export function notationOf(key: string, schema: Schema, value: unknown): Notation {
  const plain = { stored: textOf(value), hint: '', isMultiline: true };
  const isList = [schema.type].flat().includes('array');
  if (key === 'command')
    return { ...plain, read: (typed) => (isList ? readCommand(typed, value) : typed) };
  // A key that takes any value, as a test's `output` does, stays text or JSON as it was.
  const isFree = schema.type === undefined;
  if (isFree && typeof (value ?? '') === 'string') return { ...plain, read: (typed) => typed };
  const lines = Array.isArray(value) ? value.map(textOf) : undefined;
  // An item that is blank, or holds a line break, would not survive as a line.
  if (
    isFree ||
    schema.type === 'object' ||
    (isList && lines?.some((line) => !line.trim() || /[\r\n]/.test(line)))
  ) {
    const stored = isObject(value) || lines ? JSON.stringify(value, null, 2) : plain.stored;
    return { ...plain, stored, read: parseJson, hint: 'As JSON.' };
  }
  if (isList) {
    const staysText = typeof value === 'string' && schema.type !== 'array';
    const read = (typed: string): unknown => {
      const items = typed.split('\n').filter((line) => line.trim());
      return staysText && items.length === 1 ? items[0] : items;
    };
    return { ...plain, stored: lines?.join('\n') ?? plain.stored, read, hint: 'One on each line.' };
  }
  const read = (typed: string): unknown =>
    schema.type === 'integer' && /^-?\d+$/.test(typed.trim()) ? Number(typed) : typed;
  return { ...plain, read, isMultiline: plain.stored.includes('\n') };
}

/** `[ "$x" ]` is both JSON and a shell's test, so such text stays what the command was. */
function readCommand(typed: string, old: unknown): unknown {
  // An array with a slip in it, such as `['make']`, must not turn into a line for the shell.
  if (Array.isArray(old) && /^\s*\[[^\s[]/.test(typed)) return parseJson(typed);
  if (!/^\s*\[\s*["\]]/.test(typed)) return typed;
  const parsed = parseJson(typed);
  const isNoShell = /^\s*\[\S/.test(typed) || (Array.isArray(parsed) && parsed.length > 1);
  return Array.isArray(old) || isNoShell ? parsed : typed;
}
