// The filters that look at what a tool's call would do: `commands`, `reads` and `writes`.
import type { HookEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { fileUsesOf } from '../../shell/file-use';
import { matchCommands, matchPaths, type Match } from '../../shell/filters';
import { isRead, type CallReading } from '../../shell/reading';
import { asDone } from '../../shell/touched-files';
import { basesOf } from './event-paths';

const CALL_FILTERS = ['commands', 'reads', 'writes'] as const;

export interface FilterResult {
  match: Match;
  /** A sentence for a person. */
  why: string;
}

export function hasCallFilters(hook: Hook): boolean {
  return CALL_FILTERS.some((key) => hook[key]);
}

/** One result for each filter that the hook has, all of which must hold. */
export function testCallFilters(
  hook: Hook,
  event: HookEvent,
  reading: CallReading,
): FilterResult[] {
  const isGrant = hook.decision === 'allow';
  const how = isGrant ? 'every' : 'any';
  const results = CALL_FILTERS.flatMap((key): FilterResult | [] => {
    const patterns = hook[key];
    if (!patterns) return [];
    const match =
      key === 'commands'
        ? matchCommands(patterns, reading, how)
        : matchUses(patterns, key, event, reading, how);
    if (match === 'yes') return { match, why: `Its "${key}" match.` };
    if (match === 'no')
      return { match, why: `Its "${key}" do not match${isGrant ? ' all of the call' : ''}.` };
    const doubt = doubtOf(reading);
    return isGrant
      ? { match: 'no', why: `Its "${key}" may not match all of the call. ${doubt}` }
      : { match, why: `Its "${key}" may match. ${doubt}` };
  });
  const gap = isGrant ? gapInGrant(hook, reading) : undefined;
  return gap === undefined ? results : [...results, { match: 'no', why: gap }];
}

export function matchUses(
  globs: string[],
  kind: 'reads' | 'writes',
  event: HookEvent,
  reading: CallReading,
  how: 'any' | 'every',
): Match {
  const uses = event.hook_event_name === 'PostToolUse' ? reading[kind].map(asDone) : reading[kind];
  const matches = basesOf(event).map((base) => matchPaths(globs, base, uses, reading, how));
  return matches.includes('yes') ? 'yes' : matches.includes('maybe') ? 'maybe' : 'no';
}

export function doubtOf({ unreadable }: CallReading): string {
  return unreadable ?? 'Part of the line is known only when it runs.';
}

/** A grant is for the whole call, so it must not reach what its filters never looked at. */
function gapInGrant({ commands, writes }: Hook, reading: CallReading): string | undefined {
  if (reading.unreadable !== undefined)
    return `It allows only what it can read. ${doubtOf(reading)}`;
  if (reading.commands.length > 0 && !commands)
    return 'It allows a shell line only by its "commands".';
  if (writes) return undefined;
  // To allow `mkdir` is to allow what it makes. A redirection is the shell's doing, and no command's.
  const own = reading.commands.flatMap((command) => fileUsesOf(command, false));
  const named = new Set(own.filter((use) => !isRead(use)).map(({ path }) => path));
  return reading.writes.every(({ path }) => named.has(path))
    ? undefined
    : 'The call writes a file, and it has no "writes".';
}
