import { spelledAsIn } from '../../base/paths';
import type { UndoPreview, UndoRequest } from '../../model/runs/changes';
import { RunFolder } from '../kept-run';
import { RunReview } from '../run-review';
import type { Store } from '../store';
import { TurnLog } from '../turns/turn-log';

/** What the person should know before this undo or redo of a run or a turn. Nothing is changed. */
export async function previewUndo(
  store: Store,
  workspace: string,
  id: string,
  { direction, paths, andLater }: UndoRequest,
): Promise<UndoPreview> {
  const later = (andLater && TurnLog.find(store, id)?.later.map((log) => log.id)) || [];
  const [chosen, doubts] = [new Set<string>(), new Map<string, string>()];
  let hasCertain = false;
  let problem: string | undefined;
  for (const each of [id, ...later]) {
    const changes = await new RunReview(store, workspace, each).changes();
    if ('unavailable' in changes) return changes;
    problem ??= changes.problem;
    // A file in doubt can also hold changes that are certain.
    const partlyCertain = new Set(
      (new RunFolder(store, each).read()?.files ?? [])
        .filter(({ edits }) => edits.some(({ doubt }) => doubt === undefined))
        .map(({ path }) => spelledAsIn(workspace, path)),
    );
    for (const { path, isUndone, doubt, notKept } of changes.files) {
      if (paths?.includes(path) === false || isUndone !== (direction === 'redo')) continue;
      chosen.add(path);
      if (notKept !== undefined) continue;
      hasCertain ||= partlyCertain.has(path);
      if (doubt !== undefined && direction === 'undo') doubts.set(path, doubt);
    }
  }
  return {
    fileCount: chosen.size,
    laterTurns: later.length,
    doubts: [...doubts].map(([path, reason]) => ({ path, reason })),
    hasCertain,
    problem,
  };
}
