// A run and a person each write a whole file, from the version that they last read. So each write can wipe what
// the other wrote in between. This works out what is `due` after each write: what the file should then hold.
// It writes to no file of the person's. `recording/mend.ts` does that.
//
//   by        found      due
//   settled   A          A                 The file as the run found it.
//   save      A + save   A + save          The person saves while the hook works on A.
//   run       A + hook   A + save + hook   The hook writes, and wipes the save.
//
// Nobody tells us that the hook had read A, but of the earlier versions A is nearest to what it wrote. So A is its
// base, and the change from A to A + hook is merged into what was due before. On a clash the person's text stays.
import { decodeLoosely } from '../../base/text';
import { wasUnreportedSave } from '../authorship/corrections';
import { Likeness } from '../authorship/likeness';
import {
  isStale,
  lacksChanges,
  mayBeUnreported,
  type ReconciledWrite,
  type Write,
} from '../authorship/write';
import { isSame, type Found } from '../store/content';
import type { Store } from '../store/store';
import { merge } from './merge';

/** Undefined for a write that stands as it is. */
type Correction = Pick<ReconciledWrite, 'due' | 'base' | 'hasClashed'> | undefined;

/**
 * The first write is the file as the run found it. A run that `isRoutine` may well write nothing at all.
 * The `past` is what earlier spans saw, and ends with that same first version.
 */
export function reconcile(
  store: Store,
  writes: Write[],
  isRoutine: boolean,
  past: ReconciledWrite[] = [],
): ReconciledWrite[] {
  const rules = new Rules(store, isRoutine);
  const earlier = [...past];
  const indexOfFirst = Math.max(0, past.length - 1);
  return writes.map((write, index) => {
    const reconciled = { ...write, due: write.found, ...rules.correct(write, earlier) };
    const isInPast = index === 0 && past.length > 0;
    if (!isInPast) earlier.push(reconciled);
    const { base } = reconciled;
    return base === undefined ? reconciled : { ...reconciled, base: base - indexOfFirst };
  });
}

class Rules {
  private readonly texts = new Map<Found, Likeness>();

  constructor(
    private readonly store: Store,
    private readonly isRoutine: boolean,
  ) {}

  correct(write: Write, earlier: ReconciledWrite[]): Correction {
    const last = earlier.at(-1);
    if (!last || write.by === 'settled') return undefined;
    if (write.by === 'retracted') return { due: last.due };
    if (write.by === 'merge') return this.correctMerge(write, earlier, last);
    const hasSave = earlier.some(({ by }) => by === 'save');
    if (write.by === 'run' || (write.mayBeRun && hasSave))
      return this.correctRun(write, earlier, last);
    // Work that a commit has put back is the person's too.
    const hasWork = hasSave || earlier.slice(1).some(({ by }) => by === 'settled');
    const ofRival = write.mayBeRival && hasWork && this.correctRun(write, earlier, last);
    // A clash of another run's is for that one to tell.
    return ofRival ? { ...ofRival, hasClashed: false } : this.correctPerson(write, earlier, last);
  }

  /** Another run's merge may have given back less than we know to be missing, or brought back a write that lacks it. */
  private correctMerge(
    write: Write,
    earlier: ReconciledWrite[],
    last: ReconciledWrite,
  ): Correction {
    if (!write.knowsLess) return undefined;
    const fresh = earlier.findLastIndex(({ by }) => by === 'merge' || by === 'settled');
    const wasSeenByMerger = (each: Write): boolean =>
      each === last || (each.changedAt ?? 0) >= (write.knowsSince ?? 0);
    const base = earlier.slice(fresh).filter(wasSeenByMerger).find(lacksChanges);
    if (!base) return undefined;
    const merged = merge(this.store, base.found, write.found, last.due, 'keep both');
    return { due: 'clash' in merged ? last.due : merged.version };
  }

