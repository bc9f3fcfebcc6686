import { createHash } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { decodeLoosely } from '../../base/text';

const MAX_BYTES = 1024 * 1024;
const POLL_MS = 50;

interface CurrentDocument {
  document: vscode.TextDocument;
  /** Of the file's bytes, as the store of versions makes it. */
  hash: string;
  /** Whether it had to be opened or reloaded, so that language servers have yet to see this text. */
  isFresh: boolean;
}

/** The message says why, in a few words. */
export class NotChecked extends Error {}

/** Opens a file with no tab, and waits until the document has the text on the disk. Undefined if there is no text. */
export async function currentDocument(
  file: string,
  signal: AbortSignal,
): Promise<CurrentDocument | undefined> {
  const uri = vscode.Uri.file(file);
  const isOpen = (): boolean =>
    vscode.workspace.textDocuments.some((open) => open.uri.toString() === uri.toString());
  for (let isFresh = !isOpen(); ; isFresh = true) {
    const stats = await stat(file).catch(() => undefined);
    if (!stats?.isFile()) return undefined;
    if (stats.size > MAX_BYTES) throw new NotChecked('it is larger than 1 MB');
    const bytes = await readFile(file);
    const text = decodeLoosely(bytes);
    if (text === undefined) return undefined;
    const wasOpen = isOpen();
    const document = await vscode.workspace.openTextDocument(uri);
    if (!wasOpen) watchWhileOpen(uri);
    if (isSameText(document.getText(), text))
      return { document, hash: createHash('sha256').update(bytes).digest('hex'), isFresh };
    // What the person is in the middle of typing is not for the agent to mend.
    if (document.isDirty) throw new NotChecked('it has unsaved changes');
    await delay(POLL_MS, undefined, { signal });
  }
}

/** VS Code reloads a document when a watcher reports its file. Outside the workspace, it watches only what is in view. */
function watchWhileOpen(uri: vscode.Uri): void {
  const { workspace, RelativePattern } = vscode;
  if (workspace.getWorkspaceFolder(uri)) return;
  const watcher = workspace.createFileSystemWatcher(new RelativePattern(dirname(uri.fsPath), '*'));
  const closing = workspace.onDidCloseTextDocument((closed) => {
    if (closed.uri.toString() === uri.toString())
      vscode.Disposable.from(watcher, closing).dispose();
  });
}

/** A document has one kind of line end, and may have been read in another encoding. */
function isSameText(shown: string, stored: string): boolean {
  const ignored = stored.includes('\uFFFD') ? /[^ -~]/g : /[\r\n\uFEFF]/g;
  const linesOf = (text: string): string =>
    text
      .split(/\r\n?|\n/)
      .map((line) => line.replace(ignored, ''))
      .join('\n');
  return shown === stored || linesOf(shown) === linesOf(stored);
}
