// Writes to a file what its story says that it should hold. Apart from an undo, nothing else in `src/changes`
// writes to the person's files.
import { wasWrittenByGit } from '../authorship/corrections';
import { isSame, isVersion, stampOf } from '../store/content';
import { noteOnTimeline, statAt } from '../store/observe';
import { remove } from '../store/private-files';
import { draftFor, putInPlace, writeDraft } from '../store/replace';
import type { Store } from '../store/store';
import type { Observation } from '../store/timeline';
import type { Start } from './start';
import type { Story } from './story';

/** Returns whether the story has gone on, and must be told again. */
export async function mendFile(
  store: Store,
  { kind, startedAt }: Start,
  { last, writes }: Story,
  beforeMending?: (path: string) => Promise<void>,
): Promise<boolean> {
  const { path } = last;
  const isRoutine = kind === 'routine';
  const { due, by } = writes.at(-1) ?? {};
  if (due === undefined || !isVersion(due)) return false;
  const needsMending = !isSame(due, last.found);

  // What git wrote is neither mended nor the run's. But a run that may write anywhere may have run git itself.
  const mayBeGits = isRoutine ? by === 'run' || needsMending : by === 'program' && needsMending;
  if (mayBeGits && (await wasWrittenByGit(last))) {
    if (isCurrent(last)) store.timeline.add([{ ...last, writer: 'git', stage: 'changed' }]);
    return true;
  }
  if (!needsMending) return false;
  // A routine run is not there to remove its file, so somebody else has.
  if (isRoutine && last.found === null) return false;

  await beforeMending?.(path);
  const draft = due ? draftFor(path) : undefined;
  try {
    if (due && draft) await writeDraft(store, due, draft);
    // Nothing may be awaited between this check and the rename, or a write in between would be lost.
    if (!isCurrent(last)) return true;
    store.timeline.add([last]);
    putInPlace(draft, path);
    noteOnTimeline(store, [path], { writer: 'merge', stage: 'changed', knowsSince: startedAt });
    return true;
  } finally {
    if (draft) remove(draft);
  }
}

function isCurrent({ path, stamp }: Observation): boolean {
  return stampOf(path, statAt(path)) === stamp;
}
