import { claude } from './claude';
import { codex } from './codex';
import { copilot } from './copilot';
import type { Dialect, Json } from './dialect';
import { gemini } from './gemini';

export type DialectName = 'claude' | 'codex' | 'gemini' | 'copilot';

/** The agents that can call our gates. Those that can answer a prompt are a list of their own. */
export const DIALECTS: Record<DialectName, Dialect> = { claude, codex, gemini, copilot };

export const DIALECT_NAMES = Object.keys(DIALECTS) as DialectName[];

export function isDialectName(name: string): name is DialectName {
  return Object.hasOwn(DIALECTS, name);
}

/** Undefined for an event's source that is no agent. */
export function dialectOf(source: string): Dialect | undefined {
  return isDialectName(source) ? DIALECTS[source] : undefined;
}

/** The agent that sent a payload, which need not be the one whose entry it came through. */
export function senderOf(named: DialectName, payload: Json): DialectName {
  const other = DIALECT_NAMES.find((name) => {
    const { alsoRuns } = DIALECTS[name];
    return alsoRuns?.entriesOf === DIALECTS[named] && alsoRuns.isSender(payload);
  });
  return other ?? named;
}

/**
 * Our name for each spelling of a tool, in lower case. A tool that keeps arguments of its own beside
 * the common ones is left out, since a hook that reads those has reason to match it by its own name.
 */
export const TOOL_SPELLINGS = new Map(
  Object.values(DIALECTS).flatMap(({ tools }) =>
    Object.entries(tools).flatMap(([own, { name, keys, adds }]) =>
      (adds && !keys ? [name] : [own, name]).map((word) => [word.toLowerCase(), name] as const),
    ),
  ),
);