  /** Gives back what the run's write wiped. On a clash, the whole write is left out. */
  private correctRun(write: Write, earlier: ReconciledWrite[], last: ReconciledWrite): Correction {
    const othersMayHaveWritten =
      earlier.slice(1).some(isOthersWork) || (write.endsStep && mayBeUnreported(last));
    if (!othersMayHaveWritten) return undefined;

    // A removal shows nothing of what its writer had read.
    const [index, base] = write.found ? this.baseOf(write, earlier) : [earlier.length - 1, last];
    const leftOut = { due: last.due, hasClashed: true };
    // The base is a guess, and a write that seems to drop a save has more likely missed it.
    const isSomeRuns = write.by === 'run' && (!write.doubt || write.mayBeRival);
    // Among other writes, one that only rewords the save is merged: left out, it would pass for the next one's base.
    const isSuspect =
      (base === last && !write.doubt) ||
      this.text(write.found).isShorterThan(this.text(base.found));
    if (isSomeRuns && isSuspect && this.dropsSave(write, earlier.slice(0, index + 1)))
      return leftOut;

    const missedAWrite =
      earlier.slice(index + 1).some(isOthersWork) ||
      wasUnreportedSave(last, base, write, (found) => this.text(found));
    if (!missedAWrite && !lacksChanges(base)) return undefined;
    const merged = merge(this.store, base.found, write.found, last.due);
    return 'clash' in merged ? { ...leftOut, base: index } : { due: merged.version, base: index };
  }

  /** Gives back what a save, or another program's write, wiped of the run's. On a clash, the save stands. */
  private correctPerson(
    write: Write,
    earlier: ReconciledWrite[],
    last: ReconciledWrite,
  ): Correction {
    // An editor knows what it last saved, so it cannot have started from anything older.
    const ownLast = earlier.findLastIndex(({ by }) => by === write.by);
    const oldest = Math.max(0, ownLast);
    const candidates = earlier.slice(oldest);
    const isAnythingAtStake = candidates.some((each) => each.by === 'run' || lacksChanges(each));
    if (!write.found || !isAnythingAtStake) return undefined;

    const [index, base] = this.baseOf(write, candidates);
    const missed = candidates.slice(index + 1).filter((each) => this.mustSurvive(each, write));
    // To save an earlier version exactly is to take the change back.
    const wipesByAccident = missed.length > 0 && !isSame(base.found, write.found);
    if (!wipesByAccident && !lacksChanges(base)) return undefined;

    const saveStands = { due: write.found, base: oldest + index, hasClashed: true };
    if (missed.some(({ by, isPartial }) => by === 'run' && isPartial)) return saveStands;
    // The editor had loaded what the run wrote over a save, so both sides are the person's.
    const areBothPersons = isStale(base) && !base.isPartial;
    const onClash = areBothPersons ? 'keep both' : 'refuse';
    const merged = merge(this.store, base.found, last.due, write.found, onClash);
    return 'clash' in merged ? saveStands : { due: merged.version };
  }

  private mustSurvive(missed: Write, write: Write): boolean {
    // Another editor may take back its own earlier save, which had seemed to be the run's.
    const mayBeSameEditors = this.isRoutine && missed.mayBeSave && write.by === 'program';
    return (
      missed.by === 'merge' || (missed.by === 'run' && !mayBeSameEditors && !write.isAfterKill)
    );
  }

  /** Whether the run takes away the lines of the saves that came right before, although it has read them. */
  private dropsSave(write: Write, earlier: ReconciledWrite[]): boolean {
    const countsAsSave = ({ by }: Write): boolean =>
      by === 'save' || (by === 'program' && !write.found);
    const [before, after] = [earlier.findLast((each) => !countsAsSave(each)), earlier.at(-1)];
    if (!before || !after || before === after || isSame(before.due, after.due)) return false;
    if (!write.found || !after.due) return true;
    return !this.text(write.found).holdsChange(this.text(before.due), this.text(after.due));
  }

  /** The candidate that the writer had most likely read, and its index. */
  private baseOf(write: Write, candidates: ReconciledWrite[]): [number, ReconciledWrite] {
    const index = this.text(write.found).nearestOf(candidates.map(({ found }) => this.text(found)));
    return [index, candidates[index] as ReconciledWrite];
  }

  private text(found: Found): Likeness {
    let text = this.texts.get(found);
    if (!text) {
      const { bytes = Buffer.of() } = this.store.read(found) ?? {};
      text = new Likeness(decodeLoosely(bytes) ?? bytes.toString('latin1'));
      this.texts.set(found, text);
    }
    return text;
  }
}

/** Another program may remove a file only to make room, so its removal is nothing to be kept. */
function isOthersWork({ by, found }: Write): boolean {
  return by !== 'run' && (found !== null || by === 'save');
}
