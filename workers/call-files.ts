// Which files a tool's call is about, for one hook.
import { realPath } from '../src/base/paths';
import type { HookEvent } from '../src/model/events/event';
import type { Hook } from '../src/model/hooks/hook';
import { shown } from '../src/shell/computed';
import { matcherByAnyName, matchPaths } from '../src/shell/filters';
import type { CallReading, PathUse } from '../src/shell/reading';
import { leftBy, touchedFiles, type Moment } from '../src/shell/touched-files';
import { unnamedWrites } from '../src/shell/unnamed-writes';

export interface HookFiles {
  /** The event's `files`. The hook's own come first, so that `${file}` is one of them. */
  shown: string[];
  /** What `${files}` stands for. */
  files: string[];
  /** Why there may be further files that the hook is meant for, as a sentence. */
  filesDoubt?: string;
}

/**
 * Those that the tool's arguments name, and those that the call writes, as far as the
 * hook's filters match them. A hook that has `reads` and no `writes` gets what the call reads instead.
 * `bases` are the folders that its globs may start from, and `matched` the named files that its `files` match.
 */
export function callFiles(
  hook: Hook,
  event: HookEvent,
  reading: CallReading,
  { bases, matched = event.files }: { bases: string[]; matched?: string[] },
): HookFiles {
  // No tool was called: a person runs the hook on a file of their choice.
  if ('tool_name' in event && !event.tool_name) return { shown: event.files, files: event.files };
  const kind = hook.reads && !hook.writes ? 'reads' : 'writes';
  const globs = hook[kind];
  const [isWanted, isInFiles] = [testOf(globs, bases), testOf(hook.files, bases)];
  const named = matched.filter((file) => isWanted(file, true));
  const moment = momentOf(event);
  const others = reading[kind].filter(({ path }) => !named.includes(path));
  const touched = touchedFiles(others, moment, globs !== undefined);
  // Only a hook that asks for them by `writes` gets the files of a whole folder.
  const unnamed = hook.writes ? unnamedWrites(reading, moment).files : [];
  const found = [...touched.files, ...unnamed].filter((file) => isWanted(file) && isInFiles(file));
  const all = [...new Set([...named, ...found])];

  const mayMatch = (use: PathUse): boolean =>
    !globs || bases.some((base) => matchPaths(globs, base, [use], reading) !== 'no');
  const untold = reading.unreadable === undefined ? touched.untold.find(mayMatch) : undefined;
  return {
    shown: [...new Set([...all, ...event.files])],
    files: all.filter(leftBy(reading.writes, moment)),
    filesDoubt: untold
      ? `The call does not say which files it ${kind} at ${shown(untold.path)}.`
      : reading.unreadable,
  };
}

/** `emit`, `explain` and `test` describe a call, and make none. */
export function momentOf({ hook_event_name, context }: HookEvent): Moment {
  if (hook_event_name !== 'PostToolUse') return 'before';
  return context.source === 'cli' ? 'imagined' : 'after';
}

function testOf(
  globs: string[] | undefined,
  bases: string[],
): (path: string, asFolder?: boolean) => boolean {
  if (!globs) return () => true;
  const tests = bases.map((base) => matcherByAnyName(globs, base));
  return (path, asFolder) =>
    tests.some((test) => test(path, asFolder) || test(realPath(path), asFolder));
}
