import * as vscode from 'vscode';
import type { EngineQuestions, RunControl } from '../../host/roles';
import type { CatchUp } from '../../model/runs/changes';

/** VS Code stops asking an extension that has held up saves for 1.5 s a few times. */
const MAX_WAIT_MS = 1000;
/** VS Code does not say that a save has failed, so one that takes this long is taken to have. */
const MAX_SAVE_MS = 1000;
/** Text is sent to the engine whole. A larger document is left to VS Code's own rules. */
const MAX_CHARACTERS = 8_000_000;

type Host = Pick<RunControl, 'personWrote' | 'mayBeWriting'> & Pick<EngineQuestions, 'ask'>;

/**
 * Keeps open documents and hooks from overwriting each other. It tells the engine of the person's
 * writes, and applies the edits that the engine works out. It compares no text itself.
 */
export class DocumentSync {
  /** Those whose files have changed under them, each with a count of how often. */
  private readonly behind = new Map<vscode.TextDocument, number>();
  private readonly catchingUp = new Map<vscode.TextDocument, Promise<void>>();
  /** The saves that the engine knows of, with the version of the text that went to each. */
  private readonly saving = new Map<
    vscode.TextDocument,
    { version: number; timer?: NodeJS.Timeout }
  >();
  /** What they held after a change that left no unsaved text, which a reload does. Latest first. */
  private readonly reloads = new WeakMap<vscode.TextDocument, string[]>();
  /** Those whose last save did not happen. */
  private readonly refused = new WeakSet<vscode.TextDocument>();

  constructor(private readonly host: () => Host) {}

  listen(): vscode.Disposable {
    const { workspace } = vscode;
    const tell = (uris: readonly vscode.Uri[]): void => {
      const paths = uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
      if (paths.length > 0) this.host().personWrote(paths);
    };
    return vscode.Disposable.from(
      workspace.onWillSaveTextDocument((event) => {
        const { document } = event;
        if (this.isAtStake(document)) event.waitUntil(this.beforeSave(document));
      }),
      workspace.onDidSaveTextDocument((document) => {
        if (!this.saved(document)) tell([document.uri]);
      }),
      workspace.onDidChangeTextDocument(({ document }) => {
        // The first key that is pressed is reported as leaving no unsaved text too, so two are kept.
        if (!document.isDirty && this.isAtStake(document))
          this.reloads.set(document, [
            document.getText(),
            ...(this.reloads.get(document) ?? []).slice(0, 1),
          ]);
        if (this.behind.has(document)) void this.catchUpAndSave(document);
      }),
      workspace.onDidCloseTextDocument((document) => {
        if (this.behind.delete(document))
          void this.host()
            .ask('caughtUp', document.uri.fsPath)
            .catch(() => undefined);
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
    const open = vscode.workspace.textDocuments.filter(
      (document) => changed.has(document.uri.fsPath) && isSynced(document),
    );
    for (const document of open) {
      this.behind.set(document, (this.behind.get(document) ?? 0) + 1);
      if (document.isDirty) void this.catchUpAndSave(document);
    }
    return open.map(({ uri }) => uri.fsPath);
  }

  private isAtStake(document: vscode.TextDocument): boolean {
    if (this.behind.has(document)) return true;
    const { scheme, fsPath } = document.uri;
    return scheme === 'file' && this.host().mayBeWriting(fsPath) && isSynced(document);
  }

  private async beforeSave(document: vscode.TextDocument): Promise<void> {
    clearTimeout(this.saving.get(document)?.timer);
    this.saving.set(document, { version: 0 });
    let timer: NodeJS.Timeout | undefined;
    const patience = new AbortController();
    const ready = this.host()
      .ask('beforeSave', document.uri.fsPath)
      .then(() => this.catchUp(document, patience.signal));
    const late = new Promise((resolve) => (timer = setTimeout(resolve, MAX_WAIT_MS)));
    await Promise.race([ready.catch(() => undefined), late]);
    clearTimeout(timer);
    patience.abort();
    const failed = (): void => {
      this.saving.delete(document);
      this.refused.add(document);
      if (this.behind.has(document)) void this.catchUpAndSave(document);
    };
    this.saving.set(document, {
      version: document.version,
      timer: setTimeout(failed, MAX_SAVE_MS),
    });
  }

  /** Returns whether the engine was waiting for this save, and has been told. */
  private saved(document: vscode.TextDocument): boolean {
    const save = this.saving.get(document);
    clearTimeout(save?.timer);
    this.saving.delete(document);
    this.refused.delete(document);
    this.reloads.delete(document);
    this.behind.delete(document);
    // What was typed during the save may or may not be in it.
    const text = save?.version === document.version ? document.getText() : undefined;
    if (save) this.host().personWrote([document.uri.fsPath], text);
    return save !== undefined;
  }

  /** A hook that cannot be held still may write in the instant of a save, which is then made again. */
  private async catchUpAndSave(document: vscode.TextDocument): Promise<void> {
    if (this.catchingUp.has(document)) return;
    await this.catchUp(document).catch(() => undefined);
    if (!this.behind.has(document) && this.refused.delete(document) && document.isDirty)
      await document.save();
  }

  /** During a save, only that save may catch up, and only for as long as it has `patience`. */
  private catchUp(document: vscode.TextDocument, patience?: AbortSignal): Promise<void> {
    const mayEdit = (): boolean => (patience ? !patience.aborted : !this.saving.has(document));
    const work = async (): Promise<void> => {
      while (this.behind.has(document) && mayEdit()) {
        const [{ version, isDirty, uri }, times] = [document, this.behind.get(document)];
        // Saving writes a document that has no unsaved text too.
        const takesEdits = isDirty || patience !== undefined;
        const answer = await this.host().ask('catchUp', {
          path: uri.fsPath,
          text: document.getText(),
          reloads: this.reloads.get(document) ?? [],
          takesEdits,
        });
        if (document.version !== version || document.isDirty !== isDirty || !mayEdit()) continue;
        if (answer && !(await apply(document, answer))) {
          // VS Code refuses edits to text that has moved on, but also to a document that is read-only.
          if (document.version === version) return;
          continue;
        }
        if (answer) this.reloads.delete(document);
        if (answer) await this.host().ask('caughtUp', uri.fsPath, answer.version);
        if (this.behind.get(document) !== times) continue;
        if (answer ?? takesEdits) this.behind.delete(document);
        return;
      }
    };
    const done = (this.catchingUp.get(document) ?? Promise.resolve())
      .then(work, work)
      .finally(() => {
        if (this.catchingUp.get(document) === done) this.catchingUp.delete(document);
      });
    this.catchingUp.set(document, done);
    return done;
  }
}

function isSynced(document: vscode.TextDocument): boolean {
  const end = new vscode.Position(document.lineCount, 0);
  return document.uri.scheme === 'file' && document.offsetAt(end) <= MAX_CHARACTERS;
}

/** As one step on the document's undo stack. */
async function apply({ uri }: vscode.TextDocument, { edits, lineEnd }: CatchUp): Promise<boolean> {
  if (edits.length === 0 && !lineEnd) return true;
  const { TextEdit, Range, EndOfLine } = vscode;
  const change = new vscode.WorkspaceEdit();
  change.set(uri, [
    ...edits.map(({ from, to, text }) => TextEdit.replace(new Range(...from, ...to), text)),
    ...(lineEnd ? [TextEdit.setEndOfLine(lineEnd === '\n' ? EndOfLine.LF : EndOfLine.CRLF)] : []),
  ]);
  return vscode.workspace.applyEdit(change);
}
