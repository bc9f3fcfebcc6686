import { causeOf, CodedError, messageOf } from '../base/codes';
import { waitForLock } from '../base/lock';
import { realPath, relativePosix, spelledAsIn } from '../base/paths';
import type { Secrets } from '../model/hooks/hook';
import type {
  FileNote,
  FileVersions,
  RunChanges,
  UndoRequest,
  UndoResult,
} from '../model/runs/changes';
import { KnownValues } from '../redaction/known-values';
import type { Re2 } from '../redaction/re2';
import { Redactor } from '../redaction/redactor';
import { statOf } from '../base/file-stats';
import { isSame, ownPath } from './content';
import { fileChangeOf } from './file-traces';
import { filesOfAll } from './join-changes';
import { RunFolder, type Edit, type KeptFile, type KeptRun, type Transition } from './kept-run';
import { GB, KEPT, MB } from './limits';
import { merge } from './merging/merge';
import { concludeOrphans } from './recording/conclude';
import { ourWrites } from './recording/our-writes';
import { Recording } from './recording/recording';
import { tellEditors } from './rewrites';
import { twinsAmong } from './spelling';
import type { Store } from './store';
import { bringUpToDate } from './turns/read-turns';
import { TurnLog } from './turns/turn-log';
import { noteUndone } from './turns/undone';
import { carryOut, isIdle, isUnsettled, settle } from './undo/carry-out';
import { holdBack } from './undo/hold-back';
import { planMoves } from './undo/plan';
import { noteRestored } from './undo/restored';
import { textOf, unifiedDiff, type FileDiff } from './unified-diff';

type Diff = Transition & Pick<FileDiff, 'names'>;

/** The editor's host is handed both versions of a file that it shows. */
const MAX_SHOWN_BYTES = 2 * MB;
const NOTHING_KEPT = `Nothing is kept of this run. What a hook does to its event's files is kept, and with "access": "edit" what it does to any file: for ${KEPT.days} days, and for as many runs as fit in ${KEPT.bytes / GB} GB.`;

const TURN_DROPPED = `This turn's files are no longer kept, as later changes have taken the ${KEPT.bytes / GB} GB that there is room for.`;

const UNCHANGED: KeptRun = {
  hookKey: '',
  recordings: [],
  files: [],
  folders: { made: [], removed: [] },
  secrets: { patterns: [], builtIn: true },
};

/** What may be asked of one run's changes. Paths come and go spelled as the workspace folder is. */
export class RunReview {
  private readonly folder: RunFolder;
  /** Set if the id is that of an agent's turn. */
  private readonly turn: TurnLog | undefined;

  constructor(
    private readonly store: Store,
    private readonly workspace: string,
    private readonly id: string,
  ) {
    this.folder = new RunFolder(store, id);
    this.turn = TurnLog.find(store, id);
  }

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

  /** With the changes that are in doubt, and without those that are known to be someone else's. */
  async versions(path: string, secrets: Secrets, re2: Re2): Promise<FileVersions> {
    try {
      const kept = await this.open();
      const [file] = chosenOf(kept, [path]);
      if (!file || file.notKept !== undefined) return { notShown: file?.notKept ?? NOTHING_KEPT };
      const diffs = this.diffsOf(file, file.edits);
      const sides = [diffs[0]?.before ?? null, diffs.at(-1)?.after ?? null].map((side) =>
        this.store.read(side),
      );
      if (sides.some((side) => (side?.bytes.length ?? 0) > MAX_SHOWN_BYTES))
        return { notShown: `It is over ${MAX_SHOWN_BYTES / MB} MB. "agent-hooks diff" prints it.` };
      const [before, after] = sides.map(textOf);
      if (before === undefined || after === undefined) return { notShown: 'It is a binary file.' };
      const redact = redactionOf(kept, secrets, re2, this.workspace);
      return { before: redact(before), after: redact(after) };
    } catch (error) {
      return { notShown: messageOf(error) };
    }
  }

  /** One piece for each file: of the run's own changes, or of those that are in doubt. */
  async *diff(
    which: 'own' | 'doubtful',
    redact: (text: string) => string,
    paths?: string[],
  ): AsyncGenerator<string> {
    const kept = await this.open();
    const files = chosenOf(kept, paths).map((file) => ({
      ...file,
      edits: file.edits.filter(({ doubt }) => (doubt === undefined) === (which === 'own')),
    }));
    yield* this.diffOf(files, redact);
  }

