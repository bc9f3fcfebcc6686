import * as vscode from 'vscode';
import type { EngineQuestions, RunControl } from '../../host/roles';
import type { CatchUp } from '../../model/runs/changes';

/** VS Code stops asking an extension that has held up saves for 1.5 s a few times. */
const MAX_WAIT_MS = 1000;
/** VS Code does not say that a save has failed, so one that takes this long is taken to have. */
const MAX_SAVE_MS = 1000;

export type SyncHost = Pick<RunControl, 'personWrote' | 'mayBeWriting'> &
  Pick<EngineQuestions, 'ask'>;

/** A document that a hook has changed or may change, until its next save. It compares no text itself. */
export class SyncedDocument {
  /** How often its file has changed under it since it last caught up. */
  private missed = 0;
  /** What it held after the last changes that left no unsaved text, as a reload does. Latest first. */
  private reloads: string[] = [];
  private catchingUp: Promise<void> | undefined;
  /** While a save is under way: the version of the text that went to it. */
  private save: { version?: number; timer?: NodeJS.Timeout } | undefined;
  private wasRefused = false;

  constructor(
    private readonly document: vscode.TextDocument,
    private readonly host: SyncHost,
  ) {}

  private get isBehind(): boolean {
    return this.missed > 0;
  }

  rewritten(): void {
    this.missed++;
    if (this.document.isDirty) void this.catchUpAndSave();
  }

  changed(): void {
    // The first key that is pressed is reported as leaving no unsaved text too, so two are kept.
    if (!this.document.isDirty) {
      this.reloads = [this.document.getText(), ...this.reloads.slice(0, 1)];
      this.wasRefused = false;
    }
    if (this.isBehind) void this.catchUpAndSave();
  }

  /** Resolves when the save may go ahead. */
  async beforeSave(): Promise<void> {
    clearTimeout(this.save?.timer);
    const save = (this.save = {});
    let timer: NodeJS.Timeout | undefined;
    const ready = this.host
      .ask('beforeSave', this.document.uri.fsPath)
      .then(() => this.catchUp(() => this.save === save, true));
    const late = new Promise((resolve) => (timer = setTimeout(resolve, MAX_WAIT_MS)));
    await Promise.race([ready.catch(() => undefined), late]);
    clearTimeout(timer);
    const failed = (): void => {
      [this.save, this.wasRefused] = [undefined, true];
      if (this.isBehind) void this.catchUpAndSave();
    };
    this.save = { version: this.document.version, timer: setTimeout(failed, MAX_SAVE_MS) };
  }

  saved(): void {
    const { document, save } = this;
    // What was typed during the save may or may not be in it.
    const text = save?.version === document.version ? document.getText() : undefined;
    this.end();
    this.host.personWrote([document.uri.fsPath], { text });
  }

  closed(): void {
    this.end();
    this.host.ask('caughtUp', this.document.uri.fsPath).catch(() => undefined);
  }

  private end(): void {
    clearTimeout(this.save?.timer);
    [this.save, this.missed, this.wasRefused] = [undefined, 0, false];
  }

  /** A hook that cannot be held still may write in the instant of a save, which is then made again. */
  private async catchUpAndSave(): Promise<void> {
    if (this.catchingUp) return;
    await this.catchUp(() => this.save === undefined, false).catch(() => undefined);
    if (this.isBehind || !this.wasRefused) return;
    this.wasRefused = false;
    if (this.document.isDirty) await this.document.save();
  }

  /** One at a time. A save writes even a document that has no unsaved text. */
  private catchUp(mayEdit: () => boolean, isForSave: boolean): Promise<void> {
    const work = async (): Promise<void> => {
      while (this.isBehind && mayEdit() && (await this.mustAskAgain(mayEdit, isForSave)));
    };
    const done = (this.catchingUp ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.catchingUp === done) this.catchingUp = undefined;
    });
    return (this.catchingUp = done);
  }

  /** Asks the engine for edits once, and applies them unless the text has moved on. */
  private async mustAskAgain(mayEdit: () => boolean, isForSave: boolean): Promise<boolean> {
    const { document, host, missed, reloads } = this;
    const { version, isDirty, uri } = document;
    const takesEdits = isDirty || isForSave;
    const [path, text] = [uri.fsPath, document.getText()];
    const answer = await host.ask('catchUp', { path, text, reloads, takesEdits });
    if (document.version !== version || document.isDirty !== isDirty || !mayEdit()) return true;
    // VS Code refuses edits to text that has moved on, but also to a document that is read-only.
    if (answer && !(await apply(document, answer))) return document.version !== version;
    if (answer) {
      this.reloads = [];
      await host.ask('caughtUp', path, answer.version, isForSave && mayEdit());
    }
    if (this.missed !== missed) return true;
    // Otherwise it waits to be reloaded, or typed in.
    if (answer ?? takesEdits) this.missed = 0;
    return false;
  }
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
