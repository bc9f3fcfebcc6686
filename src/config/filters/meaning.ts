// What the author of one entry of a filter meant by it, where that is not what it says.

export interface Meaning {
  /** What the entry stands for, in our spelling. */
  entries: string[];
  /** Set if the entry as it is written cannot be what was meant. */
  isMisspelt?: boolean;
  /** Set if there is no telling what was meant, or no filter can say it. */
  error?: string;
  warning?: string;
}

/**
 * Which way a hook may err. One that `stops` a call takes every likely meaning of an entry. What
 * `permits` one takes only what is written.
 */
export type Stance = 'stops' | 'runs' | 'permits';

/** No filter that a person typed is longer, and the readers' regexes must stay quick. */
export const MAX_READ_LENGTH = 500;
const MAX_ALTERNATIVES = 64;

export function refused(error: string): Meaning {
  return { entries: [], error };
}

export function spelled(entries: string[]): string {
  return entries.length === 1
    ? JSON.stringify(entries[0])
    : `[${entries.map((entry) => JSON.stringify(entry)).join(', ')}]`;
}

/** Without spaces around it, or quotes that hold all of it. */
export function unwrapped(text: string): string {
  return text.trim().replace(/^(["'`])([^"'`]+)\1$/, '$2');
}

/** Each way to choose among `{a,b}`, or undefined if there are too many. */
export function alternativesOf(text: string): string[] | undefined {
  const done: string[] = [];
  const open = [text];
  for (const next of open) {
    const [, before, choices, after = ''] = /^([^]*?)\{([^{}]*,[^{}]*)\}([^]*)$/.exec(next) ?? [];
    if (choices === undefined) done.push(next);
    else open.push(...choices.split(',').map((one) => `${before ?? ''}${one.trim()}${after}`));
    if (open.length > 2 * MAX_ALTERNATIVES) return undefined;
  }
  return done;
}

/** Splits at a separator that no bracket or quote holds. `separator` must be sticky. */
export function splitOutside(text: string, separator: RegExp): string[] {
  const parts: string[] = [];
  let [start, depth] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    separator.lastIndex = at;
    if (char === '\\') at++;
    else if ('([{'.includes(char)) depth++;
    else if (')]}'.includes(char)) depth--;
    else if (depth === 0 && separator.test(text)) {
      parts.push(text.slice(start, at));
      start = separator.lastIndex;
      at = start - 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}
