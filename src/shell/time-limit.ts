// The parser goes over a text again for each level of nesting, which can take minutes. That happens inside
// one call, where our own budget of work cannot stop it.
import { runInNewContext } from 'node:vm';

const LIMIT_MS = 1000;
/** What opens a level: `$(`, `${`, `$[`, `<(` and `>(`. */
const OPENER = /\$[({[]|[<>]\(/g;
/** In openers times characters. Below this a text is read in milliseconds, so it is spared the timer's thread. */
const SURELY_QUICK = 10_000;

/** Throws if reading this text takes too long. */
export function withinTimeLimit<T>(text: string, read: () => T): T {
  const openers = text.match(OPENER)?.length ?? 0;
  if (openers * text.length < SURELY_QUICK) return read();
  return runInNewContext('read()', { read }, { timeout: LIMIT_MS }) as T;
}
