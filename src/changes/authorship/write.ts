// What is known of one write to a file. `attribute.ts` finds its author, `recording/story.ts` puts the writes in
// order, and `merging/reconcile.ts` adds what the file should hold. A recording's `past.json` stores these fields.
import { isSame, type Found } from '../store/content';
import type { Observation } from '../store/timeline';

export interface Author {
  by:
    | 'run'
    /** The editor that reports the person's saves. */
    | 'save'
    /** Any other program, such as another editor. */
    | 'program'
    /** Another run, which has said that this write wiped something, and mends that itself. */
    | 'retracted'
    /** We, as we gave a file back what a write had wiped. */
    | 'merge'
    /** Nobody whose write is ever corrected: the file at the start, git, an undo or a commit's setting aside. */
    | 'settled';
  /** Why the write may or may not be the run's, in words for the person. */
  doubt?: string;
  /** The merge was made for another run, which may not have known of all saves. */
  knowsLess?: boolean;
  /** The program may have been the run. Its write is not undone as the run's, but must not wipe a save either. */
  mayBeRun?: boolean;
  /** The writer may have been another run, which may mend too late. So it must not wipe a save here either. */
  mayBeRival?: boolean;
  /** The program wrote after the run was killed, perhaps for days. What it removed of the run's change is not put back. */
  isAfterKill?: boolean;
  /** No editor reports saves, so what seems to be the run's write may be one. */
  mayBeSave?: boolean;
  /** It is the run's only since its event names the file, while an agent's command could write too. */
  mayBeAgent?: boolean;
  /** A step of the hook ended right after the write, as a formatter does. */
  endsStep?: boolean;
  /** The system counted what the run's processes wrote, so the author is more than a guess from the time. */
  isCounted?: boolean;
}

export interface Write
  extends
    Author,
    Partial<Pick<Observation, 'mtimeMs' | 'changedAt' | 'isPartial' | 'stage' | 'knowsSince'>> {
  /** What the file held after the write. */
  found: Found;
}

export interface ReconciledWrite extends Write {
  /** What the file should have held after the write. */
  due: Found;
  /** The index of the write that this one started from, if it missed any after that. */
  base?: number;
  /** A change of the run was left out here, since the person had changed the same lines. */
  hasClashed?: boolean;
}

/** Whether the write left the file without something that it should have held. */
export function lacksChanges({ found, due }: ReconciledWrite): boolean {
  return found !== due && !isSame(found, due);
}

/** Whether a run, this one or another, wrote it over something that it should have kept. */
export function isStale(write: ReconciledWrite): boolean {
  return (write.by === 'run' || write.by === 'retracted') && lacksChanges(write);
}

/** Whether what seems to be the run's write may be the work of someone who reports none. */
export function mayBeUnreported({ mayBeSave = false, mayBeAgent = false }: Write): boolean {
  return mayBeSave || mayBeAgent;
}
