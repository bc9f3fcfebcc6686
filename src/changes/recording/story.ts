// Reads one file's observations as a series of writes, each with its author and what the file should then hold.
import { isExecutable, isLink } from '../../base/file-content';
import { attribute, type Circumstances } from '../authorship/attribute';
import { isByFormatterServer } from '../authorship/corrections';
import type { ReconciledWrite, Write } from '../authorship/write';
import { reconcile } from '../merging/reconcile';
import type { Earlier } from '../snapshot/earlier';
import { clockTickAt, isSame, isVersion, type FileState } from '../store/content';
import type { Store } from '../store/store';
import { isReportedBy, type Observation, type Retraction } from '../store/timeline';
import { withRetractions, type Teller } from './retractions';

const UNCOVERED =
  'It lies outside the folder, or among build output or dependencies, where nothing is copied before a run.';
/** How long a writer may take from emptying a file to filling it. */
export const ONE_WRITE_MS = 100;

export interface Story {
  /** The file as it is now. */
  last: Observation;
  /** From the file as the run found it. The last one's `due` is what it should hold now. */
  writes: ReconciledWrite[];
  /** Only in a turn: the writes of earlier spans that lead up to the first. */
  past: ReconciledWrite[];
  teller: Teller;
}

interface Sources {
  /** The file before the span. Undefined if no snapshot covers it. */
  earlier: Earlier | undefined;
  /** What the timeline has of it, oldest first. */
  seen: Observation[];
  last: Observation;
  retractions: Retraction[];
  past?: ReconciledWrite[];
  isRoutine: boolean;
}

export function storyOf(store: Store, sources: Sources, known: Circumstances): Story {
  const { earlier, seen, last, retractions, isRoutine, past: wholePast = [] } = sources;
  // An observation without a copy would hide how the versions on either side of it differ.
  const observations = [...seen.filter(({ found }) => isVersion(found)), last];
  const first = observations[0] as Observation;
  const start = earlier
    ? withLikelyMode(earlier, first)
    : startWithoutSnapshot(observations, known);
  const all = writesOf(store, start, withoutMisdated(observations, known.startedAt), known);
  const indexOfStart = wholePast.findLastIndex(({ found }) => isSame(found, start.found));
  const past = wholePast.slice(0, indexOfStart + 1);
  const knowsSince = (past[1] ?? all[1])?.changedAt ?? known.startedAt;
  const teller = { run: known.run, knowsSince, retractions };
  const writes = withRetractions(all, teller);
  return { last, past, teller, writes: reconcile(store, writes, isRoutine, past) };
}

function writesOf(
  store: Store,
  start: FileState,
  observations: Observation[],
  known: Circumstances,
): Write[] {
  const isChange = observations.map((now, index) => differ(observations[index - 1] ?? start, now));
  const authors = attribute(observations, isChange, known);
  const writes: Write[] = [{ ...start, by: 'settled' }];
  for (const [index, observation] of observations.entries()) {
    const [author, previous] = [authors[index], writes.at(-1) as Write];
    if (author) {
      const write = { ...observation, ...author };
      if (completesLastWrite(store, writes, write)) writes.pop();
      writes.push(isByFormatterServer(write, previous) ? { ...write, by: 'run' } : write);
    } else if (!observation.isPartial) {
      // Its writer has closed the file, and added nothing.
      previous.isPartial = undefined;
    }
    if (observation.stage === 'shown') writes.push({ ...observation, by: 'save' });
  }
  return writes;
}

/** A file that is being emptied shows its new size before its new time, which would name the wrong writer. */
function withoutMisdated(observations: Observation[], startedAt: number): Observation[] {
  return observations.filter(({ found, isPartial, stage, mtimeMs = 0, unchangedAt = 0 }, index) => {
    if (!found || !isPartial || stage || index === observations.length - 1) return true;
    const before = observations[index - 1];
    const isOld = mtimeMs + clockTickAt(mtimeMs) < Math.max(unchangedAt, before?.at ?? startedAt);
    return !isOld && mtimeMs !== before?.mtimeMs;
  });
}

/** A writer empties a file and then fills it. If we looked in between, one write seems to be two. */
function completesLastWrite(store: Store, writes: Write[], next: Write): boolean {
  const [before, last] = [writes.at(-2), writes.at(-1)];
  const wasReported = last?.stage !== undefined;
  if (!before || !last || wasReported) return false;
  if (last.isPartial) {
    const isSoonAfter = (next.changedAt ?? 0) - (last.changedAt ?? 0) < ONE_WRITE_MS;
    const mayBeOneRivals = last.doubt !== undefined && next.by === 'program';
    return last.by !== 'run' || next.by === 'run' || isSoonAfter || mayBeOneRivals;
  }
  if (last.by !== 'program' || next.by !== 'run') return false;
  const [old, part, whole] = [before, last, next].map(({ found }) => store.read(found)?.bytes);
  if (!old || !part || !whole) return false;
  const isShorterThanBoth = part.length < old.length && part.length < whole.length;
  return isShorterThanBoth && whole.subarray(0, part.length).equals(part);
}

/** The first observation stands in for a snapshot, unless it already shows an agent's edit. */
function startWithoutSnapshot(observations: Observation[], known: Circumstances): FileState {
  const first = observations[0] as Observation;
  const edited = observations.find((it) => it.stage === 'changed' && isReportedBy(known.run, it));
  const cameTooLate = known.hasPrograms && edited?.stamp === first.stamp;
  return cameTooLate ? { found: UNCOVERED, stamp: 'unknown' } : first;
}

/** git knows only the execute bit. The rest of a mode is taken to be as it is now. */
function withLikelyMode(earlier: Earlier, next: Observation): FileState {
  const [old, now] = [earlier.found, next.found];
  if (!earlier.isFromGit || !old || !now || !isVersion(old) || !isVersion(now)) return earlier;
  if (isLink(old) !== isLink(now)) return earlier;
  const isAlike = isExecutable(old) === isExecutable(now) || process.platform === 'win32';
  const flipped = isExecutable(old) ? now.mode | ((now.mode & 0o444) >> 2) : now.mode & ~0o111;
  return { ...earlier, found: { ...old, mode: isAlike || isLink(now) ? now.mode : flipped } };
}

/** Without a copy of both, only their stamps can tell. */
function differ(a: FileState, b: FileState): boolean {
  return isVersion(a.found) && isVersion(b.found) ? !isSame(a.found, b.found) : a.stamp !== b.stamp;
}
