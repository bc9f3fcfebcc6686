import { setTimeout as delay } from 'node:timers/promises';
import { CLOCK_LAG_MS } from '../../base/file-stats';
import { waitForLock } from '../../base/lock';
import { isSame, stampOf, statOfFile, type Sighting } from '../store/content';
import { withEarlier } from '../store/join-changes';
import { RunFolder, type KeptRun } from '../store/kept-run';
import { GB, KEPT } from '../store/limits';
import { observationOf, observe, statAt } from '../store/observe';
import { prune, trimTimeline } from '../store/retention';
import { earlierSpellings } from '../snapshot/earlier';
import { touchedSince } from '../snapshot/snapshot';
import { misspelledPart, twinsAmong } from '../store/spelling';
import type { Store } from '../store/store';
import type { Observation } from '../store/timeline';
import { doubtArrivals } from './arrivals';
import { foldersOf } from './folders';
import { BEAT_MS, Recording } from './recording';
import { Span } from './span';
import { keptFileOf, type Story } from './story';

const PRUNE_EVERY_MS = 60_000;
const TOO_MUCH = `The run made more than the ${KEPT.bytes / GB} GB that are kept.`;

export interface Concluding {
  /** Each file that may have changed, as it was when the attempt ended, if that is known. */
  seen?: Observation[];
  settled?(stories: Story[]): void;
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
  // If a process was killed between storing and discarding, the attempt is there already.
  if (!earlier?.recordings.includes(recording.folder)) {
    const { stories, problem } = await settleAll(span, concluding.seen);
    concluding.settled?.(stories);
    const kept = await keptRunOf(span, stories, problem);
    // A turn may have been undone meanwhile.
    if (kept) run.write(withEarlier(earlier && run.read(), kept));
    else if (!earlier && !start.isRoutine && !start.isTurn) run.noteUnchanged();
    if (kept) concluding.kept?.(kept);
    if (kept) void prune(recording.store, PRUNE_EVERY_MS);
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

async function settleAll(
  span: Span,
  seen?: Observation[],
): Promise<{ stories: Story[]; problem?: string }> {
  const { snapshot, files } = span.start;
  const looked = new Map(seen?.map((each) => [each.path, each]));
  const { run } = span.recording;
  const { paths: touched = [...looked.keys()], problem = span.start.problem } =
    snapshot && !seen ? await touchedSince(snapshot) : {};
  const paths = new Set([
    ...touched,
    ...(snapshot ? await earlierSpellings(snapshot, touched) : []),
  ]);
  for (const [path, before] of seen ? [] : files)
    if (hasChanged(span, path, before)) paths.add(path);
  if ((span.isOnlyInFiles || seen) && paths.size === 0) return { stories: [] };
  const entries = span.entries();
  for (const entry of entries)
    if ('path' in entry && !span.isOnlyInFiles && !seen) paths.add(entry.path);
  // Another engine's attempt that is still under way has yet to tell what it did last.
  const phases = entries.filter((entry) => 'state' in entry);
  const latest = new Map(phases.map((phase) => [`${phase.run} ${phase.state}`, phase]));
  if ([...latest.values()].some((phase) => phase.run !== run && phase.isOn))
    await delay(2 * BEAT_MS);
  const twins = twinsAmong(paths);
  const lookNow = lastLook(span, twins);
  const look = (path: string): Promise<Observation> => {
    const known = twins.has(path) ? undefined : looked.get(path);
    // A file that had to be mended is looked at again.
    looked.delete(path);
    return known ? Promise.resolve(known) : lookNow(path);
  };
  return { stories: await span.settle([...paths], look), problem };
}

/** A write can keep a file's stamp only if the disk's clock has not moved since the one before. */
function hasChanged({ recording, start }: Span, path: string, before: Sighting): boolean {
  if (stampOf(path, statOfFile(path)) !== before.stamp) return true;
  const { mtimeMs = 0 } = before;
  const tick = mtimeMs % 1000 === 0 ? 2000 : CLOCK_LAG_MS;
  return (
    start.startedAt - mtimeMs <= tick && !isSame(observe(recording.store, path).found, before.found)
  );
}

function lastLook(span: Span, twins: Set<string>): (path: string) => Promise<Observation> {
  const { store } = span.recording;
  let room: number = KEPT.bytes;
  return async (path) => {
    if (twins.has(path) && misspelledPart(path)) return observationOf(path, undefined, null);
    const stats = statAt(path);
    // Without the later version, the earlier one of a file could not be brought back.
    if (stats && !span.existed(path) && (room -= stats.size) < 0)
      return observationOf(path, stats, TOO_MUCH);
    const last = observe(store, path);
    // It is large, or the disk is full, which throws here.
    const isHeld = !stats || typeof last.found !== 'string';
    return isHeld ? last : observationOf(path, stats, await store.keepFile(path, stats));
  };
}

async function keptRunOf(
  { recording, start }: Span,
  stories: Story[],
  problem: string | undefined,
): Promise<KeptRun | undefined> {
  const { hookKey, secrets, startedAt, isRoutine = false, isTurn } = start;
  const files = stories
    .filter(({ last }) => !isRoutine || last.found !== null)
    .flatMap((story) => keptFileOf(story, isRoutine) ?? [])
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const clashes = stories.flatMap(({ last, steps }) =>
    steps.some(({ hasClashed }) => hasClashed) && last.found ? last.path : [],
  );
  if (files.length + clashes.length === 0 && problem === undefined) return undefined;
  await doubtArrivals(recording.store, files, start);
  const [recordings, folders] = [[recording.folder], foldersOf(files, startedAt)];
  return { hookKey, secrets, recordings, files, folders, clashes, problem, isRoutine, isTurn };
}
