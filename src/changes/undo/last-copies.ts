// An undo of only some changes must not remove the one copy that is left of something.
import { basename } from 'node:path';
import { linesLost, linesTaken } from '../merging/moved-text';
import type { KeptFile, KeptRun } from '../store/kept-run';
import type { Store } from '../store/store';
import type { Replacement, Plan } from './plan';

/** Takes such files out of the plan. `chosen` are the files that the person named, if they did. */
export function leaveLastCopies(
  store: Store,
  { files, problem }: KeptRun,
  plan: Plan,
  chosen?: KeptFile[],
): void {
  const leave = (isLastCopy: (each: Replacement) => boolean, reason: string): Set<string> => {
    const paths = new Set(plan.replacements.filter(isLastCopy).map(({ path }) => path));
    plan.replacements = plan.replacements.filter(({ path }) => !paths.has(path));
    for (const path of paths) plan.left.push({ path, reason });
    return paths;
  };

  const isLost = ({ notKept, edits }: KeptFile): boolean =>
    notKept !== undefined && edits.at(-1)?.after === null;
  if (!chosen && (problem !== undefined || files.some(isLost)))
    leave(
      ({ to }) => !to,
      'It may be all that is left of a file that cannot be restored. Undo it by itself to delete it.',
    );

  const planned = new Map(plan.replacements.map(({ path, edits }) => [path, edits]));
  const sources = files.flatMap((file) =>
    file.notKept === undefined ? { file, edits: planned.get(file.path) ?? file.edits } : [],
  );
  for (const { file, edits } of sources) {
    const staying = edits.filter(({ isUndone }) => !isUndone);
    const taken = new Set(linesTaken(store, staying));
    if (taken.size === 0) continue;
    // If the person left the source out on purpose, other files may lose its text, but are not deleted.
    const isLeftOut = chosen?.includes(file) === false;
    const holdsText = ({ path, from, to }: Replacement): boolean =>
      path !== file.path &&
      !(to && isLeftOut) &&
      linesLost(store, from, to).some((line) => taken.has(line));
    const left = leave(
      holdsText,
      `It holds text that came from ${basename(file.path)}. Undo that too.`,
    );
    // A file that now stays may in turn be the source of another's text.
    for (const next of files)
      if (left.has(next.path)) sources.push({ file: next, edits: next.edits });
  }
}
