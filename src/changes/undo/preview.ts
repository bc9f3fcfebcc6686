import { causeOf } from '../../base/codes';
import { spelledAsIn } from '../../base/paths';
import type { UndoPreview, UndoRequest } from '../../model/runs/changes';
import { isCertain } from '../store/kept-run';
import { knownChanges } from './chosen-changes';
import type { RunReview } from './run-review';

/** What the person should know before this undo or redo of a run or a turn. Nothing is changed. */
export async function previewUndo(
  review: RunReview,
  { direction, paths, andLater }: UndoRequest,
): Promise<UndoPreview> {
  try {
    const all = review.withLater(andLater);
    const { files, problem } = await knownChanges(review, andLater);
    const chosen = files.filter(
      ({ path, isUndone }) =>
        paths?.includes(path) !== false && isUndone === (direction === 'redo'),
    );
    const kept = chosen.filter(({ notKept }) => notKept === undefined);
    const doubts = new Map(
      kept.flatMap(({ path, doubt }) => (doubt && direction === 'undo' ? [[path, doubt]] : [])),
    );
    // A file in doubt can also hold changes that are certain.
    const certain = new Set(
      all
        .flatMap((each) => each.read().files)
        .filter(({ edits }) => edits.some(isCertain))
        .map(({ path }) => spelledAsIn(review.workspace, path)),
    );
    return {
      fileCount: new Set(chosen.map(({ path }) => path)).size,
      laterTurns: all.length - 1,
      doubts: [...doubts].map(([path, reason]) => ({ path, reason })),
      hasCertain: kept.some(({ path }) => certain.has(path)),
      problem,
    };
  } catch (error) {
    return { unavailable: causeOf(error, 'CANNOT_UNDO') };
  }
}
