// Picks from the stories of a span what was the run's own doing, or may have been. That is what `diff` and `undo` get.
import { isDisownedLater } from '../authorship/corrections';
import type { ReconciledWrite } from '../authorship/write';
import { isSame, isVersion, type Found, type Version } from '../store/content';
import { isCertain, type KeptFile, type KeptRun } from '../store/kept-run';
import { doubtArrivals } from './arrivals';
import { foldersOf } from './folders';
import type { Span } from './span';
import type { Story } from './story';

/** Stands in an edit for a content that was not kept. */
const UNKNOWN: Version = { hash: '', mode: 0 };

interface OwnChange {
  before: Found;
  after: Found;
  doubt?: string;
}

/** Undefined if there is nothing to tell. */
export async function keptRunOf(
  { recording, start }: Span,
  stories: Story[],
  problem: string | undefined,
): Promise<KeptRun | undefined> {
  const { hookKey, secrets, startedAt, kind } = start;
  const [isRoutine, isTurn] = [kind === 'routine', kind === 'turn' || undefined];
  const files = stories
    .filter(({ last }) => !isRoutine || last.found !== null)
    .flatMap((story) => keptFileOf(story, isRoutine) ?? [])
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const clashes = stories
    .filter(({ last, writes }) => last.found && writes.some(({ hasClashed }) => hasClashed))
    .map(({ last }) => last.path);
  if (files.length + clashes.length === 0 && problem === undefined) return undefined;
  await doubtArrivals(recording.store, files, start);
  const [recordings, folders] = [[recording.folder], foldersOf(files, startedAt)];
  return { hookKey, secrets, recordings, files, folders, clashes, problem, isRoutine, isTurn };
}

function keptFileOf({ last, writes }: Story, isRoutine: boolean): KeptFile | undefined {
  const changes = ownChanges(writes, isRoutine);
  if (changes.length === 0) return undefined;
  const all = changes.flatMap(({ before, after }) => [before, after]);
  const notKept = all.find((found): found is string => !isVersion(found));
  // If one copy is missing, the file cannot be undone, so none of its versions is named.
  const versionOf = (found: Found): Version =>
    isVersion(found) && (found === null || notKept === undefined) ? found : UNKNOWN;
  const edits = changes.map(({ before, after, doubt }) => ({
    before: versionOf(before),
    after: versionOf(after),
    doubt,
  }));
  return { path: last.path, edits, notKept };
}

/** Writes in a row become one change, if all are certain or all in doubt. */
function ownChanges(writes: ReconciledWrite[], isRoutine: boolean): OwnChange[] {
  const changes: OwnChange[] = [];
  let growing: OwnChange | undefined;
  for (const [index, write] of writes.entries()) {
    const { due: after, doubt, by } = write;
    const before = writes[index - 1]?.due;
    if (before === undefined || isSame(before, after)) continue;
    // A routine run has no part in the changes of other writers, whatever the doubt.
    const mayBeOwn = by === 'run' || (!isCertain(write) && !isRoutine);
    if (!mayBeOwn || isDisownedLater(writes, index)) {
      growing = undefined;
    } else if (growing && isCertain(growing) === isCertain(write)) {
      growing.after = after;
    } else {
      growing = { before, after, doubt };
      changes.push(growing);
    }
  }
  return changes.filter(({ before, after }) => !isSame(before, after));
}
