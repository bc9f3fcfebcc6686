import { setTimeout as delay } from 'node:timers/promises';
import { earlierSpellings } from '../snapshot/earlier';
import { touchedSince } from '../snapshot/snapshot';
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
import { misspelledPart, twinsAmong } from '../store/spelling';
import { isObservation, isPhase, type Entry, type Observation } from '../store/timeline';
import { keptRunOf } from './own-changes';
import { BEAT_MS } from './recording';
import { prune, trimTimeline } from './retention';
import type { Span } from './span';
import { followsAnyFile } from './start';
import type { Story } from './story';

const PRUNE_EVERY_MS = 60_000;
const TOO_MUCH = `The run made more than the ${KEPT.bytes / GB} GB that are kept.`;

export interface Concluding {
  /** Each file that may have changed, as it was when the attempt ended, if that is known. */
  seen?: Observation[];
  /** Hears that the files now hold what they should. */
  mended?(stories: Story[]): void;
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
  const isEditRun = start.kind === 'folder' || start.kind === 'tools';
  const earlier = run.read();
  // A process may have been killed between storing and discarding.
  const isStored = earlier?.recordings.includes(recording.folder);
  if (!isStored) {
    // Only this step writes to the person's files. The rest write to the store.
    const { stories, problem } = await mendAll(span, concluding.seen);
    concluding.mended?.(stories);
    const kept = await keptRunOf(span, stories, problem);
    if (kept) {
      // It is read again, since a turn may have been undone meanwhile.
      run.write(withEarlier(earlier && run.read(), kept));
      concluding.kept?.(kept);
      void prune(recording.store, PRUNE_EVERY_MS);
    } else if (!earlier && isEditRun) run.noteUnchanged();
  }
  recording.discard();
  trimTimeline(recording.store);
}

/** Mends every file that may have changed, and gives their stories. `problem` says why there may be more. */
async function mendAll(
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

  const timelineMayNameMore = followsAnyFile(span.start) && !seen;
  if (paths.size === 0 && !timelineMayNameMore) return { stories: [] };
  const entries = span.entries();
  if (timelineMayNameMore) for (const { path } of entries.filter(isObservation)) paths.add(path);
  // Another engine's attempt has yet to tell what it did last.
  if (isAnotherUnderWay(entries, span.recording.run)) await delay(2 * BEAT_MS);

  const stories = await span.mend([...paths], lastLook(span, twinsAmong(paths), seenByPath));
  return { stories, problem: search?.problem ?? span.start.migrated?.problem };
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
