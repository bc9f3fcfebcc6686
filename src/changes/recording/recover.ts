// Finishes the recordings whose engine was killed, or could not store their changes.
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../base/codes';
import { waitForLock } from '../../base/lock';
import { PUT_BACK_MS } from '../../model/contracts/host-engine';
import type { Secrets } from '../../model/hooks/hook';
import type { FileTraces } from '../../model/runs/live-run';
import { fileTracesOf } from '../store/file-traces';
import { RunFolder } from '../store/kept-run';
import { Store } from '../store/store';
import { conclude } from './conclude';
import { BEAT_MS, Recording } from './recording';
import { Span } from './span';

/**
 * Concludes the recordings that their engines could not, or waits for the process that is doing so.
 * It throws only if one of this `run` has to be left.
 */
export async function concludeOrphans(store: Store, run?: string): Promise<void> {
  const orphans = (): Recording[] => Recording.allIn(store).filter((each) => each.isOrphan);
  if (orphans().length === 0) return;
  const release = await waitForLock(store.recordings);
  try {
    for (const orphan of orphans()) {
      try {
        const start = orphan.readStart();
        if (start) await conclude(new Span(orphan, start));
        else orphan.discard();
      } catch (error) {
        if (orphan.run === run) throw error;
      }
    }
  } finally {
    release();
  }
}

/** Tells at once whether `leftoversOf` has anything to find. */
export function hasLeftovers(stateRoot: string, workspace: string, id: string): boolean {
  const store = Store.of(stateRoot, workspace);
  return new RunFolder(store, id).exists || Recording.allIn(store).some(({ run }) => run === id);
}

/** What a run had changed when its engine or its host was killed, and the secrets that it had. */
export async function leftoversOf(
  stateRoot: string,
  workspace: string,
  id: string,
): Promise<{ traces: FileTraces; secrets?: Secrets }> {
  const store = Store.of(stateRoot, workspace);
  // An engine that has lost its host takes this long at most to keep the changes itself.
  const until = Date.now() + PUT_BACK_MS;
  const isOpen = (): boolean =>
    Recording.allIn(store).some(({ run, isOrphan }) => run === id && !isOrphan);
  while (isOpen() && Date.now() < until) await delay(BEAT_MS);
  try {
    await concludeOrphans(store, id);
    const kept = new RunFolder(store, id).read();
    return { traces: fileTracesOf(kept, workspace), secrets: kept?.secrets };
  } catch (error) {
    return { traces: { cannotUndo: `Its changes could not be found: ${messageOf(error)}.` } };
  }
}
