// A run and a person each write a whole file, from the version that they last read. So each write can
// wipe what the other wrote in between. This works out what the file should hold after each of them.
import { decodeLoosely } from '../../base/text';
import { isSame, type Found } from '../store/content';
import type { Store } from '../store/store';
import { Likeness } from './likeness';
import { merge } from './merge';

export interface Write {
  found: Found;
  /**
   * A `save` is the editor's, and a `program` is any other that is not the run, such as another editor.
   * What is `settled` stands as it is: the start, git's writes and our own.
   */
  by: 'run' | 'save' | 'program' | 'settled' | 'merge';
  /** Set if the change may or may not be this run's. Without it, only one `by` the run is. */
  doubt?: string;
  /** For a merge: it is that of a run which began later, and so may not know of all saves. */
  knowsLess?: boolean;
  /** For a program's: it is not kept as the run's, but may be. So it too must leave the person's saves. */
  mayBeRun?: boolean;
  /** For the run's: it may be only the start of a version. */
  isPartial?: boolean;
  /** For the run's: nothing shows that it is not a save, of which nobody would tell us. */
  mayBeSave?: boolean;
  /** For the run's: a step ended right after it, as after a formatter's write. */
  endsStep?: boolean;
  /** For the run's: the system shows that the run wrote something at the time. */
  isCounted?: boolean;
}

export interface Reconciled {
  /** What the file should hold after this write. */
  due: Found;
  /** The place of the write that this one started from, if it missed any after that. */
  base?: number;
  /** A change of the run was left out here, since the person had changed the same lines. */
  hasClashed?: boolean;
}

type Step<Given> = Given & Reconciled;

/**
 * The first write is the file as the run found it. A run that `isRoutine` may well write nothing at all. The steps
 * `before` lead up to the first write, which is their last.
 */
export function reconcile<Given extends Write>(
  store: Store,
  writes: Given[],
  isRoutine: boolean,
  before: Step<Write>[] = [],
): Step<Given>[] {
  const judge = new Judge(store, isRoutine);
  const steps: Step<Given>[] = [];
  const known = [...before];
  const offset = Math.max(0, before.length - 1);
  for (const write of writes) {
    const step = { ...write, due: write.found, ...judge.of(write, known) };
    if (steps.length > 0 || before.length === 0) known.push(step);
    steps.push(step.base === undefined ? step : { ...step, base: step.base - offset });
  }
  return steps;
}

/** Each judgement is undefined for a write that stands as it is. */
class Judge {
  private readonly texts = new Map<Found, Likeness>();

  constructor(
    private readonly store: Store,
    private readonly isRoutine: boolean,
  ) {}

  of(write: Write, earlier: Step<Write>[]): Reconciled | undefined {
    if (write.by === 'settled') return undefined;
    if (write.by === 'merge') return this.ofMerge(write, earlier);
    const isRuns =
      write.by === 'run' || (write.mayBeRun && earlier.some(({ by }) => by === 'save'));
    return isRuns ? this.ofRun(write, earlier) : this.ofPerson(write, earlier);
  }

  private ofMerge(write: Write, earlier: Step<Write>[]): Reconciled | undefined {
    const last = earlier.at(-1);
    if (!last || !write.knowsLess || !isOvertaken(last)) return undefined;
    const merged = merge(this.store, last.found, write.found, last.due, 'keep both');
    return { due: 'clash' in merged ? last.due : merged.version };
  }

  private ofRun(write: Write, earlier: Step<Write>[]): Reconciled | undefined {
    const [last, others] = [earlier.at(-1), earlier.slice(1)];
    const mayHaveMissed = others.some(isOthers) || (write.endsStep && last?.mayBeSave);
    if (!last || !mayHaveMissed) return undefined;
    const clash = { due: last.due, hasClashed: true };
    // A removal shows nothing of what its writer had read.
    const [at, base] = write.found ? this.nearest(write, earlier) : [earlier.length - 1, last];
    const hasMissed = earlier.slice(at + 1).some(isOthers) || this.wasSave(last, base, write);
    if (!hasMissed && !isOvertaken(base))
      return base === last && write.by === 'run' && !write.doubt && this.dropsSave(write, earlier)
        ? clash
        : undefined;
    const merged = merge(this.store, base.found, write.found, last.due);
    return 'clash' in merged ? { ...clash, base: at } : { due: merged.version, base: at };
  }

  private ofPerson(write: Write, earlier: Step<Write>[]): Reconciled | undefined {
    // An editor knows what it last saved.
    const from = Math.max(
      0,
      earlier.findLastIndex(({ by }) => by === write.by),
    );
    const [last, known] = [earlier.at(-1), earlier.slice(from)];
    if (!last || !write.found || !known.some(isRunsOrOvertaken)) return undefined;
    const [place, base] = this.nearest(write, known);
    // Another editor may take back its own earlier save, which had seemed to be the run's.
    const isSure = (step: Write): boolean =>
      !(this.isRoutine && step.mayBeSave && write.by === 'program');
    const missed = known
      .slice(place + 1)
      .filter((step) => step.by === 'merge' || (step.by === 'run' && isSure(step)));
    // To save an earlier version exactly is to take the change back.
    if (!isOvertaken(base) && (missed.length === 0 || isSame(base.found, write.found)))
      return undefined;
    const clash = { due: write.found, base: from + place, hasClashed: true };
    if (missed.some(({ by, isPartial }) => by === 'run' && isPartial)) return clash;
    // The editor had loaded what the run wrote over a save, so both sides are the person's.
    const onClash =
      base.by === 'run' && !base.isPartial && isOvertaken(base) ? 'keep both' : 'refuse';
    const merged = merge(this.store, base.found, last.due, write.found, onClash);
    return 'clash' in merged ? clash : { due: merged.version };
  }

  /** A run that has read a save may still not take its lines away. */
  private dropsSave(write: Write, earlier: Step<Write>[]): boolean {
    const isKept = (step: Write): boolean =>
      step.by === 'save' || (step.by === 'program' && !write.found);
    const [before, after] = [earlier.findLast((step) => !isKept(step)), earlier.at(-1)];
    if (!before || !after || isSame(before.due, after.due) || before === after) return false;
    if (!write.found || !after.due) return true;
    return !this.text(write.found).holdsChange(this.text(before.due), this.text(after.due));
  }

  /** Whether a write that seemed to be the run's reads as a person's edit, of which the run's last knew nothing. */
  private wasSave(step: Write, base: Write, write: Write): boolean {
    if (!step.mayBeSave || !write.endsStep) return false;
    // A run that was seen to write may change a file for a while, and put it back.
    if (step.isCounted && isSame(base.found, write.found)) return false;
    const [was, saved, now] = [
      this.text(base.found),
      this.text(step.found),
      this.text(write.found),
    ];
    const isStartOfIt = now.text.startsWith(saved.text);
    return !isStartOfIt && saved.keepsMostOf(was) && now.wordsApart(was) < now.wordsApart(saved);
  }

  private nearest(write: Write, steps: Step<Write>[]): [number, Step<Write>] {
    const at = this.text(write.found).nearestOf(steps.map(({ found }) => this.text(found)));
    return [at, steps[at] as Step<Write>];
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
function isOthers({ by, found }: Write): boolean {
  return by !== 'run' && (found !== null || by === 'save');
}

/** Whether the version lacks something that the file should have held. */
export function isOvertaken({ found, due }: Step<Write>): boolean {
  return found !== due && !isSame(found, due);
}

function isRunsOrOvertaken(step: Step<Write>): boolean {
  return step.by === 'run' || isOvertaken(step);
}
