import * as vscode from 'vscode';
import { CodedError } from '../../base/codes';
import { fixFinding } from '../../host/fix-finding';
import type { LoadedHooks, RunControl, RunFeed } from '../../host/roles';
import { isQuickFixKey } from '../../model/hooks/quick-fix';
import { plain } from '../plain';
import { STAYS_OPEN } from '../quick-pick';
import type { Review } from '../review/review';
import { linesOf } from './dismissals';
import type { ShownFindings } from './shown-findings';
import type { Finding, Report } from './reports';

/** On one line. A menu with more is of no use. */
const MAX_OFFERED = 10;
const TITLE_LENGTH = 60;
const CONFIRMATION_MS = 8000;
const NO_RUNNER = 'A fix needs a runner, which is a model or an agent that makes the edit.';
const SAVE_FIRST =
  'This line has unsaved changes, and a fix is made in the saved file. Save it first.';

/** What the commands of a finding's menu are given. */
interface Chosen {
  report: Report;
  finding: Finding;
  document: vscode.TextDocument;
}

/** What the person can do with a finding: have it fixed, dismiss it, and have it back. */
export class QuickFixes implements vscode.CodeActionProvider, vscode.Disposable {
  private provider: vscode.Disposable | undefined;
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly host: LoadedHooks & RunFeed & RunControl,
    private readonly findings: ShownFindings,
    review: Pick<Review, 'onDidChange' | 'stateOf'>,
  ) {
    const kinds = { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] };
    this.subscription = vscode.Disposable.from(
      // The editor asks a provider at each move of the cursor, so there is none until it is of use.
      findings.reports.onDidChange(() => {
        const { registerCodeActionsProvider } = vscode.languages;
        this.provider ??= registerCodeActionsProvider({ scheme: 'file' }, this, kinds);
      }),
      host.onDidEnd(({ run, record: { id, status, changedFiles, doubtfulFiles } }) => {
        const hasFixed = status === 'succeeded' && (changedFiles ?? doubtfulFiles) !== undefined;
        if (run && isQuickFixKey(run.hook.key) && hasFixed) this.setFixed(id, true);
      }),
      review.onDidChange((id) => this.setFixed(id, review.stateOf(id) === 'kept')),
    );
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    const here = this.findings.reports.on(document.uri.fsPath).flatMap((report) =>
      this.findings
        .shownOf(report)
        .filter(({ line }) => range.start.line <= line - 1 && line - 1 <= range.end.line)
        .map(({ finding }) => ({ report, finding, document })),
    );
    const offered = here.slice(0, MAX_OFFERED);
    const isBeingFixed = ({ finding }: Chosen): boolean =>
      finding.fixRun !== undefined && this.host.runs.some(({ id }) => id === finding.fixRun);
    return [
      ...offered.filter((it) => !isBeingFixed(it)).map((it) => actionOf('Fix', 'fixFinding', it)),
      ...offered.map((it) => actionOf('Dismiss', 'dismissFinding', it)),
    ];
  }

  /** Resolves with the run's id, unless it cannot start. */
  async fix(given: unknown): Promise<string | undefined> {
    const { report, finding } = given as Chosen;
    if (await this.isLineUnsaved(given as Chosen)) {
      void vscode.window.showWarningMessage(SAVE_FIRST);
      return undefined;
    }
    const hook = this.host.hookAt(report.hook);
    if (!hook) throw new CodedError('HOOK_NOT_FOUND', 'That hook is no longer loaded.');
    try {
      // The runner reads the saved file, so it is given the line that the finding has there.
      finding.fixRun = await fixFinding(this.host, hook, { ...finding, file: report.file });
      return finding.fixRun;
    } catch (error) {
      if (!(error instanceof CodedError) || error.code !== 'NO_RUNNER') throw error;
      const message = this.host.config.defaultRunner ? plain(error.message) : NO_RUNNER;
      void vscode.window.showWarningMessage(message, 'Choose Runner').then((answer) => {
        if (answer) void vscode.commands.executeCommand('agentHooks.chooseRunner');
      });
      return undefined;
    }
  }

  dismiss(given: unknown): void {
    const { report, finding, document } = given as Chosen;
    const { findings } = this;
    const { line } = findings.typing.asShown(report.file, finding);
    const text = line <= document.lineCount ? document.lineAt(line - 1).text : '';
    findings.change(async () => {
      const id = await findings.dismissals.add(report.hook, report.file, text, finding.message);
      finding.dismissal = id;
      findings.reports.update(report);
      const message = 'Dismissed. "Agent Hooks: Restore Dismissed Findings" brings it back.';
      vscode.window.setStatusBarMessage(message, CONFIRMATION_MS);
    });
  }

  async restore(): Promise<void> {
    const { findings } = this;
    await findings.settled();
    const items = findings.dismissals.all.toReversed().map(({ id, hook, file, message }) => ({
      id,
      label: plain(message),
      description: plain(
        `${vscode.workspace.asRelativePath(file)} · ${this.host.hookAt(hook)?.id ?? 'a removed hook'}`,
      ),
    }));
    if (items.length === 0) {
      void vscode.window.showInformationMessage('No finding is dismissed.');
      return;
    }
    const chosen = await vscode.window.showQuickPick(items, {
      ...STAYS_OPEN,
      title: 'Agent Hooks: Restore Dismissed Findings',
      canPickMany: true,
      matchOnDescription: true,
    });
    if (!chosen?.length) return;
    const ids = new Set(chosen.map(({ id }) => id));
    findings.change(async () => {
      await findings.dismissals.remove(ids);
      this.amend(({ dismissal = '' }) => ids.has(dismissal), { dismissal: undefined });
    });
  }

  dispose(): void {
    this.subscription.dispose();
    this.provider?.dispose();
  }

  /** The fix would clash with that line, and be left out. */
  private async isLineUnsaved({ report, finding, document }: Chosen): Promise<boolean> {
    if (!document.isDirty) return false;
    const { line } = this.findings.typing.asShown(report.file, finding);
    const saved = (await linesOf(report.file))[finding.line - 1]?.trimEnd();
    const shown = line <= document.lineCount ? document.lineAt(line - 1).text.trimEnd() : saved;
    return saved !== undefined && shown !== saved;
  }

  private setFixed(run: string, isFixed: boolean): void {
    this.findings.change(() => this.amend(({ fixRun }) => fixRun === run, { isFixed }));
  }

  private amend(isMeant: (finding: Finding) => boolean, fields: Partial<Finding>): void {
    for (const report of this.findings.reports.all) {
      const meant = report.problems.filter(isMeant);
      for (const finding of meant) Object.assign(finding, fields);
      if (meant.length > 0) this.findings.reports.update(report);
    }
  }
}

function actionOf(verb: string, command: string, chosen: Chosen): vscode.CodeAction {
  const title = `${verb}: ${plain(chosen.finding.message, TITLE_LENGTH)}`;
  const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
  action.command = { title, command: `agentHooks.${command}`, arguments: [chosen] };
  return action;
}
