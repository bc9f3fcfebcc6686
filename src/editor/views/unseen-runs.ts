import * as vscode from 'vscode';
import type { RunFeed } from '../../host/roles';
import { summaryOf, type RunSummary } from '../../model/runs/record';
import { describeRun } from '../../model/runs/row';
import { plain } from '../plain';
import { describeChanges } from '../review/words';
import { throttled } from '../throttle';

const REFRESH_MS = 200;
const MAX_COUNTED = 99;

/** A kind of run that gives no notice, though the person should learn of it. */
interface News {
  id: string;
  name: string;
  symbol: string;
  includes(run: RunSummary): boolean;
  ofOne(run: RunSummary): string;
  ofMany(count: string): string;
  /** For the latest run. */
  tooltip(run: RunSummary): string;
}

export const CHANGES: News = {
  id: 'changes',
  name: 'Changed Files',
  symbol: 'diff',
  includes: (run) => !run.routine && describeChanges(run) !== undefined,
  ofOne: (run) => describeChanges(run) ?? '',
  ofMany: (count) => `${count} runs changed files`,
  tooltip: () => 'Review or undo',
};

export const BLOCKS: News = {
  id: 'blocks',
  name: 'Blocked Calls',
  symbol: 'shield',
  // Try it shows its own result, and the caller of a cancelled gate had left.
  includes: ({ source, status, decision, continue: goesOn }) =>
    (decision === 'block' || goesOn === false) && source !== 'editor' && status !== 'cancelled',
  ofOne: (run) => `blocked ${plain(describeRun(run, 30), 40)}`,
  ofMany: (count) => `gates blocked ${count} times`,
  tooltip: ({ hook, reason = 'It gave no reason.' }) => plain(`${hook}: ${reason}`),
};

/** Tells of such runs in the status bar, until the person has looked. */
export class UnseenRuns implements vscode.Disposable {
  /** Oldest first. */
  private unseen: RunSummary[] = [];
  private readonly item: vscode.StatusBarItem;
  private readonly refresh = throttled(REFRESH_MS, () => this.draw());
  private readonly subscription: vscode.Disposable;

  constructor(
    host: RunFeed,
    private readonly news: News,
  ) {
    const id = `agentHooks.${news.id}`;
    this.item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Left);
    Object.assign(this.item, { name: `Agent Hooks: ${news.name}`, command: `${id}.show` });
    this.subscription = vscode.Disposable.from(
      this.item,
      this.refresh,
      host.onDidFinishRun((record) => {
        const run = summaryOf(record);
        if (news.includes(run)) this.keep([...this.unseen, run]);
      }),
      vscode.commands.registerCommand(`${id}.show`, () => this.show()),
    );
  }

  markSeen(id: string): void {
    this.keep(this.unseen.filter((run) => run.id !== id));
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async show(): Promise<void> {
    const runs = this.unseen;
    this.keep([]);
    if (runs.length > 1) await vscode.commands.executeCommand('agentHooks.runs.focus');
    await vscode.commands.executeCommand('agentHooks.showRun', runs.at(-1));
  }

  private keep(runs: RunSummary[]): void {
    this.unseen = runs.slice(-MAX_COUNTED - 1);
    this.refresh.request();
  }

  private draw(): void {
    const { item, unseen, news } = this;
    const latest = unseen.at(-1);
    if (!latest) {
      item.hide();
      return;
    }
    const count = unseen.length > MAX_COUNTED ? `${MAX_COUNTED}+` : String(unseen.length);
    const one = `${plain(latest.hook, 30)} ${news.ofOne(latest)}`;
    item.text = `$(${news.symbol}) ${unseen.length === 1 ? one : news.ofMany(count)}`;
    item.tooltip = news.tooltip(latest);
    item.show();
  }
}
