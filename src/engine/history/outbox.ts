import type { EditorProblem } from '../../model/contracts/editor-bridge';
import type { Update } from '../../model/contracts/host-engine';
import { packRuns } from '../../model/contracts/packed-runs';
import type { RunRecord } from '../../model/runs/record';
import type { Histories } from './histories';
import type { Journal } from './journal';

const MANY_RUNS = 20;
/** How long updates may wait while a caller does. Most calls are answered by then. */
const MAX_LAG_MS = 25;

/**
 * Gathers one turn's updates into one message. Outcomes go to the history first, so that the next
 * engine can tell a run that was lost from one whose outcome was stored but never reported.
 */
export class Outbox {
  private updates: Update[] = [];
  private readonly unstored: RunRecord[] = [];
  private sent: Promise<void> | undefined;
  private written = Promise.resolve();
  private callers = 0;
  private lag: NodeJS.Timeout | undefined;

  /** `send` resolves when the operating system holds the message. */
  constructor(
    private readonly send: (updates: Update[]) => Promise<void>,
    private readonly histories: Histories,
    private readonly journal: Journal,
  ) {}

  get isDeferring(): boolean {
    return this.callers > 0;
  }

  /**
   * An event with many runs is reported at once. Its runs are safe as soon as the host has them, so it
   * need not wait for the records of those that they supersede.
   */
  add(update: Update): void {
    this.updates.push(update);
    if (hasManyRuns(update)) void this.flush();
    else if (!this.isDeferring) void this.delivered();
    else this.lag ??= setTimeout(() => void this.flush(), MAX_LAG_MS);
  }

  addOutcome(record: RunRecord, problems?: EditorProblem[]): void {
    this.unstored.push(record);
    this.add({ type: 'ended', record, problems });
  }

  /** For outcomes that the host knows of already. */
  addToHistory(records: RunRecord[]): void {
    this.unstored.push(...records);
    void this.delivered();
  }

  /** Puts off what is added during `work`, so that a quick call's records follow its answer. */
  async deferDuring<T>(work: () => Promise<T>): Promise<T> {
    this.callers++;
    try {
      return await work();
    } finally {
      this.callers--;
      void this.delivered();
    }
  }

  /** Resolves once everything added so far would reach the host even if this process died. */
  delivered(): Promise<void> {
    return (this.sent ??= new Promise((resolve) => {
      setImmediate(() => {
        this.sent = undefined;
        resolve(this.flush());
      });
    }));
  }

  flush(): Promise<void> {
    clearTimeout(this.lag);
    this.lag = undefined;
    const { updates } = this;
    this.updates = [];
    for (const entry of this.histories.store(this.unstored.splice(0)))
      updates.push({ type: 'log', entry });
    if (updates.length > 0) this.written = this.send(updates.map(packed));
    this.journal.apply(updates);
    return this.written;
  }
}

function hasManyRuns(update: Update): update is Update & { type: 'accepted' } {
  return update.type === 'accepted' && update.runs.length >= MANY_RUNS;
}

function packed(update: Update): Update {
  return hasManyRuns(update) ? { ...update, runs: [], packed: packRuns(update.runs) } : update;
}
