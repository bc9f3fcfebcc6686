// An undo of only some changes must not remove the one copy that is left of something.
import { basename } from 'node:path';
import { linesLost, linesTaken } from '../merging/moved-text';
import type { KeptFile, KeptRun } from '../store/kept-run';
import type { Store } from '../store/store';
import type { Move, Plan } from './plan';

/** Takes such files out of the plan. `chosen` are the files that the person named, if they did. */
export function holdBack(
  store: Store,
  { files, problem }: KeptRun,
  plan: Plan,
  chosen?: KeptFile[],
): void {
  const leave = (isHeld: (move: Move) => boolean, reason: string): string[] => {
    const held = new Set(plan.moves.filter(isHeld).map(({ path }) => path));
    plan.moves = plan.moves.filter(({ path }) => !held.has(path));
    for (const path of held) plan.left.push({ path, reason });
    return [...held];
  };

  const isLost = ({ notKept, edits }: KeptFile): boolean =>
    notKept !== undefined && edits.at(-1)?.after === null;
  if (!chosen && (problem !== undefined || files.some(isLost)))
    leave(
      ({ to }) => !to,
      'It may be all that is left of a file that cannot be restored. Undo it by itself to delete it.',
    );

  const planned = new Map(plan.moves.map((move) => [move.path, move.edits]));
  const sources = files.flatMap((file) =>
    file.notKept === undefined ? { file, edits: planned.get(file.path) ?? file.edits } : [],
  );
  for (const { file, edits } of sources) {
    const staying = edits.filter(({ isUndone }) => !isUndone);
    const taken = new Set(linesTaken(store, staying));
    if (taken.size === 0) continue;
    // Who leaves a file out on purpose is only kept from deleting another.
    const isLeftOut = chosen?.includes(file) === false;
    const holdsText = ({ path, from, to }: Move): boolean =>
      path !== file.path &&
      !(to && isLeftOut) &&
      linesLost(store, from, to).some((line) => taken.has(line));
    const held = new Set(
      leave(holdsText, `It holds text that came from ${basename(file.path)}. Undo that too.`),
    );
    for (const next of files)
      if (held.has(next.path)) sources.push({ file: next, edits: next.edits });
  }
}
