import { basename } from 'node:path';
import * as vscode from 'vscode';
import { setBounded } from '../../base/bounded-map';
import { errorOf } from '../../base/codes';
import { Emitter } from '../../base/emitter';
import { oneAtATime } from '../../base/one-at-a-time';
import type { EngineQuestions, RunFeed } from '../../host/roles';
import type { FileChange, RunChanges, UndoPreview, UndoRequest } from '../../model/runs/changes';
import type { RunSummary } from '../../model/runs/record';
import { plain } from '../plain';
import { ChangeDocuments, SCHEME, type ChangeAddress, type RunAddress } from './change-documents';
import { askAboutDoubt, askAboutLater, tellOfFiles } from './dialogs';
import { countOfFiles, describeChanges } from './words';

const MAX_REMEMBERED = 5000;
/** VS Code loads all the files of one diff at once. */
const MAX_FILES_IN_DIFF = 100;
const CONFIRMATION_MS = 5000;
const DONE = { undo: 'undone', redo: 'redone' } as const;

type UndoState = 'kept' | 'partly undone' | 'undone';
export type Direction = UndoRequest['direction'];
type Preview = Exclude<UndoPreview, { unavailable: unknown }>;

/** Shows the changes of a run or a turn, and has the engine take them back. The host reads and writes no file for it. */
export class Review {
  private readonly changes = new Emitter<string>();
  /** With the id of a run or a turn whose changes were undone or redone. */
  readonly onDidChange = this.changes.event;
  private readonly documents: ChangeDocuments;
  /** By run, as the engine last said. */
  private readonly undone = new Map<string, UndoState>();
  private readonly inTurn = oneAtATime();
  /** The runs for which an undo or a redo is under way, so that a double click is one. */
  private readonly busy = new Set<string>();

  constructor(
    private readonly host: EngineQuestions & RunFeed,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    this.documents = new ChangeDocuments(host);
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this.documents),
      host.onDidFinishRun(({ id, changedFiles, doubtfulFiles }) => {
        if (changedFiles ?? doubtfulFiles) this.remember(id, 'kept');
      }),
    );
  }

  stateOf(id: string): UndoState {
    return this.undone.get(id) ?? 'kept';
  }

  /** Of a run that this window did not see end the engine is asked, and `onDidChange` follows if it was undone. */
  stateOfRun(run: RunSummary): UndoState {
    if (!this.undone.has(run.id) && describeChanges(run) !== undefined) {
      this.remember(run.id, 'kept');
      this.inTurn(() => this.changesOf(run)).catch(() => undefined);
    }
    return this.stateOf(run.id);
  }

  async changesOf({ id, workspaceFolder }: RunAddress): Promise<RunChanges> {
    const changes = await this.host.askConfigured('changes', workspaceFolder, id);
    if ('files' in changes) this.remember(id, stateOfFiles(changes.files));
    return changes;
  }

  async showDiff(change: ChangeAddress, column: vscode.ViewColumn): Promise<void> {
    const reason = await this.documents.showDiff(change, column);
    if (reason === undefined) return;
    const message = `No diff of ${basename(change.path)} can be shown. ${reason}`;
    void vscode.window.showInformationMessage(plain(message));
  }

  /** Opens the diff of all of a turn's files. */
  async showTurn(turn: RunAddress): Promise<void> {
    const { id, workspaceFolder } = turn;
    // This also counts in a call that is under way, or that never reported back.
    const { problem = '' } = await this.preview(turn, { direction: 'undo', paths: [] });
    const request = { calls: 0, files: MAX_FILES_IN_DIFF };
    const page = await this.host.askConfigured('turnPage', workspaceFolder, id, request);
    if (page?.files.length) await this.documents.showAll(turn, page);
    else
      void vscode.window.showInformationMessage(plain(`This turn has changed no file. ${problem}`));
  }

  /** Undoes or redoes one file, or without a path the whole run or turn. It is false if that was refused or called off. */
  async apply(
    direction: Direction,
    { path, ...run }: RunAddress & { path?: string },
    andLater?: boolean,
  ): Promise<boolean> {
    if (this.busy.has(run.id)) return false;
    this.busy.add(run.id);
    try {
      const request = { direction, paths: path === undefined ? undefined : [path], andLater };
      const preview = await this.preview(run, request);
      const { fileCount, laterTurns, doubts, hasCertain, problem = '' } = preview;
      if (fileCount === 0) {
        const whole = run.prompt === undefined ? `this run of ${run.hook}` : 'this turn';
        const message = `Nothing of ${path ? basename(path) : whole} is left to ${direction}. ${problem}`;
        void vscode.window.showInformationMessage(plain(message));
        return true;
      }
      if (laterTurns > 0 && !(await askAboutLater(direction, run, preview))) return false;
      const withDoubtful = doubts.length > 0 && (await askAboutDoubt(run, doubts, hasCertain));
      if (withDoubtful === undefined) return false;
      return await this.carryOut({ ...request, withDoubtful }, run, preview);
    } finally {
      this.busy.delete(run.id);
    }
  }

  private async preview(
    { id, workspaceFolder }: RunAddress,
    request: UndoRequest,
  ): Promise<Preview> {
    const preview = await this.host.askConfigured('previewUndo', workspaceFolder, id, request);
    if ('unavailable' in preview) throw errorOf(preview.unavailable);
    return preview;
  }

  private async carryOut(
    request: UndoRequest,
    run: RunAddress,
    { doubts, problem, fileCount }: Preview,
  ): Promise<boolean> {
    const done = DONE[request.direction];
    const isTurn = run.prompt !== undefined;
    const result = await this.host.askConfigured('undo', run.workspaceFolder, run.id, request);
    // A turn's row has its state from the engine.
    if (!isTurn) await this.changesOf(run);
    this.changes.fire(run.id);
    if ('unavailable' in result) throw errorOf(result.unavailable);
    if ('clashes' in result) {
      const hasOthers = !request.andLater && fileCount > result.clashes.length;
      const advice = hasOthers ? ` Each of the other files can be ${done} by itself.` : '';
      tellOfFiles(`Nothing was ${done}, so that no work is lost.${advice}`, run, result.clashes);
      return false;
    }
    // The person chose to leave these, and need not hear of them again.
    const declined = new Map(request.withDoubtful ? [] : doubts.map((it) => [it.path, it.reason]));
    const left = result.left.filter(({ path, reason }) => declined.get(path) !== reason);
    if (left.length > 0)
      tellOfFiles(`${countOfFiles(left.length)} could not be ${done}.`, run, left);
    if (problem && request.direction === 'undo' && !request.paths)
      void vscode.window.showWarningMessage(
        plain(`The ${isTurn ? 'turn' : 'run'} may have changed more. ${problem}`),
      );
    const confirmation = `${plain(run.prompt ?? run.hook, 40)}: ${countOfFiles(result.written.length)} ${done}`;
    vscode.window.setStatusBarMessage(confirmation, CONFIRMATION_MS);
    return true;
  }

  private remember(id: string, state: UndoState): void {
    const hasChanged = state !== this.stateOf(id);
    setBounded(this.undone, id, state, MAX_REMEMBERED);
    if (hasChanged) this.changes.fire(id);
  }
}

function stateOfFiles(files: FileChange[]): UndoState {
  if (!files.some(({ isUndone }) => isUndone)) return 'kept';
  return files.every(({ isUndone }) => isUndone) ? 'undone' : 'partly undone';
}
