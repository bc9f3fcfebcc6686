// A run that begins after a save cannot know that an earlier run's write has wiped it. It would take that write for a
// person's, and bring it back over its own. So each run retracts such writes, and the others leave them to it.
import { lacksChanges, type ReconciledWrite, type Write } from '../authorship/write';
import { isSame } from '../store/content';
import type { Retraction } from '../store/timeline';

/** A run's own writes that have wiped something and are not mended, but for those that it has retracted before. */
export function toRetract(
  writes: ReconciledWrite[],
  retractions: Retraction[],
  run: string,
): ReconciledWrite[] {
  const own = retractions.filter((each) => each.run === run);
  return writes
    .slice(writes.findLastIndex(({ by }) => by === 'merge') + 1)
    .filter((write) => (write.by === 'run' || write.mayBeRun) && lacksChanges(write))
    .filter((write) => !own.some((each) => isAbout(each, write)));
}

/** The last write stays, since it is what the file holds. */
export function withoutRetracted(writes: Write[], retractions: Retraction[], run: string): Write[] {
  const others = retractions.filter((each) => each.run !== run);
  return writes.filter(
    (write) =>
      write.by !== 'program' ||
      write === writes.at(-1) ||
      !others.some((each) => isAbout(each, write)),
  );
}

function isAbout({ found, at }: Retraction, write: Write): boolean {
  return isSame(found, write.found) && (write.changedAt ?? 0) <= at + 1;
}