  /** Likewise, of all the edits of these files. */
  *diffOf(files: KeptFile[], redact: (text: string) => string): Generator<string> {
    const diffs = files.flatMap((file) =>
      file.notKept === undefined ? this.diffsOf(file, file.edits) : [],
    );
    for (const { names, before, after } of withRenames(this.store, diffs))
      yield unifiedDiff(
        { names, before: this.store.read(before), after: this.store.read(after) },
        redact,
      );
  }

  /** With the run's own patterns too. Comes after `changes`. */
  redaction(secrets: Secrets, re2: Re2): (text: string) => string {
    return redactionOf(this.read(), secrets, re2, this.workspace);
  }

  /** `unsaved` are the files that an editor holds edits of. */
  async undo(request: UndoRequest, unsaved: string[] = []): Promise<UndoResult> {
    try {
      const all = [this, ...(request.andLater ? this.later : [])];
      const changed: RunReview[] = [];
      for (const each of all) if ((await each.open()) !== UNCHANGED) changed.push(each);
      if (changed.length === 0) return { written: [], left: [] };
      return await this.locked(() =>
        this.undoAll(changed, request, new Set(unsaved.map(realPath))),
      );
    } catch (error) {
      const cause = causeOf(error, 'CANNOT_UNDO');
      const reason =
        error instanceof CodedError ? cause.reason : `${cause.reason}. Mend that, and try again.`;
      return { unavailable: { ...cause, reason } };
    }
  }

  /** The turns of its session that came after it. Throws for a run. */
  get later(): RunReview[] {
    if (!this.turn)
      throw new CodedError(
        'USAGE',
        "Only an agent's turn has later ones. That is the id of a hook's run.",
      );
    return this.turn.later.map(({ id }) => new RunReview(this.store, this.workspace, id));
  }

  /** For these, oldest first. If any would clash, none is touched. */
  private async undoAll(
    all: RunReview[],
    request: UndoRequest,
    unsaved: Set<string>,
  ): Promise<UndoResult> {
    if (all.length > 1) {
      const runs = all.map((each) => each.read());
      const firsts = new Set(runs.flatMap((run) => run.files.map(({ edits }) => edits[0])));
      const files = chosenOf({ files: filesOfAll(runs) }, request.paths);
      const twins = twinsAmong(files.map(({ path }) => path));
      const { clashes } = await planMoves(this.store, files, request, { unsaved, twins, firsts });
      if (clashes.length > 0) return { clashes: this.spelledNotes(clashes) };
    }
    const [written, left] = [new Set<string>(), [] as FileNote[]];
    for (const each of request.direction === 'undo' ? all.toReversed() : all) {
      const result = await each.undoNow(request, unsaved);
      if (!('written' in result) && written.size === 0) return result;
      // A file has been written since it was planned, so the turns that are left stay as they are.
      if (!('written' in result))
        return {
          written: [...written],
          left: [...left, ...('clashes' in result ? result.clashes : [])],
        };
      for (const path of result.written) written.add(path);
      left.push(...result.left);
      if (each.turn && result.written.length > 0)
        noteUndone(each.turn, { direction: request.direction, paths: result.written });
    }
    return { written: [...written], left };
  }

  private async undoNow(request: UndoRequest, unsaved: Set<string>): Promise<UndoResult> {
    const { store, folder } = this;
    const kept = this.read();
    const chosen = chosenOf(kept, request.paths);
    const twins = twinsAmong(kept.files.map(({ path }) => path));
    const plan = await planMoves(store, chosen, request, { unsaved, twins });
    if (plan.clashes.length > 0) return { clashes: this.spelledNotes(plan.clashes) };
    if (request.direction === 'undo') holdBack(store, kept, plan, request.paths && chosen);
    if (plan.moves.length === 0) return { written: [], left: this.spelledNotes(plan.left) };
    const moved = plan.moves.map(({ path }) => path);
    const rewrites = plan.moves.map(({ path, from, to }) => ({
      path,
      versions: [{ found: from, mtimeMs: statOf(path)?.mtimeMs }, { found: to }],
    }));
    const failed = await ourWrites([[store, moved]], () =>
      carryOut(folder, plan.moves, {
        folders: kept.folders[request.direction === 'undo' ? 'made' : 'removed'],
        ready: (files) => noteRestored(store, kept.hookKey, files),
      }),
    );
    const isMade = (path: string): boolean => !failed.some((note) => note.path === path);
    tellEditors(store, { rewrites: rewrites.filter(({ path }) => isMade(path)), by: 'undo' });
    const written = plan.moves
      .filter((move) => !isIdle(move) && isMade(move.path))
      .map(({ path }) => path);
    return {
      written: written.map((path) => this.spelled(path)),
      left: this.spelledNotes([...failed, ...plan.left]),
    };
  }

