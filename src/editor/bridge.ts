import * as vscode from 'vscode';
import { isInside } from '../base/paths';
import type { EditorBridge, EditorProblem, EditorProblems } from '../model/contracts/editor-bridge';
import { checkFiles } from './checking/check-files';
import { chat } from './models/chat';
import type { Consent } from './models/consent';
import type { DocumentSync } from './review/document-sync';

const MAX_PROBLEMS = 200;

export function createBridge(consent: Consent, documents: DocumentSync): EditorBridge {
  return {
    problems,
    checkFiles,
    unsavedFiles,
    rewritten: (paths) => documents.rewritten(paths),
    chat: (request, signal) => chat(request, signal, consent),
  };
}

function unsavedFiles(): string[] {
  const { textDocuments, notebookDocuments } = vscode.workspace;
  return [...textDocuments, ...notebookDocuments]
    .filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file')
    .map(({ uri }) => uri.fsPath);
}

function problems(folder: string, files: string[]): EditorProblems {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const wanted = new Set(files);
  const found = { error: [] as EditorProblem[], warning: [] as EditorProblem[] };
  let total = 0;
  for (const [{ scheme, fsPath: file }, diagnostics] of vscode.languages.getDiagnostics()) {
    if (scheme !== 'file' || !(wanted.size > 0 ? wanted.has(file) : isInside(folder, file)))
      continue;
    for (const { severity: level, range, message, source } of diagnostics) {
      if (level !== Error && level !== Warning) continue;
      total++;
      const severity = level === Error ? 'error' : 'warning';
      if (found[severity].length === MAX_PROBLEMS) continue;
      const { line, character } = range.start;
      found[severity].push({
        file,
        line: line + 1,
        column: character + 1,
        severity,
        message,
        source,
      });
    }
  }
  return { problems: [...found.error, ...found.warning].slice(0, MAX_PROBLEMS), total };
}
