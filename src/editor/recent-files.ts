import * as vscode from 'vscode';

const MAX_FILES = 100;

/** The files that the user has been in, which the editor's API does not tell in order. */
export class RecentFiles {
  /** The latest first. */
  files: string[] = [];

  constructor({ subscriptions }: vscode.ExtensionContext) {
    this.note(vscode.window.activeTextEditor);
    subscriptions.push(vscode.window.onDidChangeActiveTextEditor((editor) => this.note(editor)));
  }

  private note(editor: vscode.TextEditor | undefined): void {
    const uri = editor?.document.uri;
    if (uri?.scheme !== 'file') return;
    this.files = [...new Set([uri.fsPath, ...this.files])].slice(0, MAX_FILES);
  }
}
