// The problems of files as they are on the disk now, once the language servers have caught up.
import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { messageOf } from '../../base/codes';
import { isInside } from '../../base/paths';
import type { CheckedFile, CheckedProblem, FileCheck } from '../../model/contracts/editor-bridge';
import { markOf } from '../../model/events/problems-before';
import { OWN_SOURCE } from '../problems';
import { currentDocument, NotChecked } from './current-document';
import { askTypeScript, isForTypeScript, TYPESCRIPT_SOURCE } from './typescript';

/** VS Code keeps about 50 documents without a tab open, for all extensions together. */
const MAX_FILES = 40;
const MAX_OTHERS = 10;
const MAX_PROBLEMS = 2000;
/** No API says that a server is done. It gets this long to begin, and is done after that much quiet. */
const FIRST_WORD_MS = 2000;
const QUIET_MS = 500;
const TOO_LATE = 'the time ran out: raise "timeoutMs"';

/** By URI, when problems were last published. */
type Heard = Map<string, number>;

/** The languages for which a server has been heard to check a file that was not in view. */
const servedLanguages = new Set<string>();
/** Those of which the person knows that none has. Most languages have no server, so that is said only once. */
const silentLanguages = new Set(['plaintext']);

export async function checkFiles(check: FileCheck): Promise<CheckedFile[]> {
  const files = [...new Set([...check.files, ...openFiles(check.openIn)])];
  const signal = AbortSignal.timeout(Math.ceil(check.withinMs));
  const late = new Promise<never>((_resolve, reject) =>
    signal.addEventListener('abort', () => reject(new NotChecked(TOO_LATE))),
  );
  late.catch(() => undefined);
  const heard: Heard = new Map();
  const listening = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    for (const uri of uris) heard.set(uri.toString(), Date.now());
  });
  const opening = files.slice(0, MAX_FILES).map((file) => currentDocument(file, signal));
  // One file's problems may come from another's text, so none is checked before all are current.
  const allOpen = Promise.race([
    Promise.allSettled(opening),
    delay(check.withinMs / 2, undefined, { ref: false }),
  ]);
  const checkOne = async (file: string, index: number): Promise<CheckedFile> => {
    if (index >= MAX_FILES) throw new NotChecked(`it takes ${MAX_FILES} files at a time`);
    const current = await opening[index];
    if (!current) return { file, problems: [] };
    const { document, hash, isFresh } = current;
    await allOpen;
    const isAsked = await isForTypeScript(document);
    const mustWait = isFresh || !check.isBefore;
    const firstWordMs = Math.min(isAsked ? QUIET_MS : FIRST_WORD_MS, check.withinMs / 3);
    if (mustWait) await quiet(document, heard, firstWordMs, signal);
    const asked = isAsked ? await askTypeScript(document, signal) : [];
    const published = vscode.languages
      .getDiagnostics(document.uri)
      .filter(({ source = '' }) => !source.startsWith(OWN_SOURCE))
      .filter(({ source }) => !isAsked || source !== TYPESCRIPT_SOURCE);
    const { languageId } = document;
    const isInView = vscode.window.visibleTextEditors.some((it) => it.document === document);
    const hasWord = published.length > 0 || heard.has(document.uri.toString());
    if (hasWord && !isInView) servedLanguages.add(languageId);
    const isServed = isAsked || isInView || servedLanguages.has(languageId);
    if (!isServed && !check.isBefore && !silentLanguages.has(languageId)) {
      silentLanguages.add(languageId);
      throw new NotChecked(`no server reports on ${languageId} files that are not in view`);
    }
    // A server that has said nothing may still be starting, so its silence is no proof of a clean file.
    const isSure = isAsked || hasWord || (isServed && !mustWait);
    const problems = problemsOf(file, document, [...asked, ...published]);
    return { file, problems, hash: isSure ? hash : undefined };
  };
  const checked = await Promise.all(
    files.map((file, index) =>
      Promise.race([checkOne(file, index), late]).catch((error: unknown): CheckedFile => {
        const isLate = signal.aborted && !(error instanceof NotChecked);
        return { file, unchecked: isLate ? TOO_LATE : messageOf(error) };
      }),
    ),
  );
  listening.dispose();
  return checked;
}

function openFiles(folder: string | undefined): string[] {
  if (folder === undefined) return [];
  return vscode.workspace.textDocuments
    .filter(({ uri }) => uri.scheme === 'file' && isInside(folder, uri.fsPath))
    .map(({ uri }) => uri.fsPath)
    .slice(-MAX_OTHERS);
}

async function quiet(
  { uri }: vscode.TextDocument,
  heard: Heard,
  firstWordMs: number,
  signal: AbortSignal,
): Promise<void> {
  const start = Date.now();
  const end = (): number => {
    const last = heard.get(uri.toString()) ?? 0;
    return last < start ? start + firstWordMs : last + QUIET_MS;
  };
  while (Date.now() < end()) await delay(QUIET_MS / 10, undefined, { signal });
}

function problemsOf(
  file: string,
  document: vscode.TextDocument,
  all: vscode.Diagnostic[],
): CheckedProblem[] {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const serious = all.filter(({ severity }) => severity === Error || severity === Warning);
  if (serious.length > MAX_PROBLEMS)
    throw new NotChecked(`it has more than ${MAX_PROBLEMS} problems`);
  const marks = new Map<number, number>();
  return serious.map(({ range, severity, message, source }) => {
    const { line, character } = document.validatePosition(range.start);
    const lineMark = marks.get(line) ?? markOf(document.lineAt(line).text);
    marks.set(line, lineMark);
    // A message may name a line, as in "already defined on line 3".
    const kind = markOf(`${source ?? ''}:${message.replace(/\bline \d+/g, '')}`);
    const level = severity === Error ? 'error' : 'warning';
    const place = { file, line: line + 1, column: character + 1 };
    return { ...place, severity: level, message, source, kind, lineMark };
  });
}
