import * as vscode from 'vscode';
import { Emitter } from '../../base/emitter';
import type { EngineQuestions, LoadedHooks } from '../../host/roles';
import { matchesFilter, type RunFilter } from '../../model/runs/filter';
import { wasMerged, type RunSummary } from '../../model/runs/record';
import type { TurnSearch } from '../../model/runs/turn-pages';
import { plain } from '../plain';
import { MAX_SUMMARIES, RunList } from './run-list';
import type { RunStore } from './run-store';

/** One part of a filter. A condition takes the place of an earlier one of its kind. */
export interface Condition {
  kind: 'text' | 'result' | 'hook' | 'session';
  label: string;
  filter: RunFilter;
}

/** The Runs view's filter. The engine searches the whole history, and later runs join by their summaries. */
export class RunSearch {
  private readonly changes = new Emitter<void>();
  readonly onDidChange = this.changes.event;
  private conditions: Condition[] = [];
  private filter: RunFilter = {};
  private searching: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: LoadedHooks & EngineQuestions,
    private readonly store: RunStore,
  ) {
    store.onDidAdd((runs) => {
      if (this.conditions.length > 0)
        this.join(runs.filter((run) => matchesFilter(run, this.filter)));
    });
  }

  get description(): string | undefined {
    return plain(this.conditions.map(({ label }) => label).join(', ')) || undefined;
  }

  /** What turns are searched for. A result or a hook is a run's, so no turn meets that. */
  get forTurns(): TurnSearch | undefined {
    const { text, session } = this.filter;
    const isForRuns = this.conditions.some(({ kind }) => kind === 'result' || kind === 'hook');
    return isForRuns ? undefined : { text, session };
  }

  /** Undefined while there is no filter. */
  async results(): Promise<RunSummary[] | undefined> {
    await this.searching;
    return this.conditions.length > 0 ? this.store.found.newestFirst() : undefined;
  }

  /** Rejects if the engine cannot search, and the view is then not filtered. */
  async narrow(condition: Condition): Promise<void> {
    const filter = this.set([
      ...this.conditions.filter(({ kind }) => kind !== condition.kind),
      condition,
    ]);
    const search = this.host
      .askConfigured('pastRuns', this.host.config.folders, MAX_SUMMARIES, filter)
      .then(
        (runs) => {
          if (filter === this.filter) this.join(runs.reverse());
        },
        (error: unknown) => {
          if (filter === this.filter) this.clear();
          throw error;
        },
      );
    this.searching = search.catch(() => undefined);
    this.changes.fire();
    await vscode.commands.executeCommand('agentHooks.runs.focus');
    await search;
  }

  clear(): void {
    this.set([]);
    this.changes.fire();
  }

  private set(conditions: Condition[]): RunFilter {
    this.conditions = conditions;
    this.store.found = new RunList();
    void vscode.commands.executeCommand(
      'setContext',
      'agentHooks.isFiltered',
      conditions.length > 0,
    );
    return (this.filter = conditions.reduce((all, { filter }) => ({ ...all, ...filter }), {}));
  }

  private join(runs: RunSummary[]): void {
    for (const run of runs) if (!wasMerged(run)) this.store.found.add(run);
  }
}
