import { resolve } from 'node:path';
import { CodedError, errorOf } from '../base/codes';
import { isInside, relativePosix } from '../base/paths';
import { stateRoot } from '../base/state-folder';
import { suggest } from '../base/suggest';
import { ownPath } from '../changes/content';
import { hasLeftovers } from '../changes/leftovers';
import { RunReview } from '../changes/run-review';
import { Store } from '../changes/store';
import { findWorkspace } from '../config/find-workspace';
import type { Secrets } from '../model/hooks/hook';
import type { FileNote, KnownChanges } from '../model/runs/changes';
import { printable } from '../model/runs/log';
import type { RunRecord } from '../model/runs/record';
import { Re2 } from '../redaction/re2';
import type { Flags } from './flags';
import { readRuns } from './read-history';
import { createSession } from './session';

/** A run that the command line names, and what it changed. All that it prints is redacted. */
export class ChosenRun {
  private constructor(
    private readonly workspace: string,
    readonly review: RunReview,
    readonly changes: KnownChanges,
    readonly redact: (text: string) => string,
  ) {}

  /** The one whose id starts so. Throws if its changes are not known. */
  static async named(start: string, flags: Flags): Promise<ChosenRun> {
    const workspace = findWorkspace(flags.workspace);
    // What a run changed is kept even if its record could not be, or has left the history.
    const isKept = /^[\w-]+$/.test(start) && hasLeftovers(stateRoot(), workspace, start);
    const record = isKept ? undefined : onlyOne(await readRuns(workspace, start), start);
    const review = new RunReview(Store.of(stateRoot(), workspace), workspace, record?.id ?? start);
    const changes = await review.changes();
    if ('unavailable' in changes) {
      const { code, reason } = changes.unavailable;
      throw errorOf({ code, reason: record?.cannotUndo ?? reason });
    }
    return new ChosenRun(
      workspace,
      review,
      changes,
      review.redaction(await presentSecrets(flags), new Re2()),
    );
  }

  /** The changed files that are this file, or lie in this folder. */
  filesAt(name: string): string[] {
    const all = this.changes.files.map(({ path }) => path);
    const wanted = ownPath(resolve(name));
    const found = all.filter((path) => isInside(wanted, ownPath(path)));
    if (found.length > 0) return found;
    const names = all.map((path) => this.nameOf(path));
    throw new CodedError('USAGE', `The run did not change "${name}". ${suggest(name, names)}`);
  }

  nameOf(path: string): string {
    return printable(this.redact(relativePosix(this.workspace, path))).replaceAll('\n', '\\n');
  }

  /** On stderr, a file to a line. */
  printNotes(heading: string, notes: FileNote[]): void {
    const lines = notes.map(({ path, reason }) => `  ${this.nameOf(path)}: ${this.redact(reason)}`);
    if (notes.length > 0) console.error(printable([heading, ...lines].join('\n')));
  }

  /** Says what holds for the run as a whole, if anything does. */
  printRemark(): void {
    const { files, problem } = this.changes;
    if (problem !== undefined) console.error(printable(`CANNOT_UNDO ${this.redact(problem)}`));
    else if (files.length === 0) console.error('The run changed no file.');
  }
}

function onlyOne(runs: RunRecord[], start: string): RunRecord | undefined {
  if (runs.length === 1 && start !== '') return runs[0];
  throw new CodedError(
    'USAGE',
    `The ids of ${runs.length} run(s) start with "${start}". Give more of one.`,
  );
}

/** A pattern that was added since the run hides its secrets too. An invalid hook file stops nothing. */
async function presentSecrets(flags: Flags): Promise<Secrets> {
  const { host } = createSession(flags, { isPaused: true });
  try {
    await host.load();
    return host.config.secrets;
  } finally {
    await host.dispose();
  }
}
