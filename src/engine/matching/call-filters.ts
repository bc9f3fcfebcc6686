// The filters that look at what a tool's call would do: `commands`, `reads` and `writes`.
import { momentOf } from '../../../workers/call-files';
import { relativePosix } from '../../base/paths';
import type { HookEvent } from '../../model/events/event';
import type { Hook } from '../../model/hooks/hook';
import { gateOf } from '../../model/triggers';
import { matcherByAnyName, matchPaths, type Match } from '../../shell/filters';
import type { CallReading, PathUse } from '../../shell/reading';
import { asDone } from '../../shell/touched-files';
import { unnamedWrites } from '../../shell/unnamed-writes';
import { matchAnyCommand, matchAnySpelling } from './any-command';
import { basesOf } from './event-paths';
import { gapInGrant } from './grants/grant';
import { Project } from './grants/project';

const CALL_FILTERS = ['commands', 'reads', 'writes'] as const;

export interface FilterResult {
  match: Match;
  /** A sentence for a person. */
  why: string;
}

export function hasCallFilters(hook: Hook): boolean {
  return CALL_FILTERS.some((key) => hook[key]) || (hook.decision === 'allow' && !!hook.files);
}

/** One result for each filter that the hook has, all of which must hold. */
export function testCallFilters(
  hook: Hook,
  event: HookEvent,
  reading: CallReading,
): FilterResult[] {
  if (hook.decision === 'allow') return testGrant(hook, event, reading);
  return CALL_FILTERS.flatMap((key): FilterResult | [] => {
    const patterns = hook[key];
    if (!patterns) return [];
    const isWide = !mayGrant(hook);
    const match =
      key !== 'commands'
        ? matchUses(patterns, key, event, reading, 'any')
        : isWide
          ? matchAnySpelling(patterns, reading, momentOf(event) === 'after')
          : matchAnyCommand(patterns, reading);
    const unnamed =
      key === 'writes' && isWide && match !== 'yes' && testUnnamedWrites(patterns, event, reading);
    if (unnamed) return unnamed;
    if (match === 'maybe') return { match, why: `Its "${key}" may match. ${doubtOf(reading)}` };
    return { match, why: `Its "${key}" ${match === 'yes' ? 'match' : 'do not match'}.` };
  });
}

/** A script that is asked for a permission can grant it, so its filters take only what is written. */
function mayGrant({ trigger, background, decision, guard }: Hook): boolean {
  return !background && !decision && !guard && gateOf(trigger)?.takes.includes('grant') === true;
}

function testUnnamedWrites(
  globs: string[],
  event: HookEvent,
  reading: CallReading,
): FilterResult | undefined {
  const { files, openEndings } = unnamedWrites(reading, momentOf(event));
  for (const base of files.length > 0 ? basesOf(event) : []) {
    const matches = matcherByAnyName(globs, base);
    const file = files.find((path) => matches(path));
    if (file !== undefined)
      return { match: 'yes', why: `Its "writes" match ${relativePosix(base, file)}.` };
  }
  const mayMatch = (glob: string): boolean => {
    // A glob such as `*.sql` or `yarn.lock` is for one kind of file. `.github` and `init.d` are folders.
    const ending = /[^/]\.(\w{2,})$/.exec(glob)?.[1];
    return !glob.startsWith('!') && (ending === undefined || openEndings.includes(ending));
  };
  return openEndings.length > 0 && globs.some(mayMatch)
    ? { match: 'maybe', why: `Its "writes" may match. ${doubtOf(reading)}` }
    : undefined;
}

function testGrant(hook: Hook, event: HookEvent, reading: CallReading): FilterResult[] {
  const no = (why: string): FilterResult[] => [{ match: 'no', why }];
  const keys = CALL_FILTERS.filter((key) => hook[key]);
  if (hook.files) {
    const named = event.files.map((path): PathUse => ({ path, how: 'read', isDeep: false }));
    const match = matchUses(hook.files, 'reads', event, { ...reading, reads: named }, 'every');
    const project = new Project(event);
    if (match !== 'yes' || !event.files.every((path) => project.holdsPath(path, hook.files)))
      return no('Its "files" do not match all of the call.');
    if (keys.length === 0) return [];
  }
  if (reading.unreadable !== undefined)
    return no(`It allows only what it can read. ${doubtOf(reading)}`);
  for (const key of ['reads', 'writes'] as const) {
    const globs = hook[key];
    if (globs && matchUses(globs, key, event, reading, 'every') !== 'yes')
      return no(`Its "${key}" do not match all of the call.`);
  }
  const gap = gapInGrant(hook, event, reading);
  if (gap !== undefined) return no(gap);
  return keys.map((key) => ({ match: 'yes', why: `Its "${key}" match.` }));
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
