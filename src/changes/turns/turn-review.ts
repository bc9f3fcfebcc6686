import { CodedError } from '../../base/codes';
import type { RunChanges, UndoRequest } from '../../model/runs/changes';
import { concludeOrphans } from '../recording/recover';
import type { KeptRun } from '../store/kept-run';
import { GB, KEPT } from '../store/limits';
import type { Store } from '../store/store';
import { TurnLog } from '../store/turn-log';
import { RunReview, UNCHANGED } from '../undo/run-review';
import { noteUndone } from './undone';
import { bringUpToDate } from './up-to-date';

const TURN_DROPPED = `This turn's files are no longer kept, as later changes have taken the ${KEPT.bytes / GB} GB that there is room for.`;

/** For an id that may be a run's or a turn's. */
export function reviewOf(store: Store, workspace: string, id: string): RunReview {
  const log = TurnLog.find(store, id);
  return log ? new TurnReview(log, workspace) : new RunReview(store, workspace, id);
}

/** Unlike a run, a turn has later ones, can be read while it goes on, and has an agent to tell of an undo. */
class TurnReview extends RunReview {
  override readonly noun = 'turn';

  constructor(
    private readonly log: TurnLog,
    workspace: string,
  ) {
    super(log.store, workspace, log.id);
  }

  override async changes(): Promise<RunChanges> {
    const changes = await super.changes();
    if ('files' in changes)
      changes.problem ??= this.log.read().find((line) => line.type === 'problem')?.problem;
    return changes;
  }

  override withLater(andLater = false): RunReview[] {
    const later = andLater ? this.log.later : [];
    return [this, ...later.map((log) => new TurnReview(log, this.workspace))];
  }

  override undone(direction: UndoRequest['direction'], paths: string[]): void {
    noteUndone(this.log, { direction, paths });
  }

  protected override async concludeRecordings(): Promise<void> {
    await bringUpToDate(this.store, [this.log]);
    await concludeOrphans(this.store, this.log.id);
  }

  protected override unchangedOrThrow(): KeptRun {
    if (!this.log.read().some((line) => 'changedFiles' in line)) return UNCHANGED;
    throw new CodedError('CANNOT_UNDO', TURN_DROPPED);
  }
}
