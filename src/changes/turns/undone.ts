// An agent believes that its changes are still there, so it is told of an undo at its next prompt.
import { relativePosix } from '../../base/paths';
import type { UndoRequest } from '../../model/runs/changes';
import { remove } from '../store/private-files';
import { appendLines, readLines, type TurnLog } from '../store/turn-log';

const MAX_NAMED = 50;

interface Note {
  direction: UndoRequest['direction'];
  paths: string[];
}

export function noteUndone(log: TurnLog, note: Note): void {
  appendLines(log.store, log.undoneFile, [note]);
}

/** What the agent of this turn's session has yet to be told. It is given only once. */
export function takeUndone(log: TurnLog, workspace: string): string | undefined {
  const notes = readLines<Note>(log.undoneFile);
  if (notes.length === 0) return undefined;
  remove(log.undoneFile);
  const balance = new Map<string, number>();
  for (const { direction, paths } of notes)
    for (const path of paths)
      balance.set(path, (balance.get(path) ?? 0) + (direction === 'undo' ? -1 : 1));
  const sentence = (sign: number, start: string): string[] => {
    const paths = [...balance].flatMap(([path, count]) => (Math.sign(count) === sign ? path : []));
    const names = paths
      .slice(0, MAX_NAMED)
      .map((path) => JSON.stringify(relativePosix(workspace, path)));
    const more = paths.length > MAX_NAMED ? [`and ${paths.length - MAX_NAMED} other files`] : [];
    return paths.length === 0 ? [] : [`${start} ${[...names, ...more].join(', ')}.`];
  };
  const sentences = [
    ...sentence(-1, 'The user undid changes that you made earlier, so these are gone from'),
    ...sentence(1, 'The user put back changes of yours that had been undone, in'),
  ];
  return sentences.length > 0
    ? `${sentences.join(' ')} Read those files again before you rely on them.`
    : undefined;
}
