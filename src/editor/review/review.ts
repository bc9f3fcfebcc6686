import { basename } from 'node:path';
import * as vscode from 'vscode';
import { errorOf } from '../../base/codes';
import { Emitter } from '../../base/emitter';
import type { EngineQuestions } from '../../host/roles';
import type { FileChange, FileNote, RunChanges, UndoRequest } from '../../model/runs/changes';
import { plain } from '../plain';
import { ChangeDocuments, SCHEME, type ChangeAddress, type RunAddress } from './change-documents';
import { askAboutDoubt, tellOfFiles } from './dialogs';
import { countOfFiles } from './words';

const MAX_REMEMBERED = 1000;
const CONFIRMATION_MS = 5000;
const DONE = { undo: 'undone', redo: 'redone' } as const;

export type UndoState = 'kept' | 'partly undone' | 'undone';
export type Direction = UndoRequest['direction'];

/** Shows a run's changes, and has the engine take them back. The host reads and writes no file for it. */
export class Review {
  private readonly changes = new Emitter<string>();
  /** With the id of a run whose changes were undone or redone. */
  readonly onDidChange = this.changes.event;
  private readonly looks = new Emitter<string>();
  /** With the id of a run whose changes the person is looking at. */
  readonly onDidLook = this.looks.event;
  private readonly documents: ChangeDocuments;
  /** By run, as the engine last said. A run of which nothing is undone is left out. */
  private readonly undone = new Map<string, UndoState>();
  /** The runs for which an undo or a redo is under way, so that a double click is one. */
  private readonly busy = new Set<string>();

  constructor(
    private readonly host: EngineQuestions,
    { subscriptions }: vscode.ExtensionContext,
  ) {
    this.documents = new ChangeDocuments(host);
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, this.documents),
    );
  }

  stateOf(id: string): UndoState {
    return this.undone.get(id) ?? 'kept';
  }

  async changesOf({ id, workspaceFolder }: RunAddress): Promise<RunChanges> {
    this.looks.fire(id);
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

  /** Undoes or redoes one file, or without a path the whole run. */
  async apply(
    direction: Direction,
    { path, ...run }: RunAddress & { path?: string },
  ): Promise<void> {
    if (this.busy.has(run.id)) return;
    this.busy.add(run.id);
    try {
      const files = await this.filesTo(direction, run, path);
      if (files.length === 0) return;
      const doubts = files.flatMap(({ path, doubt, notKept }) =>
        direction === 'undo' && doubt && !notKept ? { path, reason: doubt } : [],
      );
      const withDoubtful = doubts.length > 0 && (await this.consentTo(doubts, files, run));
      if (withDoubtful === undefined) return;
      const paths = path === undefined ? undefined : [path];
      await this.carryOut({ direction, paths, withDoubtful }, run, withDoubtful ? [] : doubts);
    } finally {
      this.busy.delete(run.id);
    }
  }

  /** If there are none, the person is told. */
  private async filesTo(
    direction: Direction,
    run: RunAddress,
    path?: string,
  ): Promise<FileChange[]> {
    const changes = await this.changesOf(run);
    if ('unavailable' in changes) throw errorOf(changes.unavailable);
    const files = changes.files.filter(
      (file) => (path ?? file.path) === file.path && file.isUndone === (direction === 'redo'),
    );
    if (files.length > 0) return files;
    const what = path === undefined ? `this run of ${run.hook}` : basename(path);
    const message = `Nothing of ${what} is left to ${direction}. ${changes.problem ?? ''}`;
    void vscode.window.showInformationMessage(plain(message));
    return [];
  }

  /** A file in doubt can also hold changes that are the run's for certain. Its record then lists it. */
  private async consentTo(
    doubts: FileNote[],
    files: FileChange[],
    run: RunAddress,
  ): Promise<boolean | undefined> {
    const record = await this.host.askConfigured('pastRun', run.workspaceFolder, run.id);
    const own = new Set(record?.changedFiles);
    const hasCertain = files.some(
      ({ path, doubt, notKept }) => !notKept && (!doubt || own.has(path)),
    );
    return askAboutDoubt(run, doubts, hasCertain);
  }

  /** `declined` are the doubts that the person chose to leave, and need not hear of again. */
  private async carryOut(
    request: UndoRequest,
    run: RunAddress,
    declined: FileNote[],
  ): Promise<void> {
    const done = DONE[request.direction];
    const result = await this.host.askConfigured('undo', run.workspaceFolder, run.id, request);
    const changes = await this.changesOf(run);
    this.changes.fire(run.id);
    if ('unavailable' in result) throw errorOf(result.unavailable);
    if ('clashes' in result) {
      tellOfFiles(`Nothing was ${done}, so that no work is lost.`, run, result.clashes);
      return;
    }
    const reasons = new Map(declined.map(({ path, reason }) => [path, reason]));
    const left = result.left.filter(({ path, reason }) => reasons.get(path) !== reason);
    if (left.length > 0)
      tellOfFiles(`${countOfFiles(left.length)} could not be ${done}.`, run, left);
    if ('files' in changes && changes.problem && request.direction === 'undo' && !request.paths)
      void vscode.window.showWarningMessage(
        plain(`The run may have changed more. ${changes.problem}`),
      );
    const confirmation = `${plain(run.hook, 40)}: ${countOfFiles(result.written.length)} ${done}`;
    vscode.window.setStatusBarMessage(confirmation, CONFIRMATION_MS);
  }

  private remember(id: string, state: UndoState): void {
    if (state === this.stateOf(id)) return;
    if (this.undone.size >= MAX_REMEMBERED) this.undone.clear();
    if (state === 'kept') this.undone.delete(id);
    else this.undone.set(id, state);
    this.changes.fire(id);
  }
}

function stateOfFiles(files: FileChange[]): UndoState {
  if (!files.some(({ isUndone }) => isUndone)) return 'kept';
  return files.every(({ isUndone }) => isUndone) ? 'undone' : 'partly undone';
}
