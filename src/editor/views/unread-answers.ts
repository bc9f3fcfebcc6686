import * as vscode from 'vscode';
import { Emitter } from '../../base/emitter';
import type { LoadedHooks, RunFeed } from '../../host/roles';
import { hookKeyOf } from '../../model/stats/figures';
import { plain } from '../plain';
import { countOf } from '../review/words';
import { withAnswer, type Unread } from './answers';

const KEY = 'unreadAnswers';

/** Says in the status bar that prompts have been answered, until the person has opened each run's page. */
export class UnreadAnswers implements vscode.Disposable {
  private readonly changes = new Emitter<void>();
  readonly onDidChange = this.changes.event;
  /** Oldest first. */
  private unread: Unread[];
  private readonly item = vscode.window.createStatusBarItem(
    'agentHooks.answers',
    vscode.StatusBarAlignment.Left,
  );
  private readonly subscription;

  constructor(
    host: LoadedHooks & RunFeed,
    private readonly memory: vscode.Memento,
  ) {
    this.item.name = 'Agent Hooks: Unread Answers';
    this.unread = memory.get(KEY, []);
    this.subscription = host.onDidFinishRun((record) => {
      if (record.prompt === undefined) return;
      const hasFindings = host.hookAt(hookKeyOf(record))?.output === 'problems';
      this.keep(withAnswer(this.unread, record, hasFindings));
    });
    this.draw();
  }

  has(id: string): boolean {
    return this.unread.some((answer) => answer.id === id);
  }

  /** One run's, or all. */
  markRead(id?: string): void {
    this.keep(this.unread.filter((answer) => answer.id !== (id ?? answer.id)));
  }

  dispose(): void {
    this.subscription.dispose();
    this.item.dispose();
  }

  private keep(unread: Unread[]): void {
    const old = this.unread;
    if (unread.length === old.length && unread.at(-1) === old.at(-1)) return;
    this.unread = unread;
    void this.memory.update(KEY, unread);
    this.draw();
    this.changes.fire();
  }

  private draw(): void {
    const { item, unread } = this;
    const newest = unread.at(-1);
    if (!newest) {
      item.hide();
      return;
    }
    const { id, hook, event, findings } = newest;
    const one = `${plain(hook, 30)}${findings ? `: ${countOf(findings, 'finding')}` : ' answered'}`;
    item.text = `$(mail) ${unread.length > 1 ? `${unread.length} unread answers` : one}`;
    item.tooltip = `Read what ${plain(hook)} said on ${plain(event)}`;
    item.command = { command: 'agentHooks.showRun', title: 'Open', arguments: [{ id }] };
    item.show();
  }
}
