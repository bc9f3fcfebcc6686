// Which files a tool's call is about, for one hook.
import { isInside, realPath } from '../src/base/paths';
import { filesIn, type HookEvent } from '../src/model/events/event';
import { recordedOf } from '../src/model/events/recorded';
import type { Hook } from '../src/model/hooks/hook';
import { shown } from '../src/shell/computed';
import { matcherByAnyName, matchPaths } from '../src/shell/filters';
import type { CallReading, PathUse } from '../src/shell/reading';
import { leftBy, touchedFiles, type Moment } from '../src/shell/touched-files';
import { unnamedWrites } from '../src/shell/unnamed-writes';

interface HookFiles {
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
  const recorded = recordedOf(event);
  // A file that the call was only seen to change is none that it reads.
  const own = recorded && kind === 'reads' ? filesIn(event, event.cwd) : undefined;
  const named = new Set(
    matched.filter((file) => own?.includes(file) !== false && isWanted(file, true)),
  );
  const moment = momentOf(event);
  const others = reading[kind].filter(({ path }) => !named.has(path));
  const touched = touchedFiles(others, moment, globs !== undefined);
  // Only a hook that asks for them by `writes` gets the files of a whole folder.
  const unnamed = hook.writes ? unnamedWrites(reading, moment).files : [];
  // What was seen in the folder takes the place of what a pattern and a file's age suggest.
  const isSeen = recorded !== undefined && kind === 'writes';
  const spelled = new Set(others.map(({ path }) => path));
  const isRuledOut = (file: string): boolean =>
    isSeen && !spelled.has(file) && bases.some((base) => isInside(base, file));
  const found = [...touched.files, ...unnamed].filter(
    (file) => !isRuledOut(file) && isWanted(file) && isInFiles(file),
  );
  const all = [...new Set([...named, ...found])];

  const mayMatch = (use: PathUse): boolean =>
    !globs || bases.some((base) => matchPaths(globs, base, [use], reading) !== 'no');
  const untold = reading.unreadable === undefined ? touched.untold.find(mayMatch) : undefined;
  const doubt = untold
    ? `The call does not say which files it ${kind} at ${shown(untold.path)}.`
    : reading.unreadable;
  return {
    shown: [...new Set([...all, ...event.files])],
    files: all.filter(leftBy(reading.writes, moment)),
    // A guard must still reckon with the places that are not recorded.
    filesDoubt: isSeen && hook.onError !== 'block' ? undefined : doubt,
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
