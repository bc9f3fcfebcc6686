// Reads one file's observations as a series of writes, and tells what of them is the run's.
import { isExecutable, isLink } from '../../base/file-content';
import { isSame, type Found, type Sighting, type Version } from '../store/content';
import type { Edit, KeptFile } from '../store/kept-run';
import { reconcile, type Reconciled } from '../merging/reconcile';
import type { Earlier } from '../snapshot/earlier';
import type { Store } from '../store/store';
import type { Observation } from '../store/timeline';
import { attribute, type Author, type Circumstances } from './attribute';

const UNCOVERED =
  'It lies outside the folder, or among build output or dependencies, where nothing is copied before a run.';
const ONE_WRITE_MS = 100;
/** Stands in an edit for a content that was not kept. */
const UNKNOWN: Version = { hash: '', mode: 0 };

type Written = Sighting & Author & Partial<Pick<Observation, 'isPartial' | 'changedAt' | 'stage'>>;
export type Step = Written & Reconciled;

export interface Story {
  /** The file as it is now. */
  last: Observation;
  /** From the file as the run found it. The last one's `due` is what it should hold now. */
  steps: Step[];
  /** Those of earlier spans that lead up to the first. */
  before?: Step[];
}

/** `earlier` is undefined for a file that no snapshot covers. */
export function storyOf(
  store: Store,
  earlier: Earlier | undefined,
  [seen, last]: [Observation[], Observation],
  known: Circumstances,
  past: Step[] = [],
): Story {
  // What could not be kept on the way would hide the two versions that were.
  const observations = [...seen.filter(({ found }) => typeof found !== 'string'), last];
  const start = earlier ? withLikelyMode(earlier, observations[0]) : startOf(observations, known);
  const differs = observations.map((now, at) => isOther(observations[at - 1] ?? start, now));
  const authors = attribute(observations, differs, known);
  const writes: Written[] = [{ ...start, by: 'settled' }];
  for (const [at, observation] of observations.entries()) {
    const [author, previous] = [authors[at], writes.at(-1)];
    if (author && previous && isStartOf(store, writes, { ...observation, ...author })) writes.pop();
    // A formatter's server writes while the command that asked it sleeps.
    const isServers = author?.by === 'program' && author.endsStep && previous?.by === 'save';
    if (author) writes.push({ ...observation, ...author, ...(isServers && { by: 'run' }) });
    else if (previous && !observation.isPartial) previous.isPartial = undefined;
    if (observation.stage === 'shown') writes.push({ ...observation, by: 'save' });
  }
  const before = past.slice(0, past.findLastIndex(({ found }) => isSame(found, start.found)) + 1);
  return { last, before, steps: reconcile(store, writes, known.isRoutine, before) };
}

/** The changes that are the run's, or may be. A routine run has no part in those of other writers. */
export function keptFileOf({ last, steps }: Story, isRoutine: boolean): KeptFile | undefined {
  const changes: { before: Found; after: Found; doubt?: string }[] = [];
  let open: (typeof changes)[number] | undefined;
  for (const [at, step] of steps.entries()) {
    const { due: after, doubt, by } = step;
    const before = steps[at - 1]?.due;
    if (before === undefined || isSame(before, after)) continue;
    const mayBeOwn = by === 'run' || (doubt !== undefined && !isRoutine);
    if (!mayBeOwn || wasPassedOver(steps, at)) open = undefined;
    else if (open && (open.doubt === undefined) === (doubt === undefined)) open.after = after;
    else changes.push((open = { before, after, doubt }));
  }
  const real = changes.filter(({ before, after }) => !isSame(before, after));
  const notKept = real.flatMap((it) => [it.before, it.after]).find((it) => typeof it === 'string');
  const versionOf = (found: Found): Version =>
    typeof found === 'string' || (found && notKept !== undefined) ? UNKNOWN : found;
  const edits = real.map(({ before, after, doubt }): Edit => ({
    before: versionOf(before),
    after: versionOf(after),
    doubt,
  }));
  return edits.length === 0 ? undefined : { path: last.path, edits, notKept };
}

/** Whether the last of these writes was only the beginning of the next, which empties the file and fills it. */
function isStartOf(store: Store, writes: Written[], next: Written): boolean {
  const [before, last] = [writes.at(-2), writes.at(-1)];
  if (!before || !last || last.stage) return false;
  const isSoonAfter = (next.changedAt ?? 0) - (last.changedAt ?? 0) < ONE_WRITE_MS;
  if (last.isPartial) return last.by !== 'run' || next.by === 'run' || isSoonAfter;
  if (last.by !== 'program' || next.by !== 'run') return false;
  const [old, part, whole] = [before, last, next].map(({ found }) => store.read(found)?.bytes);
  if (!old || !part || !whole) return false;
  return (
    part.length < old.length &&
    whole.length > part.length &&
    whole.subarray(0, part.length).equals(part)
  );
}

/** What the run's later write did not know of was not its own. And what a save has wiped is no change. */
function wasPassedOver(steps: Step[], at: number): boolean {
  const { by, mayBeSave } = steps[at] as Step;
  return steps.slice(at + 1).some((later) => {
    if (later.base === undefined || later.base >= at) return false;
    return later.by === 'run' ? by !== 'run' || mayBeSave === true : by === 'run';
  });
}

/** The first observation stands in for a snapshot, unless an agent's edit was there before it. */
function startOf(observations: Observation[], known: Circumstances): Sighting {
  const first = observations[0] as Observation;
  const end = observations.find(
    ({ writer, stage }) =>
      stage === 'changed' && typeof writer === 'object' && writer.run === known.run,
  );
  const isLate = known.hasPrograms && end?.stamp === first.stamp;
  return isLate ? { found: UNCOVERED, stamp: 'unknown' } : first;
}

/** git knows only the execute bit. The rest of a mode is taken to be as it is now. */
function withLikelyMode(earlier: Earlier, next: Observation | undefined): Sighting {
  const [old, now] = [earlier.found, next?.found];
  if (!earlier.isFromGit || !old || !now || typeof old === 'string' || typeof now === 'string')
    return earlier;
  if (isLink(old) !== isLink(now)) return earlier;
  const isAlike = isExecutable(old) === isExecutable(now) || process.platform === 'win32';
  const flipped = isExecutable(old) ? now.mode | ((now.mode & 0o444) >> 2) : now.mode & ~0o111;
  return { ...earlier, found: { ...old, mode: isAlike || isLink(now) ? now.mode : flipped } };
}

/** What was not kept is told by its stamp. */
function isOther(a: Sighting, b: Sighting): boolean {
  const isUnknown = typeof a.found === 'string' || typeof b.found === 'string';
  return isUnknown ? a.stamp !== b.stamp : !isSame(a.found, b.found);
}
