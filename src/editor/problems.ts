import * as vscode from 'vscode';
import type { LoadedHooks } from '../host/roles';
import type { EditorProblem } from '../model/contracts/editor-bridge';

export const OWN_SOURCE = 'Agent Hooks';

type Problem = Omit<EditorProblem, 'file'> & { length?: number; code?: string };

/** Mirrors the hook files' errors and warnings in the Problems view. */
export function showProblems(host: LoadedHooks): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('agentHooks');
  const subscription = host.onDidLoad(() => {
    collection.clear();
    for (const [path, diagnostics] of host.diagnostics) {
      const problems = diagnostics.map((each) => toDiagnostic(each, OWN_SOURCE));
      collection.set(vscode.Uri.file(path), problems);
    }
  });
  return vscode.Disposable.from(collection, subscription);
}

export function toDiagnostic(problem: Problem, source: string): vscode.Diagnostic {
  const { line, column, length = 0, severity, code, message } = problem;
  const { Error, Warning, Information } = vscode.DiagnosticSeverity;
  const level = { error: Error, warning: Warning, information: Information }[severity];
  const range = new vscode.Range(line - 1, column - 1, line - 1, column - 1 + length);
  return Object.assign(new vscode.Diagnostic(range, message, level), { source, code });
}
