import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../base/codes';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import type { FileNote, UndoRequest } from '../../model/runs/changes';
import { isBehindLink, isSame, markOf, readContent, statOfFile, type Content } from '../content';
import { KEPT } from '../limits';
import type { Edit, KeptFile, RunFolder, Version } from '../store';
import { merge } from '../merge';

/** One file's part in an undo or a redo. Both its versions are kept before it is touched. */
export interface Move {
  path: string;
  from: Version;
  to: Version;
  /** Tells whether the file is still as it was when it was read. */
  stamp: string;
  /** As they are to be stored once the move is made. */
  edits: Edit[];
}

export interface Plan {
  moves: Move[];
  left: FileNote[];
  clashes: FileNote[];
}

/** Works out what each file is to hold, and changes none. `unsaved` are real paths. */
export async function planMoves(
  run: RunFolder,
  files: KeptFile[],
  request: UndoRequest,
  unsaved: Set<string>,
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
    const move = unsaved.has(path)
      ? 'It has unsaved edits in the editor. Save or revert it first.'
      : planMove(run, { path, edits }, chosen, isUndo);
    if (typeof move === 'string') plan.clashes.push({ path, reason: move });
    else plan.moves.push(move);
    await pace();
  }
  const removed = new Set(plan.moves.flatMap(({ path, to }) => (to ? [] : path)));
  for (const { path, to } of plan.moves) {
    const reason = to ? obstacleTo(path, removed) : undefined;
    if (reason !== undefined) plan.clashes.push({ path, reason });
  }
  return plan;
}

function planMove(
  run: RunFolder,
  { path, edits }: KeptFile,
  chosen: Edit[],
  isUndo: boolean,
): Move | string {
  const stats = isBehindLink(path) ? undefined : statOfFile(path);
  if ((stats?.size ?? 0) > KEPT.fileBytes) return 'It has grown too large to be merged.';
  let found: Content | null;
  try {
    found = stats ? readContent(path, stats) : null;
  } catch (error) {
    return `It cannot be read: ${messageOf(error)}.`;
  }
  let content = found;
  const done = new Map<Edit, Edit>();
  for (const edit of isUndo ? chosen.toReversed() : chosen) {
    const { before, after } = edit.applied ?? edit;
    const [base, goal] = isUndo ? [after, before] : [before, after];
    const merged = merge(run.contentOf(base), run.contentOf(goal), content);
    if (typeof merged === 'string') return merged;
    const [was, is] = [run.keep(content), run.keep(merged)];
    // If the person had done it by hand already, there is nothing new to reverse.
    const applied = isSame(content, merged)
      ? edit.applied
      : isUndo
        ? { before: is, after: was }
        : { before: was, after: is };
    done.set(edit, { ...edit, isUndone: isUndo, applied });
    content = merged;
  }
  const [from, to] = [run.keep(found), run.keep(content)];
  return {
    path,
    from,
    to,
    stamp: markOf(stats),
    edits: edits.map((edit) => done.get(edit) ?? edit),
  };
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
