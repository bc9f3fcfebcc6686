import { causeOf, CodedError } from '../../base/codes';
import { waitForLock } from '../../base/lock';
import type { RunChanges } from '../../model/runs/changes';
import { concludeOrphans } from '../recording/conclude';
import { Recording } from '../recording/recording';
import { RunFolder, type KeptRun } from '../store/kept-run';
import { GB, KEPT } from '../store/limits';
import type { Store } from '../store/store';
import { bringUpToDate } from '../turns/read-turns';
import { TurnLog } from '../turns/turn-log';
import { closeJournal, hasOpenJournal } from '../undo/carry-out';
import { fileChangeOf } from './file-traces';

export const NOTHING_KEPT = `Nothing is kept of this run. What a hook does to its event's files is kept, and with "access": "edit" what it does to any file: for ${KEPT.days} days, and for as many runs as fit in ${KEPT.bytes / GB} GB.`;
const TURN_DROPPED = `This turn's files are no longer kept, as later changes have taken the ${KEPT.bytes / GB} GB that there is room for.`;

/** Stands for a run that changed nothing, and so has no folder in the store. */
export const UNCHANGED: KeptRun = {
  hookKey: '',
  recordings: [],
  files: [],
  folders: { made: [], removed: [] },
  secrets: { patterns: [], builtIn: true },
};

/** Finds what is kept of one run or turn. A diff and an undo both start here. */
export class RunReview {
  readonly folder: RunFolder;

  /** `turn` is set if the id is that of an agent's turn. */
  constructor(
    readonly store: Store,
    readonly workspace: string,
    private readonly id: string,
    readonly turn = TurnLog.find(store, id),
  ) {
    this.folder = new RunFolder(store, id);
  }

  /** Its paths are spelled as the workspace folder is. */
  async changes(): Promise<RunChanges> {
    try {
      const { files, problem } = await this.open();
      return {
        problem: problem ?? this.turn?.read().find((line) => line.type === 'problem')?.problem,
        files: files.map((file) => fileChangeOf(file, this.workspace)),
      };
    } catch (error) {
      return { unavailable: causeOf(error, 'CANNOT_UNDO') };
    }
  }

  /** This one, and if `andLater`, the turns of its session that came after it. A run has none, and throws. */
  withLater(andLater = false): RunReview[] {
    if (!andLater) return [this];
    if (!this.turn)
      throw new CodedError(
        'USAGE',
        "Only an agent's turn has later ones. That is the id of a hook's run.",
      );
    const { store, workspace } = this;
    return [this, ...this.turn.later.map((log) => new RunReview(store, workspace, log.id, log))];
  }

  /** Finishes what a killed engine or a killed undo left, and then reads. */
  async open(): Promise<KeptRun> {
    if (this.turn) await bringUpToDate(this.store, [this.turn]);
    await concludeOrphans(this.store, this.id);
    if (!this.turn && Recording.allIn(this.store).some(({ run }) => run === this.id))
      throw new CodedError('CANNOT_UNDO', 'The run has not ended. Wait for it, or cancel it.');
    // Taking the lock closes the journal.
    if (hasOpenJournal(this.folder)) await this.locked(() => Promise.resolve());
    return this.read();
  }

  /** Throws if nothing is kept. */
  read(): KeptRun {
    const kept = this.folder.read() ?? (this.isUnchanged ? UNCHANGED : undefined);
    if (!kept) throw new CodedError('CANNOT_UNDO', this.turn ? TURN_DROPPED : NOTHING_KEPT);
    return kept;
  }

  /** Runs `work` while no other process undoes anything in this folder. */
  async locked<T>(work: () => Promise<T>): Promise<T> {
    const release = await waitForLock(this.store.runs);
    try {
      closeJournal(this.folder);
      return await work();
    } finally {
      release();
    }
  }

  private get isUnchanged(): boolean {
    const lines = this.turn?.read();
    return lines ? !lines.some((line) => 'changedFiles' in line) : this.folder.isUnchanged;
  }
}
