import { isDeepStrictEqual } from 'node:util';
import { at } from '../../base/json';
import type { Argument, Json } from '../../model/agents/dialect';

/** The common arguments that one event was given, and what the gates made of its arguments. */
interface Rewritten {
  added: Record<string, Argument>;
  rewrite: Json;
}

/**
 * The tool's own arguments after rewrites that may change those or the common ones beside them.
 * Undefined if two changes disagree, or one has no place to go.
 */
export function ownArguments(input: Json, events: Rewritten[]): Json | undefined {
  const [changed = input, ...others] = events
    .map((event) => ownPartOf(input, event))
    .filter((own) => !isDeepStrictEqual(own, input));
  if (others.some((other) => !isDeepStrictEqual(other, changed))) return undefined;
  const result = structuredClone(changed);
  for (const { added, rewrite } of events) {
    for (const [name, argument] of Object.entries(added)) {
      const value = rewrite[name];
      if (value === undefined || isDeepStrictEqual(value, argument.value)) continue;
      const { place } = argument;
      if (!place) return undefined;
      const now = at(result, ...place);
      if (![at(input, ...place), value].some((it) => isDeepStrictEqual(it, now))) return undefined;
      const parent = at(result, ...place.slice(0, -1));
      if (typeof parent !== 'object' || parent === null) return undefined;
      if (argument.write) argument.write(result, value);
      else Reflect.set(parent, place.at(-1) ?? '', value);
    }
  }
  return result;
}

function ownPartOf(input: Json, { added, rewrite }: Rewritten): Json {
  const isAdded = ([name]: [string, unknown]): boolean => Object.hasOwn(added, name);
  const own = Object.fromEntries([
    ...Object.entries(rewrite).filter((entry) => !isAdded(entry)),
    ...Object.entries(input).filter(isAdded),
  ]);
  // A gate that knows only the common arguments has said nothing of the tool's own.
  const isInCommonWords = Object.entries(added).some(
    ([name, { place: [root = name] = [] }]) => name in rewrite && !(root in own),
  );
  return isInCommonWords ? { ...input, ...own } : own;
}
