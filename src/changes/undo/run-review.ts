import { causeOf, CodedError } from '../../base/codes';
import type { RunChanges, UndoRequest } from '../../model/runs/changes';
import { Recording } from '../recording/recording';
import { concludeOrphans } from '../recording/recover';
import { fileChangeOf } from '../store/file-traces';
import { RunFolder, type KeptRun } from '../store/kept-run';
import { GB, KEPT } from '../store/limits';
import type { Store } from '../store/store';
import { hasOpenJournal, whileLocked } from './carry-out';

export const NOTHING_KEPT = `Nothing is kept of this run. What a hook does to its event's files is kept, and with "access": "edit" what it does to any file: for ${KEPT.days} days, and for as many runs as fit in ${KEPT.bytes / GB} GB.`;

/** Stands for a run that changed nothing, and so has no folder in the store. */
export const UNCHANGED: KeptRun = {
  hookKey: '',
  recordings: [],
  files: [],
  folders: { made: [], removed: [] },
  secrets: { patterns: [], builtIn: true },
};

/** Finds what is kept of one run. A diff and an undo both start here. */
export class RunReview {
  readonly noun: 'run' | 'turn' = 'run';
  readonly folder: RunFolder;

  constructor(
    readonly store: Store,
    readonly workspace: string,
    private readonly id: string,
  ) {
    this.folder = new RunFolder(store, id);
  }

  /** Its paths are spelled as the workspace folder is. */
  async changes(): Promise<RunChanges> {
    try {
      const { files, problem } = await this.open();
      return { problem, files: files.map((file) => fileChangeOf(file, this.workspace)) };
    } catch (error) {
      return { unavailable: causeOf(error, 'CANNOT_UNDO') };
    }
  }

  /** This one, and if `andLater`, those that came after it. A run has none, and throws. */
  withLater(andLater = false): RunReview[] {
    if (!andLater) return [this];
    throw new CodedError(
      'USAGE',
      "Only an agent's turn has later ones. That is the id of a hook's run.",
    );
  }

  /** Finishes what a killed engine or a killed undo left, and then reads. */
  async open(): Promise<KeptRun> {
    await this.concludeRecordings();
    // Taking the lock closes the journal.
    if (hasOpenJournal(this.folder)) await whileLocked(this.folder, () => Promise.resolve());
    return this.read();
  }

  /** Throws if nothing is kept. */
  read(): KeptRun {
    return this.folder.read() ?? this.unchangedOrThrow();
  }

  /** Hears of the files that an undo or a redo has written. */
  undone?(direction: UndoRequest['direction'], paths: string[]): void;

  protected async concludeRecordings(): Promise<void> {
    await concludeOrphans(this.store, this.id);
    if (Recording.allIn(this.store).some(({ run }) => run === this.id))
      throw new CodedError('CANNOT_UNDO', 'The run has not ended. Wait for it, or cancel it.');
  }

  protected unchangedOrThrow(): KeptRun {
    if (this.folder.isUnchanged) return UNCHANGED;
    throw new CodedError('CANNOT_UNDO', NOTHING_KEPT);
  }
}
