import { readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import type { FileNote, UndoRequest } from '../../model/runs/changes';
import { isBehindLink, isSame, markOf, statOfFile, type Version } from '../store/content';
import type { Edit, KeptFile } from '../store/kept-run';
import { merge } from '../merging/merge';
import { statAt } from '../store/observe';
import { misspelledPart } from '../store/spelling';
import type { Store } from '../store/store';

const TWIN = 'A file whose name differs only in letter case is in its place.';

/** One file's part in an undo or a redo. Both its versions are kept before it is touched. */
export interface Move {
  path: string;
  from: Version;
  to: Version;
  /** Tells whether the file is still as it was when it was read. */
  stamp: string;
  /** Whether the run also changed a path that differs only in letter case. */
  hasTwin?: boolean;
  /** As they are to be stored once the move is made. */
  edits: Edit[];
}

export interface Plan {
  moves: Move[];
  left: FileNote[];
  clashes: FileNote[];
}

/**
 * Works out what each file is to hold, and changes none. `unsaved` are real paths. For the files of several
 * runs, `firsts` are the edits with which each run begins.
 */
export async function planMoves(
  store: Store,
  files: KeptFile[],
  request: UndoRequest,
  {
    unsaved,
    twins,
    firsts,
  }: { unsaved: Set<string>; twins: Set<string>; firsts?: Set<Edit | undefined> },
): Promise<Plan> {
  const plan: Plan = { moves: [], left: [], clashes: [] };
  const isUndo = request.direction === 'undo';
  const pace = pacer();
  for (const { path, edits, notKept } of files) {
    const open = edits.filter(({ isUndone = false }) => isUndone !== isUndo);
    const chosen = open.filter(
      ({ doubt }) => !isUndo || request.withDoubtful === true || doubt === undefined,
    );
    const reason =
      open.length > 0 ? (notKept ?? open.find((edit) => !chosen.includes(edit))?.doubt) : undefined;
    if (reason !== undefined) plan.left.push({ path, reason });
    if (notKept !== undefined || chosen.length === 0) continue;
    // To bring a deleted file back takes nothing from its document.
    const move =
      unsaved.has(path) && statAt(path)
        ? 'It has unsaved edits in the editor. Save or revert it first.'
        : await planMove(store, { path, edits, hasTwin: twins.has(path) }, chosen, isUndo, firsts);
    if (typeof move === 'string') plan.clashes.push({ path, reason: move });
    else plan.moves.push(move);
    if (typeof move !== 'string' && move.rest !== undefined)
      plan.left.push({ path, reason: move.rest });
    await pace();
  }
  const removed = new Set(plan.moves.flatMap(({ path, to }) => (to ? [] : path)));
  const removedInAnyCase = new Set([...removed].map((path) => path.toLowerCase()));
  for (const { path, from, to } of plan.moves) {
    const isTaken = to && !from && statAt(path) && !removedInAnyCase.has(path.toLowerCase());
    const reason = isTaken ? TWIN : to ? obstacleTo(path, removed) : undefined;
    if (reason !== undefined) plan.clashes.push({ path, reason });
  }
  return plan;
}

export function statOfMoved({ path, hasTwin }: Pick<Move, 'path' | 'hasTwin'>): Stats | undefined {
  return hasTwin && misspelledPart(path) !== undefined ? undefined : statAt(path);
}

async function planMove(
  store: Store,
  file: Pick<Move, 'path' | 'edits' | 'hasTwin'>,
  chosen: Edit[],
  isUndo: boolean,
  firsts?: Set<Edit | undefined>,
): Promise<(Move & { rest?: string }) | string> {
  const stats = statOfMoved(file);
  const from = stats ? await store.keepFile(file.path, stats) : null;
  if (typeof from === 'string') return from;
  let was = from;
  const done = new Map<Edit, Edit>();
  let rest: string | undefined;
  for (const edit of isUndo ? chosen.toReversed() : chosen) {
    const { before, after } = edit.applied ?? edit;
    const merged = isUndo ? merge(store, after, before, was) : merge(store, before, after, was);
    if ('clash' in merged) {
      const later = [...done.keys()].at(-1);
      // What the person wrote between two changes of one turn is given back, and must not hold up the rest.
      const isBetween =
        isUndo &&
        later &&
        !firsts?.has(later) &&
        'clash' in merge(store, after, before, later.before);
      if (!isBetween) return merged.clash;
      const earlier = before
        ? ` The version from before that is in ${join(store.versions, before.hash)}.`
        : '';
      rest = `It was changed, then written by you, and then changed again. What you wrote is back.${earlier}`;
      break;
    }
    const is = merged.version as Version;
    store.keepHeld(is);
    const transition = isUndo ? { before: is, after: was } : { before: was, after: is };
    // If the person had done it by hand already, there is nothing new to reverse.
    done.set(edit, {
      ...edit,
      isUndone: isUndo,
      applied: isSame(was, is) ? edit.applied : transition,
    });
    was = is;
  }
  const edits = file.edits.map((edit) => done.get(edit) ?? edit);
  return { ...file, from, to: was, stamp: markOf(stats), edits, rest };
}

/** What keeps a file from being written at this path, once the `removed` ones are gone. */
function obstacleTo(path: string, removed: Set<string>): string | undefined {
  if (statOf(path) && !statOfFile(path) && !isBehindLink(path) && !holdsOnly(path, removed))
    return 'A folder of that name has other files in it.';
  for (let up = dirname(path); up !== dirname(up); up = dirname(up)) {
    if (statOf(up)?.isDirectory() === false && !removed.has(up))
      return `${up} is no longer a folder.`;
  }
  return undefined;
}

function holdsOnly(folder: string, paths: Set<string>): boolean {
  if (!statOf(folder)?.isDirectory()) return paths.has(folder);
  return readdirSync(nativePath(folder)).every((name) => holdsOnly(join(folder, name), paths));
}
