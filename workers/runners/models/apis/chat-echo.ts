// Thinking models refuse to go on after a tool call unless they get their reasoning back.
import { at, isObject, listAt } from '../../../../src/base/json';

type Fields = Record<string, unknown>;

/** DeepSeek's name and that of OpenRouter, Ollama and vLLM. Both come in pieces. */
const TEXTS = ['reasoning_content', 'reasoning'];
const OF_EVERY_CALL = ['index', 'id', 'type', 'function'];

export function addMessageEcho(echo: Fields, delta: unknown): void {
  if (!isObject(delta)) return;
  for (const key of TEXTS) append(echo, key, delta[key]);
  for (const part of listAt(delta, 'content').filter(isObject))
    if (part.type === 'thinking') addThought((echo.content ??= []) as Fields[], part);
  if (isObject(delta.extra_content)) echo.extra_content = delta.extra_content;
  for (const detail of listAt(delta, 'reasoning_details').filter(isObject))
    addDetail((echo.reasoning_details ??= []) as Fields[], detail);
}

/** All but the standard fields. Gemini's `thought_signature` is in `extra_content`. */
export function callEcho(part: unknown): Fields {
  const fields = Object.entries(isObject(part) ? part : {});
  return Object.fromEntries(
    fields.filter(([key, value]) => value !== null && !OF_EVERY_CALL.includes(key)),
  );
}

/** Mistral streams one thought as many, each with a list of pieces. */
function addThought(thoughts: Fields[], part: Fields): void {
  const [first] = thoughts;
  if (!first) thoughts.push({ ...part });
  else if (Array.isArray(first.thinking)) first.thinking.push(...listAt(part, 'thinking'));
}

/** OpenRouter streams one block as many, and its signature holds only for the whole text. */
function addDetail(details: Fields[], detail: Fields): void {
  const last = details.at(-1);
  const key = detail.type === 'reasoning.text' ? 'text' : 'summary';
  const goesOn = detail.type === `reasoning.${key}` && at(last, 'type') === detail.type;
  if (!last || !goesOn || last.index !== detail.index) {
    details.push({ ...detail });
    return;
  }
  for (const [name, value] of Object.entries(detail))
    if (name === key) append(last, key, value);
    else if (value) last[name] = value;
}

function append(fields: Fields, key: string, piece: unknown): void {
  if (typeof piece === 'string') fields[key] = ((fields[key] as string | undefined) ?? '') + piece;
}
