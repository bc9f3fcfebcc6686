// A run that begins after a save cannot know that an earlier run's write has wiped it. It would take that write for a
// person's, and bring it back over its own. So each run retracts such writes, and those that know less leave them to it.
import { lacksChanges, type ReconciledWrite, type Write } from '../authorship/write';
import { isSame } from '../store/content';
import type { Retraction } from '../store/timeline';

/** A run, with what it knows of one file. */
export interface Teller extends Pick<Retraction, 'run' | 'knowsSince'> {
  retractions: Retraction[];
}

/** The run's own writes that have wiped something and are not mended, but for those that it has retracted before. */
export function toRetract(writes: ReconciledWrite[], teller: Teller): ReconciledWrite[] {
  return writes
    .slice(writes.findLastIndex(({ by }) => by === 'merge') + 1)
    .filter((write) => (write.by === 'run' || write.mayBeRun) && lacksChanges(write))
    .filter((write) => !retractionsOf(write, teller).some(({ run }) => run === teller.run));
}

/** Such a write stays in the story, as someone may have read it. The last stays as it is, since the file holds it. */
export function withRetractions(writes: Write[], teller: Teller): Write[] {
  const isLeftToAnother = (write: Write): boolean => {
    const mayBeAnothers = write.by === 'program' || (write.by === 'run' && !!write.doubt);
    const all = mayBeAnothers ? retractionsOf(write, teller) : [];
    // Two that know as much must not leave it to each other.
    const isOwnToo = all.some(({ run }) => run === teller.run);
    return all.some(
      ({ run, knowsSince }) =>
        run !== teller.run &&
        (isOwnToo ? knowsSince < teller.knowsSince : knowsSince <= teller.knowsSince),
    );
  };
  return writes.map((write) =>
    write !== writes.at(-1) && isLeftToAnother(write)
      ? { by: 'retracted', found: write.found, mtimeMs: write.mtimeMs, changedAt: write.changedAt }
      : write,
  );
}

function retractionsOf({ found, changedAt = 0 }: Write, { retractions }: Teller): Retraction[] {
  return retractions.filter((each) => isSame(each.found, found) && changedAt <= each.at + 1);
}
