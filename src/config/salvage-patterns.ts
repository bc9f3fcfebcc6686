// The secret patterns of a hook file that is invalid. It may not parse, so this goes by its tokens alone.
import { parseJson } from '../base/json';
import { decoderFor } from '../base/text';

const MAX_PATTERNS = 100;
const MAX_LENGTH = 4096;
/** Every opening mark matches, closed or not, so that no text is read twice. */
const TOKEN =
  /"(?:\\.|[^"\\\n]){0,9000}"?|'(?:\\.|[^'\\\n]){0,9000}'?|\/\/.*|\/\*[^]*?(?:\*\/|$)|[\w-]+|[[\]{}:]/g;
/** A misspelt key is one way for a file to be invalid. */
const KEY = /^["']?(?:sec\w{2,5}[-_ ]?(?:pat|reg)\w{1,7}|secrets|patterns)["']?$/i;

/** Whether each is a valid regex is for an engine to say. */
export function salvagePatterns(bytes: Uint8Array): string[] {
  const text = decoderFor(bytes).decode(bytes).replaceAll('\0', '');
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith('/'));
  const patterns = new Set<string>();
  let [depth, isInValue] = [0, false];
  for (const [index, token] of tokens.entries()) {
    const next = tokens[index + 1];
    if (token === '{') depth++;
    if (token === '}') depth--;
    if (next === ':' || next === '[') {
      // Within a hook or a runner, a key such as `patterns` means something else.
      if (token !== ':') isInValue = KEY.test(token) && (depth <= 1 || /sec.*pat/i.test(token));
    } else if (/^[\]{}]$/.test(token)) isInValue = false;
    else if (isInValue && /^["']/.test(token)) patterns.add(valueOf(token));
  }
  return [...patterns]
    .filter(({ length }) => length > 0 && length <= MAX_LENGTH)
    .slice(0, MAX_PATTERNS);
}

/** In `"tok_\d+"`, which is not JSON, the backslash was meant for the regex. */
function valueOf(token: string): string {
  const value = parseJson(token);
  if (typeof value === 'string') return value;
  const inner = token.endsWith(token.charAt(0))
    ? token.slice(1, -1)
    : token.slice(1).replace(/,?\s?$/, '');
  return inner.replace(/\\([\\"'])/g, '$1');
}
