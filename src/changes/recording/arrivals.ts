// To undo a file that the run brought here from a place that we keep no copy of would delete it for good.
import { birthOf, CLOCK_LAG_MS, COARSEST_CLOCK_MS, statOf } from '../../base/file-stats';
import { relativePosix } from '../../base/paths';
import { linesLost, linesTaken } from '../merging/moved-text';
import { goneFrom } from '../snapshot/uncovered';
import type { Edit, KeptFile } from '../store/kept-run';
import type { Store } from '../store/store';
import type { Start } from './start';

const ARRIVED =
  'It was moved here from a place of which no copy is kept, so undoing it would delete it.';

/**
 * Puts in doubt each change that may have such a source, unless its source is known. That is any new file once
 * something has gone from there, and a changed one that has the size of what went, or has grown by that.
 */
export async function doubtArrivals(store: Store, files: KeptFile[], start: Start): Promise<void> {
  const { snapshot, startedAt } = start;
  const kept = files.filter(({ notKept }) => notKept === undefined);
  const edits = kept.flatMap((file) => file.edits);
  const sources = new Set(edits.map(({ before }) => before?.hash));
  const arrivals = kept.filter(
    ({ edits: [first] }) => first?.after && !sources.has(first.after.hash),
  );
  const gone =
    arrivals.length > 0 && snapshot
      ? await goneFrom(snapshot.uncovered, startedAt - COARSEST_CLOCK_MS)
      : [];
  const bySize = new Map(gone.flatMap(({ path, size }) => (size ? [[size, path]] : [])));

  function doubtAbout(path: string, { before, after }: Edit): string | undefined {
    const [stats, size] = [statOf(path), after ? store.sizeOf(after) : 0];
    if (!stats || size === 0) return undefined;
    if (!before && (birthOf(stats) ?? stats.mtimeMs) < startedAt - CLOCK_LAG_MS) return ARRIVED;
    const source = before
      ? (bySize.get(size) ?? bySize.get(size - store.sizeOf(before)))
      : gone[0]?.path;
    return (
      source &&
      `It may hold all that is left of ${relativePosix(snapshot?.root ?? '', source)}, which is gone, and of which no copy is kept.`
    );
  }

  let taken: Set<string> | undefined;
  for (const {
    path,
    edits: [first],
  } of arrivals) {
    const doubt = first && doubtAbout(path, first);
    if (!first || doubt === undefined) continue;
    const known = (taken ??= new Set(linesTaken(store, edits)));
    const hasKnownSource = linesLost(store, first.after, first.before).some((line) =>
      known.has(line),
    );
    if (!hasKnownSource) first.doubt ??= doubt;
  }
}
