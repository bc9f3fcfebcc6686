// Writes to a file what its story says that it should hold. Apart from an undo, nothing else in `src/changes`
// writes to the person's files.
import { setTimeout as delay } from 'node:timers/promises';
import { wasWrittenByGit } from '../authorship/corrections';
import { isSame, isVersion, stampOf } from '../store/content';
import { asWritten, observe, statAt } from '../store/observe';
import { remove } from '../store/private-files';
import { draftFor, putInPlace, writeDraft } from '../store/replace';
import { isRetraction, type Entry, type Observation } from '../store/timeline';
import type { Recording } from './recording';
import { toRetract } from './retractions';
import type { Start } from './start';
import { ONE_WRITE_MS, type Story } from './story';

interface Mender {
  recording: Recording;
  start: Start;
  entries: () => Entry[];
  beforeMending?: (path: string) => Promise<void>;
}

/** Returns whether the story has gone on, and must be told again. */
export async function mendFile(
  { recording: { store }, start: { kind, startedAt }, entries, beforeMending }: Mender,
  { last, writes, teller }: Story,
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
  const wipes = toRetract(writes, teller);
  const { run, knowsSince, retractions } = teller;
  if (wipes.length > 0)
    store.timeline.add(
      wipes.map(({ found }) => ({ run, retracts: path, found, knowsSince, at: Date.now() })),
    );
  // A run in another process may have brought one of them back just now.
  if (!needsMending) return wipes.length > 0 && !isCurrent(last);
  // A routine run is not there to remove its file, so somebody else has.
  if (isRoutine && last.found === null) return false;

  // Someone may be about to fill it, and a merge with nothing would drop all the rest.
  if (last.isPartial && last.found) await delay(ONE_WRITE_MS);
  await beforeMending?.(path);
  const draft = due ? draftFor(path) : undefined;
  try {
    if (due && draft) await writeDraft(store, due, draft);
    // Nothing may be awaited between these checks and the rename, or a write in between would be lost.
    const news = entries()
      .filter(isRetraction)
      .filter((each) => each.retracts === path && !retractions.includes(each));
    if (news.some((each) => each.run !== run) || !isCurrent(last)) return true;
    store.timeline.add([last]);
    putInPlace(draft, path);
    const report = { writer: 'merge', stage: 'changed', knowsSince: startedAt } as const;
    store.timeline.add(asWritten(observe(store, path), due, report));
    return true;
  } finally {
    if (draft) remove(draft);
  }
}

function isCurrent({ path, stamp }: Observation): boolean {
  return stampOf(path, statAt(path)) === stamp;
}
