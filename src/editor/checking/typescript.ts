// VS Code's TypeScript extension publishes problems only for files that have a tab. But it answers a request
// for those of any open document, and that answer is for the document's present text.
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { listAt, textAt } from '../../base/json';

export const TYPESCRIPT_SOURCE = 'ts';
const EXTENSION = 'vscode.typescript-language-features';
const COMMAND = 'typescript.tsserverRequest';
const REQUESTS = ['syntacticDiagnosticsSync', 'semanticDiagnosticsSync'];
const RETRY_MS = 200;

interface ServerDiagnostic {
  start: { line: number; offset: number };
  text: string;
  code?: number;
  category: string;
  reportsUnnecessary?: unknown;
}

/** Whether that extension checks this document, which the person may have left to another. */
export async function isForTypeScript(document: vscode.TextDocument): Promise<boolean> {
  const [, language] = /^(typescript|javascript)(?:react)?$/.exec(document.languageId) ?? [];
  const extension = vscode.extensions.getExtension(EXTENSION);
  if (!language || !extension) return false;
  const settings = vscode.workspace.getConfiguration(undefined, document);
  const switches = [`${language}.validate.enable`, 'js/ts.validate.enabled'];
  if (switches.some((name) => settings.get(name) === false)) return false;
  await extension.activate();
  return (await vscode.commands.getCommands(true)).includes(COMMAND);
}

/** Asks until the server has started and answers. Rejects once the signal has fired. */
export async function askTypeScript(
  { uri }: vscode.TextDocument,
  signal: AbortSignal,
): Promise<vscode.Diagnostic[]> {
  const found: ServerDiagnostic[] = [];
  for (const request of REQUESTS) {
    const ask = (): Thenable<unknown> =>
      vscode.commands.executeCommand(COMMAND, request, { file: uri }).then(undefined, () => ({}));
    signal.throwIfAborted();
    let response = await ask();
    while (textAt(response, 'type') !== 'response')
      response = await delay(RETRY_MS, 0, { signal }).then(ask);
    found.push(...(listAt(response, 'body') as ServerDiagnostic[]));
  }
  return found.filter(({ category }) => /^(?:error|warning)$/.test(category)).map(toDiagnostic);
}

function toDiagnostic(found: ServerDiagnostic): vscode.Diagnostic {
  const { start, text, code, category, reportsUnnecessary } = found;
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const place = new vscode.Position(start.line - 1, start.offset - 1);
  // The editor shows unused code as a warning too.
  const level = category === 'error' && !reportsUnnecessary ? Error : Warning;
  const diagnostic = new vscode.Diagnostic(new vscode.Range(place, place), text, level);
  return Object.assign(diagnostic, { code, source: TYPESCRIPT_SOURCE });
}
