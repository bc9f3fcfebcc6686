import * as vscode from 'vscode';
import { formatLogEntry, type LogEntry } from '../model/runs/log';
import { throttled } from './throttle';

const FLUSH_MS = 100;
/** Past this the pane starts afresh. The history keeps the runs. */
const MAX_CHARACTERS = 16 * 1024 * 1024;

/** The "Agent Hooks" output channel, written in batches. It never takes the focus. */
export class LogPane implements vscode.Disposable {
  private readonly channel = vscode.window.createOutputChannel('Agent Hooks', 'log');
  private pending = '';
  private written = 0;
  private readonly soon = throttled(FLUSH_MS, () => this.flush());

  write(entry: LogEntry): void {
    this.pending += `${formatLogEntry(entry)}\n`;
    this.soon.request();
  }

  show(): void {
    this.channel.show(true);
  }

  dispose(): void {
    this.soon.dispose();
    this.channel.dispose();
  }

  private flush(): void {
    this.written += this.pending.length;
    if (this.written > MAX_CHARACTERS) {
      this.channel.replace(this.pending);
      this.written = this.pending.length;
    } else {
      this.channel.append(this.pending);
    }
    this.pending = '';
  }
}