  /** Also finishes what a killed engine or a killed undo left. */
  private async open(): Promise<KeptRun> {
    if (this.turn) await bringUpToDate(this.store, [this.turn]);
    await concludeOrphans(this.store, this.id);
    if (!this.turn && Recording.allIn(this.store).some(({ run }) => run === this.id))
      throw new CodedError('CANNOT_UNDO', 'The run has not ended. Wait for it, or cancel it.');
    if (isUnsettled(this.folder)) await this.locked(() => Promise.resolve());
    return this.read();
  }

  private get isUnchanged(): boolean {
    const lines = this.turn?.read();
    return lines ? !lines.some((line) => 'changedFiles' in line) : this.folder.isUnchanged;
  }

  private read(): KeptRun {
    const kept = this.folder.read() ?? (this.isUnchanged ? UNCHANGED : undefined);
    if (!kept) throw new CodedError('CANNOT_UNDO', this.turn ? TURN_DROPPED : NOTHING_KEPT);
    return kept;
  }

  private async locked<T>(work: () => Promise<T>): Promise<T> {
    const release = await waitForLock(this.store.runs);
    try {
      settle(this.folder);
      return await work();
    } finally {
      release();
    }
  }

  /** As few diffs as show these edits, and nothing that others did between them. */
  private diffsOf({ path }: KeptFile, edits: Edit[]): Diff[] {
    const name = relativePosix(this.workspace, this.spelled(path));
    const diffs: Diff[] = [];
    for (const { before, after } of edits) {
      const last = diffs.at(-1);
      const earliest = last && merge(this.store, last.after, last.before, before);
      if (last && earliest && 'version' in earliest)
        Object.assign(last, { before: earliest.version, after });
      else diffs.push({ names: [name, name], before, after });
    }
    return diffs.filter(({ before, after }) => !isSame(before, after));
  }

  private spelledNotes(notes: FileNote[]): FileNote[] {
    return notes.map((note) => ({ ...note, path: this.spelled(note.path) }));
  }

  private spelled(path: string): string {
    return spelledAsIn(this.workspace, path);
  }
}

function chosenOf({ files }: Pick<KeptRun, 'files'>, paths: string[] | undefined): KeptFile[] {
  if (!paths) return files;
  const wanted = new Set(paths.flatMap((path) => [path, ownPath(path)]));
  return files.filter(({ path }) => wanted.has(path));
}

function redactionOf(
  { secrets: then }: KeptRun,
  now: Secrets,
  re2: Re2,
  folder: string,
): (text: string) => string {
  const patterns = [...new Set([...then.patterns, ...now.patterns])];
  const known = new KnownValues().learn([process.env], [folder]);
  const redactor = new Redactor({ patterns, builtIn: then.builtIn || now.builtIn }, re2, known);
  return (text) => redactor.redact(text);
}

/** A file that went and one that came with the same bytes are shown as one. */
function withRenames(store: Store, diffs: Diff[]): Diff[] {
  const created = new Set(
    diffs.filter(({ before, after }) => !before && after && store.sizeOf(after)),
  );
  const taken = new Set<Diff>();
  const paired = diffs.map((diff): Diff => {
    const twin = diff.after
      ? undefined
      : [...created].find(({ after }) => after?.hash === diff.before?.hash);
    if (!twin) return diff;
    created.delete(twin);
    taken.add(twin);
    return { names: [diff.names[0], twin.names[1]], before: diff.before, after: twin.after };
  });
  return paired.filter((diff) => !taken.has(diff));
}
