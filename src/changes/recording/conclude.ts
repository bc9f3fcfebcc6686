import { setTimeout as delay } from 'node:timers/promises';
import { waitForLock } from '../../base/lock';
import {
  clockTickAt,
  isSame,
  isVersion,
  stampOf,
  statOfFile,
  type FileState,
} from '../store/content';
import { withEarlier } from '../store/join-changes';
import { RunFolder, type KeptRun } from '../store/kept-run';
import { GB, KEPT } from '../store/limits';
import { observationOf, observe, statAt } from '../store/observe';
import { prune, trimTimeline } from '../store/retention';
import { earlierSpellings } from '../snapshot/earlier';
import { touchedSince } from '../snapshot/snapshot';
import { misspelledPart, twinsAmong } from '../store/spelling';
import type { Store } from '../store/store';
import { isObservation, isPhase, type Entry, type Observation } from '../store/timeline';
import { keptRunOf } from './own-changes';
import { BEAT_MS, Recording } from './recording';
import { Span } from './span';
import type { Story } from './story';

const PRUNE_EVERY_MS = 60_000;
const TOO_MUCH = `The run made more than the ${KEPT.bytes / GB} GB that are kept.`;

export interface Concluding {
  /** Each file that may have changed, as it was when the attempt ended, if that is known. */
  seen?: Observation[];
  /** Hears that the files now hold what they should. */
  reconciled?(stories: Story[]): void;
  /** Hears of the attempt's changes once they are stored. */
  kept?(changes: KeptRun): void;
}

/**
 * Gives back what the attempt overwrote, adds its changes to what is kept of its run, and ends the
 * recording. If it throws, it can be done again.
 */
export async function conclude(span: Span, concluding: Concluding = {}): Promise<void> {
  const { recording, start } = span;
  const run = new RunFolder(recording.store, recording.run);
  const earlier = run.read();
  // A process may have been killed between storing and discarding.
  const isStored = earlier?.recordings.includes(recording.folder);
  if (!isStored) {
    const { stories, problem } = await reconcileAll(span, concluding.seen);
    concluding.reconciled?.(stories);
    const kept = await keptRunOf(span, stories, problem);
    if (kept) {
      // It is read again, since a turn may have been undone meanwhile.
      run.write(withEarlier(earlier && run.read(), kept));
      concluding.kept?.(kept);
      void prune(recording.store, PRUNE_EVERY_MS);
    } else if (!earlier && !start.isRoutine && !start.isTurn) run.noteUnchanged();
  }
  recording.discard();
  trimTimeline(recording.store);
}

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

/** Of every file that may have changed. `problem` says why there may be more. */
async function reconcileAll(
  span: Span,
  seen: Observation[] | undefined,
): Promise<{ stories: Story[]; problem?: string }> {
  const { snapshot, files } = span.start;
  const seenByPath = new Map(seen?.map((each) => [each.path, each]));
  const search = snapshot && !seen ? await touchedSince(snapshot) : undefined;
  const touched = search?.paths ?? [...seenByPath.keys()];
  const respelled = snapshot ? await earlierSpellings(snapshot, touched) : [];
  const paths = new Set([...touched, ...respelled]);
  if (!seen)
    for (const [path, before] of files) if (hasChanged(span, path, before)) paths.add(path);

  const timelineMayNameMore = span.followsAnyFile && !seen;
  if (paths.size === 0 && !timelineMayNameMore) return { stories: [] };
  const entries = span.entries();
  if (timelineMayNameMore) for (const { path } of entries.filter(isObservation)) paths.add(path);
  // Another engine's attempt has yet to tell what it did last.
  if (isAnotherUnderWay(entries, span.recording.run)) await delay(2 * BEAT_MS);

  const stories = await span.reconcile([...paths], lastLook(span, twinsAmong(paths), seenByPath));
  return { stories, problem: search?.problem ?? span.start.problem };
}

function isAnotherUnderWay(entries: Entry[], run: string): boolean {
  const phases = entries.filter(isPhase);
  const latest = new Map(phases.map((phase) => [`${phase.run} ${phase.state}`, phase]));
  return [...latest.values()].some((phase) => phase.run !== run && phase.isOn);
}

function hasChanged({ recording, start }: Span, path: string, before: FileState): boolean {
  if (stampOf(path, statOfFile(path)) !== before.stamp) return true;
  const { mtimeMs = 0 } = before;
  const mayHaveKeptStamp = start.startedAt - mtimeMs <= clockTickAt(mtimeMs);
  return mayHaveKeptStamp && !isSame(observe(recording.store, path).found, before.found);
}

/** The result gives a file as the attempt left it, with a copy of any size. */
function lastLook(
  span: Span,
  twins: Set<string>,
  seenByPath: Map<string, Observation>,
): (path: string) => Promise<Observation> {
  const { store } = span.recording;
  let room: number = KEPT.bytes;
  return async (path) => {
    const seen = seenByPath.get(path);
    // It serves once, since a file that had to be mended must be looked at again.
    seenByPath.delete(path);
    if (seen && !twins.has(path)) return seen;
    if (twins.has(path) && misspelledPart(path)) return observationOf(path, undefined, null);
    const stats = statAt(path);
    // Only new files count against the limit. An older one cannot be brought back without its later version.
    if (stats && !span.existed(path)) {
      room -= stats.size;
      if (room < 0) return observationOf(path, stats, TOO_MUCH);
    }
    const last = observe(store, path);
    if (!stats || isVersion(last.found)) return last;
    // It is large, or the disk is full, which throws here.
    return observationOf(path, stats, await store.keepFile(path, stats));
  };
}
