import * as vscode from 'vscode';
import { throttled } from '../throttle';

const GATHER_MS = 200;
/** How many of the latest new paths are tried as the new name of one that is gone. */
const MAX_CREATED = 20;
/** The editor says nothing of a rename that fails. */
const MAX_RENAME_MS = 5000;

interface FileFollower {
  rename(moves: Map<string, string>): Promise<void> | void;
  followDisk(deleted: Set<string>, created: string[]): Promise<void>;
}

/** Tells of renames and deletions, by the editor or by anything else. */
export function followFiles(
  follower: FileFollower,
  change: (work: () => Promise<void> | void) => void,
): vscode.Disposable {
  let deleted = new Set<string>();
  let created: string[] = [];
  let lastMoves = new Map<string, string>();
  let renameBeganAt = 0;
  const flush = throttled(GATHER_MS, () => {
    // The watch can tell of the old name's end well before the editor tells of the new name.
    if (Date.now() - renameBeganAt < MAX_RENAME_MS) {
      flush.request();
      return;
    }
    const [gone, arrived] = [deleted, created];
    [deleted, created] = [new Set(), []];
    change(() => follower.followDisk(gone, arrived));
  });
  const noteDeleted = ({ fsPath }: vscode.Uri): void => {
    // The watch says nothing of a new name that is deleted at once, only of the old one.
    deleted.add(fsPath).add(lastMoves.get(fsPath) ?? fsPath);
    flush.request();
  };
  // With a plain pattern this shares the editor's own watch of the workspace.
  const watcher = vscode.workspace.createFileSystemWatcher('**', false, true, false);
  return vscode.Disposable.from(
    flush,
    watcher,
    watcher.onDidDelete(noteDeleted),
    watcher.onDidCreate(({ fsPath }) => {
      if (created.push(fsPath) > MAX_CREATED) created.shift();
    }),
    // The watch leaves out what `files.watcherExclude` names.
    vscode.workspace.onDidDeleteFiles(({ files }) => files.forEach(noteDeleted)),
    vscode.workspace.onWillRenameFiles(() => (renameBeganAt = Date.now())),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      renameBeganAt = 0;
      const moves = new Map(files.map(({ oldUri, newUri }) => [oldUri.fsPath, newUri.fsPath]));
      lastMoves = moves;
      change(() => follower.rename(moves));
    }),
  );
}
