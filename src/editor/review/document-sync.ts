import * as vscode from 'vscode';
import { SyncedDocument, type SyncHost } from './synced-document';

/** Text is sent to the engine whole. A larger document takes no edits. */
const MAX_CHARACTERS = 8_000_000;

/** Keeps open documents and hooks from overwriting each other, and tells the engine what the person writes. */
export class DocumentSync {
  private readonly synced = new Map<vscode.TextDocument, SyncedDocument>();

  constructor(private readonly host: () => SyncHost) {}

  listen(): vscode.Disposable {
    const { workspace } = vscode;
    const tell = (uris: readonly vscode.Uri[]): void => {
      const paths = uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
      if (paths.length > 0) this.host().personWrote(paths);
    };
    return vscode.Disposable.from(
      workspace.onWillSaveTextDocument((event) => {
        const synced = this.atStake(event.document);
        if (synced) event.waitUntil(synced.beforeSave());
      }),
      workspace.onDidSaveTextDocument((document) => {
        this.synced.get(document)?.saved();
        if (!this.synced.delete(document)) tell([document.uri]);
      }),
      workspace.onDidChangeTextDocument(({ document }) => {
        (document.isDirty ? this.synced.get(document) : this.atStake(document))?.changed();
      }),
      workspace.onDidCloseTextDocument((document) => {
        this.synced.get(document)?.closed();
        this.synced.delete(document);
      }),
      workspace.onDidSaveNotebookDocument(({ uri }) => tell([uri])),
      workspace.onDidCreateFiles(({ files }) => tell(files)),
      workspace.onDidDeleteFiles(({ files }) => tell(files)),
      workspace.onDidRenameFiles(({ files }) =>
        tell(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
      ),
    );
  }

  /** Returns those of the files that are open. */
  rewritten(paths: string[]): string[] {
    const changed = new Set(paths);
    const { textDocuments, notebookDocuments } = vscode.workspace;
    const isChanged = ({ uri }: { uri: vscode.Uri }): boolean =>
      uri.scheme === 'file' && changed.has(uri.fsPath);
    const texts = textDocuments.filter(isChanged);
    const synced = texts.filter(canBeSynced);
    const others = [
      ...texts.filter((it) => !synced.includes(it)),
      ...notebookDocuments.filter(isChanged),
    ].filter(({ isDirty }) => isDirty);
    for (const document of synced) this.of(document).rewritten();
    for (const { uri } of others) this.letWin(uri.fsPath).catch(() => undefined);
    return [...synced, ...others].map(({ uri }) => uri.fsPath);
  }

  /** For unsaved work that can take no edits. The engine lets its next save through, and tells the person. */
  private async letWin(path: string): Promise<void> {
    const answer = await this.host().ask('catchUp', { path, reloads: [], takesEdits: true });
    if (answer) await this.host().ask('caughtUp', path);
  }

  /** Undefined if no hook has written the document's file since its last save, and none may be doing so. */
  private atStake(document: vscode.TextDocument): SyncedDocument | undefined {
    const { scheme, fsPath } = document.uri;
    const isAtStake =
      this.synced.has(document) ||
      (scheme === 'file' && this.host().mayBeWriting(fsPath) && canBeSynced(document));
    return isAtStake ? this.of(document) : undefined;
  }

  private of(document: vscode.TextDocument): SyncedDocument {
    const synced = this.synced.get(document) ?? new SyncedDocument(document, this.host());
    this.synced.set(document, synced);
    return synced;
  }
}

function canBeSynced(document: vscode.TextDocument): boolean {
  const end = new vscode.Position(document.lineCount, 0);
  return document.uri.scheme === 'file' && document.offsetAt(end) <= MAX_CHARACTERS;
}
