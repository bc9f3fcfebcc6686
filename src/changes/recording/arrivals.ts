// To undo a file that the run brought here from a place that we keep no copy of would delete it for good.
import { birthOf, CLOCK_LAG_MS, COARSEST_CLOCK_MS, statOf } from '../../base/file-stats';
import { relativePosix } from '../../base/paths';
import type { KeptFile } from '../store/kept-run';
import { linesLost, linesTaken } from '../merging/moved-text';
import { goneFrom } from '../snapshot/uncovered';
import type { Store } from '../store/store';
import type { Start } from './recording';

const ARRIVED =
  'It was moved here from a place of which no copy is kept, so undoing it would delete it.';

/** Puts in doubt each new file that may have such a source, unless its source is known. */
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
      : undefined;
  const copied =
    gone &&
    `It may hold all that is left of ${relativePosix(snapshot?.root ?? '', gone)}, which is gone, and of which no copy is kept.`;
  let taken: Set<string> | undefined;
  for (const {
    path,
    edits: [first],
  } of arrivals) {
    const stats = statOf(path);
    if (!first || !stats) continue;
    const isOld = (birthOf(stats) ?? stats.mtimeMs) < startedAt - CLOCK_LAG_MS;
    const doubt = isOld ? ARRIVED : copied;
    if (first.before || doubt === undefined) continue;
    const known = (taken ??= new Set(linesTaken(store, edits)));
    const hasKnownSource = linesLost(store, first.after, null).some((line) => known.has(line));
    if (!hasKnownSource) first.doubt ??= doubt;
  }
}
