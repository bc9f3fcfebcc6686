import * as vscode from 'vscode';
import { loadPage } from '../views/webview-page';
import { openHookFile } from './documents';
import { FormSession, type FormServices } from './form-session';

const VIEW_TYPE = 'agentHooks.form';

/** The graphical editor for `.kiro/hooks.json`. */
export class HookForm {
  private readonly sessions = new Map<string, FormSession>();
  private readonly wanted = new Map<string, string | undefined>();

  constructor(services: FormServices, { extensionUri, subscriptions }: vscode.ExtensionContext) {
    const registration = vscode.window.registerCustomEditorProvider(
      VIEW_TYPE,
      {
        resolveCustomTextEditor: (document, panel) => {
          const session = new FormSession(services, document, panel.webview);
          session.wanted = this.wanted.get(document.fileName);
          this.wanted.delete(document.fileName);
          this.sessions.set(document.fileName, session);
          panel.onDidDispose(() => {
            session.dispose();
            if (this.sessions.get(document.fileName) === session)
              this.sessions.delete(document.fileName);
          });
          loadPage(panel.webview, extensionUri, 'form');
        },
      },
      { webviewOptions: { retainContextWhenHidden: true } },
    );
    subscriptions.push(registration);
  }

  async open(path: string, hookId?: string): Promise<void> {
    const { uri } = await openHookFile(path);
    const session = this.sessions.get(path);
    if (session) session.select(hookId);
    else this.wanted.set(path, hookId);
    await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE, { preview: false });
  }
}
