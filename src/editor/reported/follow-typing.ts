import * as vscode from 'vscode';
import { FollowedText, type Spot } from './followed-text';
import { isShown, versionAt, type Finding, type Report, type Reports } from './reports';

/** The first key that is pressed looks like a reload, until the editor says that there is unsaved text. */
const RELOAD_MS = 200;
/** The file is written, and the run on that save may have begun, a little before we hear of it here. */
const SAVE_LAG_MS = 100;

interface Open {
  document: vscode.TextDocument;
  text: FollowedText;
  reload?: NodeJS.Timeout;
}

interface TypingPorts {
  reports: Reports;
  /** The report's findings are in other places now. */
  moved(report: Report): void;
  /** Makes a change to the reports, and stores them. */
  change(work: () => Promise<void> | void): void;
}

/** Keeps findings on their lines while their files are open. */
export class Typing implements vscode.Disposable {
  private readonly open = new Map<string, Open>();
  private subscription: vscode.Disposable | undefined;

  constructor(private readonly ports: TypingPorts) {}

  /** Until then a key that is pressed costs nothing here. */
  start(): void {
    if (this.subscription) return;
    const { workspace } = vscode;
    for (const document of workspace.textDocuments) this.opened(document);
    this.subscription = vscode.Disposable.from(
      workspace.onDidOpenTextDocument((document) => this.opened(document)),
      workspace.onDidChangeTextDocument((event) => this.changed(event)),
      workspace.onDidSaveTextDocument((document) => this.saved(document)),
      workspace.onDidCloseTextDocument((document) => this.closed(document)),
    );
  }

  /** Where a spot that was read from the file at that time is in the file now. */
  asSaved(file: string, spot: Spot, time: number): Spot {
    return this.open.get(file)?.text.asSaved(spot, time) ?? spot;
  }

  /** Where a spot of the file is with the unsaved text. */
  asShown(file: string, spot: Spot): Spot {
    return this.open.get(file)?.text.asShown(spot) ?? spot;
  }

  dispose(): void {
    this.subscription?.dispose();
    for (const { reload } of this.open.values()) clearTimeout(reload);
  }

  private of(document: vscode.TextDocument): Open | undefined {
    const open = this.open.get(document.uri.fsPath);
    return open?.document === document ? open : undefined;
  }

  private opened(document: vscode.TextDocument): void {
    if (document.uri.scheme !== 'file' || this.of(document)) return;
    this.open.set(document.uri.fsPath, { document, text: new FollowedText(document) });
    this.show(document);
  }

  private changed({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const open = this.of(document);
    if (!open) return;
    if (document.isDirty) clearTimeout(open.reload);
    if (contentChanges.length === 0) return;
    const reports = this.ports.reports.on(document.uri.fsPath);
    if (open.text.changed(contentChanges, findingsOf(reports))) this.show(document);
    if (document.isDirty) return;
    clearTimeout(open.reload);
    const { version } = document;
    open.reload = setTimeout(
      () => this.ports.change(() => this.reloaded(open, version)),
      RELOAD_MS,
    );
  }

  private saved(document: vscode.TextDocument): void {
    const open = this.of(document);
    if (!open) return;
    clearTimeout(open.reload);
    const file = document.uri.fsPath;
    const reports = this.ports.reports.on(file);
    open.text.saved(findingsOf(reports), Date.now() - SAVE_LAG_MS);
    if (reports.length === 0) return;
    this.ports.change(async () => {
      const version = await versionAt(file);
      for (const report of reports) this.ports.reports.update(report, version);
    });
  }

  /** A hook can report on what was just written before the editor has loaded that. */
  private async reloaded({ document, text }: Open, loaded: number): Promise<void> {
    const { reports } = this.ports;
    const file = document.uri.fsPath;
    const version = reports.on(file).length > 0 ? await versionAt(file) : undefined;
    if (document.version !== loaded || document.isDirty) return;
    const current = reports.on(file).filter((report) => report.version === version);
    const outdated = reports.on(file).filter((report) => report.version !== version);
    text.reloaded(findingsOf(outdated), findingsOf(current));
    for (const report of current) this.ports.moved(report);
    for (const report of outdated) {
      // Another program may have mended a line that it rewrote, so then the next window does without.
      const holds = report.problems.filter(isShown).every((finding) => text.isIntact(finding));
      reports.update(report, holds ? version : report.version);
    }
  }

  /** A change of language is reported as a closing too. */
  private closed(document: vscode.TextDocument): void {
    const open = this.of(document);
    if (!open || !document.isClosed) return;
    clearTimeout(open.reload);
    this.open.delete(document.uri.fsPath);
    this.show(document);
  }

  private show({ uri }: vscode.TextDocument): void {
    for (const report of this.ports.reports.on(uri.fsPath)) this.ports.moved(report);
  }
}

function findingsOf(reports: Report[]): Finding[] {
  return reports.flatMap(({ problems }) => problems);
}
