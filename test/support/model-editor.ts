// A stand-in for VS Code with its rules for saving and reloading, around the extension's real `DocumentSync`.
// A test file puts `vscode` from here in the place of that module.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';

const listeners = new Map();
const on = (name) => (listener) => {
  listeners.set(name, listener);
  return { dispose: () => listeners.delete(name) };
};
const fire = (name, event) => listeners.get(name)?.(event);
const EVENTS = `WillSaveTextDocument DidSaveTextDocument DidChangeTextDocument DidCloseTextDocument
  DidSaveNotebookDocument DidCreateFiles DidDeleteFiles DidRenameFiles`.split(/\s+/);

export const vscode = {
  workspace: {
    textDocuments: [],
    notebookDocuments: [],
    ...Object.fromEntries(EVENTS.map((name) => [`on${name}`, on(name)])),
    async applyEdit({ uri, edits }) {
      const document = vscode.workspace.textDocuments.find((open) => open.uri === uri);
      const { version } = document;
      await nextTurn();
      if (document.version !== version) return false;
      let { text } = document;
      for (const { range, newText } of edits.toReversed())
        text =
          text.slice(0, document.offsetAt(range.start)) +
          newText +
          text.slice(document.offsetAt(range.end));
      document.change(text);
      return true;
    },
  },
  Disposable: { from: (...parts) => ({ dispose: () => parts.forEach((part) => part.dispose()) }) },
  Position: function (line, character) {
    return { line, character };
  },
  Range: function (line, character, endLine, endCharacter) {
    return { start: { line, character }, end: { line: endLine, character: endCharacter } };
  },
  EndOfLine: {},
  TextEdit: { replace: (range, newText) => ({ range, newText }) },
  WorkspaceEdit: function () {
    return {
      set(uri, edits) {
        Object.assign(this, { uri, edits });
      },
    };
  },
};

export class ModelDocument {
  version = 0;
  isDirty = false;
  text = '';
  /** How many saves were refused since the file was newer, but for those where a starved engine did not answer in time. */
  refusals = 0;
  uri;
  private known;
  private saving;

  /** `saved` is told after the extension is. */
  constructor(
    fsPath,
    private readonly saved,
  ) {
    this.uri = { scheme: 'file', fsPath };
    this.reload();
    vscode.workspace.textDocuments.push(this);
  }

  get lineCount() {
    return this.text.split('\n').length;
  }

  getText() {
    return this.text;
  }

  offsetAt({ line, character }) {
    const before = this.text.split('\n').slice(0, line);
    return Math.min(this.text.length, before.join('').length + before.length + character);
  }

  change(text, isDirty = true) {
    Object.assign(this, { text, isDirty, version: this.version + 1 });
    fire('DidChangeTextDocument', { document: this });
  }

  /** What the editor's watcher does some time after a change on disk. */
  reload() {
    const stats = statSync(this.uri.fsPath, { throwIfNoEntry: false });
    if (this.isDirty || !stats) return;
    this.known = stats;
    const text = readFileSync(this.uri.fsPath, 'utf8');
    if (text !== this.text) this.change(text, false);
  }

  close() {
    const { textDocuments } = vscode.workspace;
    textDocuments.splice(textDocuments.indexOf(this), 1);
    fire('DidCloseTextDocument', this);
  }

  /** A slow editor waits for `beforeWrite` once it has taken the text, and for `beforeReport` once that is on the disk. */
  async save(steps = {}) {
    while (this.saving) await this.saving;
    this.saving = this.saveNow(steps).finally(() => (this.saving = undefined));
    return this.saving;
  }

  private async saveNow({ beforeWrite, beforeReport }) {
    const waits = [];
    fire('WillSaveTextDocument', { document: this, waitUntil: (wait) => waits.push(wait) });
    const start = Date.now();
    await Promise.all(waits);
    const hasGivenUp = Date.now() - start > 990;
    const { text, version } = this;
    if (beforeWrite) await beforeWrite();
    const { fsPath } = this.uri;
    const now = statSync(fsPath, { throwIfNoEntry: false });
    const isNewer = now && now.mtime > this.known.mtime && now.size !== this.known.size;
    if (isNewer && readFileSync(fsPath, 'utf8') !== text) {
      if (!hasGivenUp) this.refusals++;
      return false;
    }
    writeFileSync(fsPath, text);
    this.known = statSync(fsPath);
    if (beforeReport) await beforeReport();
    this.isDirty = this.version !== version;
    fire('DidSaveTextDocument', this);
    this.saved(this);
    return true;
  }
}
