import { LIMITS } from '../../base/limits';
import type { Trigger } from '../../model/triggers';
import type { Checker } from '../patterns';
import type { HookJson } from '../schema/hook-file';

/** Tells the user what an import changed about a hook. */
export type Note = (text: string) => void;

/** One hook of another tool's file. */
export interface Draft {
  /** For people, and as the start of its id. */
  name: string;
  /** Tells it from the others of its file, at this import and the next. */
  identity: string;
  /** Throws `LeftOut` if its meaning cannot be kept. */
  convert(note: Note, matching: Matching): Converted | Promise<Converted>;
}

type Converted = Omit<HookJson, 'id'>;
export type Matching = Checker['matching'];

export type Tool = 'Kiro' | 'Claude Code' | 'lint-staged' | 'husky' | 'lefthook';

/** What one file holds, or why it is refused. */
export type Drafts = { tool: Tool; drafts: Draft[] } | { problem: string };

export class LeftOut extends Error {}

export function millisecondsOf(seconds: unknown, fallbackSeconds: number, note: Note): number {
  const value =
    typeof seconds === 'string' && seconds.trim() ? Number(seconds) : (seconds ?? fallbackSeconds);
  if (typeof value !== 'number' || !(value >= 0))
    throw new LeftOut('Its timeout is not a number of seconds.');
  // 0 stands for no timeout.
  if (value > 0 && value * 1000 <= LIMITS.durationMs) return Math.ceil(value * 1000);
  note('Its timeout became 24 hours, the longest that a hook can have.');
  return LIMITS.durationMs;
}

/** Where Claude Code, and Kiro's later formats, hand what a command prints to the agent. */
export function printsContext(trigger: Trigger): boolean {
  return trigger === 'SessionStart' || trigger === 'UserPromptSubmit';
}

/** Other tools' regexes may match anywhere, and ours match the whole subject. */
export function matchingAnywhere(regex: string): string {
  return /^\.\*[^|]*\.\*$/.test(regex) ? regex : `.*(?:${regex}).*`;
}

export function requireText(value: unknown, key: string): string {
  if (typeof value === 'string' && value.trim()) return value;
  throw new LeftOut(`It has no "${key}".`);
}

/** The name of the last script in a command, which makes a good id. */
export function scriptIn(command: string): string | undefined {
  const scripts = command.slice(0, 2000).matchAll(/([\w-]{1,60})\.(?:sh|py|[cm]?js|ts|rb|ps1)\b/g);
  return [...scripts].at(-1)?.[1];
}
