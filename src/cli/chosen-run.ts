import { CodedError, errorOf, messageOf } from '../base/codes';
import { relativePosix } from '../base/paths';
import { stateRoot } from '../base/state-folder';
import { filesNamed, knownChanges } from '../changes/undo/chosen-changes';
import { redactionFor } from '../changes/diff/diffs';
import { hasLeftovers } from '../changes/recording/recover';
import { reviewOf } from '../changes/turns/turn-review';
import type { RunReview } from '../changes/undo/run-review';
import { Store } from '../changes/store/store';
import { TurnLog } from '../changes/store/turn-log';
import { findWorkspace } from '../config/find-workspace';
import type { FileNote, KnownChanges } from '../model/runs/changes';
import { printable } from '../model/runs/log';
import type { RunRecord } from '../model/runs/record';
import { Re2 } from '../redaction/re2';
import type { Flags } from './flags';
import { presentSecrets } from './present-redaction';
import { printWrapped } from './print';
import { readRuns } from './read-history';

/** A run or a turn that the command line names, and what it changed. All that it prints is redacted. */
export class ChosenRun {
  private constructor(
    readonly workspace: string,
    readonly review: RunReview,
    /** The turn, and the later ones if they were asked for. Empty for a run. */
    readonly turns: TurnLog[],
    readonly changes: KnownChanges,
    readonly redact: (text: string) => string,
  ) {}

  /** The one whose id starts so. Throws if its changes are not known. */
  static async named(start: string, flags: Flags, andLater = false): Promise<ChosenRun> {
    const workspace = findWorkspace(flags.workspace);
    const store = Store.of(stateRoot(), workspace);
    // What a run changed is kept even if its record could not be, or has left the history.
    const isKept = /^[\w-]+$/.test(start) && hasLeftovers(stateRoot(), workspace, start);
    const found = isKept
      ? TurnLog.find(store, start)
      : onlyOne([...TurnLog.allIn(store), ...(await readRuns(workspace))], start);
    const review = reviewOf(store, workspace, found?.id ?? start);
    const turns = found instanceof TurnLog ? [found, ...(andLater ? found.later : [])] : [];
    const changes = await knownChanges(review, andLater).catch((error: unknown) => {
      const reason = found instanceof TurnLog || andLater ? undefined : found?.cannotUndo;
      throw reason === undefined ? error : errorOf({ code: 'CANNOT_UNDO', reason });
    });
    const redact = redactionFor(review, await presentSecrets(flags), new Re2());
    return new ChosenRun(workspace, review, turns, changes, redact);
  }

  get noun(): 'run' | 'turn' | 'turns' {
    return this.turns.length === 0 ? 'run' : this.turns.length === 1 ? 'turn' : 'turns';
  }

  /** The changed files that are one of these files, or lie in one of these folders. */
  filesAt(names: string[] | undefined): string[] | undefined {
    try {
      return filesNamed(this.changes, names, { cwd: process.cwd(), noun: this.noun });
    } catch (error) {
      throw new CodedError('USAGE', this.redact(messageOf(error)));
    }
  }

  nameOf(path: string): string {
    return printable(this.redact(relativePosix(this.workspace, path))).replaceAll('\n', '\\n');
  }

  /** On stderr, a file to a line. */
  printNotes(heading: string, notes: FileNote[]): void {
    const lines = notes.map(({ path, reason }) => `  ${this.nameOf(path)}: ${this.redact(reason)}`);
    if (notes.length > 0) printWrapped([heading, ...new Set(lines)]);
  }

  /** Says what holds for the run as a whole, if anything does. */
  printRemark(): void {
    const { files, problem } = this.changes;
    if (problem !== undefined) printWrapped([`CANNOT_UNDO ${this.redact(problem)}`]);
    else if (files.length === 0) console.error(`The ${this.noun} changed no file.`);
  }
}

function onlyOne(all: (TurnLog | RunRecord)[], start: string): TurnLog | RunRecord {
  const [first, ...more] = all.filter(({ id }) => id.startsWith(start));
  if (first && more.length === 0 && start !== '') return first;
  throw new CodedError(
    'USAGE',
    first
      ? `The ids of ${more.length + 1} run(s) or turn(s) start with "${start}". Give more of one.`
      : `No run's id starts with "${start}", and no turn's. "agent-hooks history" and "agent-hooks turns" list them.`,
  );
}
