// An undo or a redo has three steps: plan what each file is to hold, leave out what would lose text, and
// carry out the rest.
import { causeOf, CodedError } from '../../base/codes';
import { statOf } from '../../base/file-stats';
import { realPath, spelledAsIn } from '../../base/paths';
import type { FileNote, UndoOutcome, UndoRequest, UndoResult } from '../../model/runs/changes';
import { ourWrites } from '../recording/our-writes';
import { tellEditors } from '../recording/rewrites';
import { filesOfAll } from '../store/join-changes';
import { filesAt } from '../store/kept-run';
import { twinsAmong } from '../store/spelling';
import { carryOut, changesNothing, whileLocked } from './carry-out';
import { leaveLastCopies } from './last-copies';
import { planReplacements } from './plan';
import { noteRestored } from './restored';
import { UNCHANGED, type RunReview } from './run-review';

/** `unsaved` are the files that an editor holds edits of. The result's paths are spelled as the workspace folder is. */
export async function undo(
  review: RunReview,
  request: UndoRequest,
  unsaved: string[] = [],
): Promise<UndoResult> {
  try {
    const changed: RunReview[] = [];
    for (const each of review.withLater(request.andLater))
      if ((await each.open()) !== UNCHANGED) changed.push(each);
    if (changed.length === 0) return { written: [], left: [] };
    return await whileLocked(review.folder, () =>
      undoAll(changed, request, new Set(unsaved.map(realPath))),
    );
  } catch (error) {
    const cause = causeOf(error, 'CANNOT_UNDO');
    const reason =
      error instanceof CodedError ? cause.reason : `${cause.reason}. Mend that, and try again.`;
    return { unavailable: { ...cause, reason } };
  }
}

/** `all` are one run, or several turns, oldest first. If any would clash, none is touched. */
async function undoAll(
  all: RunReview[],
  request: UndoRequest,
  unsaved: Set<string>,
): Promise<UndoOutcome> {
  const [first, second] = all;
  if (first && second) {
    const runs = all.map((each) => each.read());
    const firsts = new Set(runs.flatMap((run) => run.files.map(({ edits }) => edits[0])));
    const files = filesAt(filesOfAll(runs), request.paths);
    const twins = twinsAmong(files.map(({ path }) => path));
    const options = { unsaved, twins, firsts };
    const { clashes } = await planReplacements(first.store, files, request, options);
    if (clashes.length > 0) return { clashes: spelled(first, clashes) };
  }
  const [written, left] = [new Set<string>(), [] as FileNote[]];
  for (const each of request.direction === 'undo' ? all.toReversed() : all) {
    const result = await undoOne(each, request, unsaved);
    // A file has been written since it was planned, so the turns that are left stay as they are.
    if ('clashes' in result)
      return written.size === 0
        ? result
        : { written: [...written], left: [...left, ...result.clashes] };
    for (const path of result.written) written.add(path);
    left.push(...result.left);
    if (result.written.length > 0) each.undone?.(request.direction, result.written);
  }
  return { written: [...written], left };
}

async function undoOne(
  review: RunReview,
  request: UndoRequest,
  unsaved: Set<string>,
): Promise<UndoOutcome> {
  const { store, folder, workspace } = review;
  const kept = review.read();
  const chosen = filesAt(kept.files, request.paths);
  const twins = twinsAmong(kept.files.map(({ path }) => path));
  const plan = await planReplacements(store, chosen, request, { unsaved, twins });
  if (plan.clashes.length > 0) return { clashes: spelled(review, plan.clashes) };
  if (request.direction === 'undo') leaveLastCopies(store, kept, plan, request.paths && chosen);
  if (plan.replacements.length === 0) return { written: [], left: spelled(review, plan.left) };

  const paths = plan.replacements.map(({ path }) => path);
  const rewrites = plan.replacements.map(({ path, from, to }) => ({
    path,
    versions: [{ found: from, mtimeMs: statOf(path)?.mtimeMs }, { found: to }],
  }));
  const failed = await ourWrites([[store, paths]], () =>
    carryOut(folder, plan.replacements, {
      folders: kept.folders[request.direction === 'undo' ? 'made' : 'removed'],
      ready: (files) => noteRestored(store, kept.hookKey, files),
    }),
  );
  const isMade = (path: string): boolean => !failed.some((note) => note.path === path);
  tellEditors(store, { rewrites: rewrites.filter(({ path }) => isMade(path)), by: 'undo' });
  const written = plan.replacements.filter((each) => !changesNothing(each) && isMade(each.path));
  return {
    written: written.map(({ path }) => spelledAsIn(workspace, path)),
    left: spelled(review, [...failed, ...plan.left]),
  };
}

function spelled({ workspace }: RunReview, notes: FileNote[]): FileNote[] {
  return notes.map((note) => ({ ...note, path: spelledAsIn(workspace, note.path) }));
}
