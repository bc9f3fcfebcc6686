import { CodedError } from '../../base/codes';
import { Emitter } from '../../base/emitter';
import type { LoadedHooks, RunFeed, RunControl, EngineQuestions } from '../../host/roles';
import { runNow } from '../../host/run-now';
import type { FinishedRun } from '../../host/supervision/supervisor';
import { hookNames, type NameOf } from '../../model/hooks/hook-names';
import { isQuickFixKey, withQuickFix } from '../../model/hooks/quick-fix';
import {
  isFailure,
  summaryOf,
  wasMerged,
  type RunRecord,
  type RunSummary,
} from '../../model/runs/record';
import { hookKeyOf } from '../../model/stats/figures';
import { traitsOf } from '../../model/triggers';
import { throttled } from '../throttle';
import { RunList } from './run-list';
import { StoredRuns } from './stored-runs';

/** Of these the whole record and the event are kept, each of which may be large. */
const MAX_WHOLE = 20;
/** While many runs are open, each refresh renews a whole page of rows, which nobody can read that fast. */
const REFRESH_MS = { usual: 200, busy: 1000 };
const MANY_RUNS = 20;

/** What the views know of runs. It tells them of changes in batches. */
export class RunStore {
  private readonly changes = new Emitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly additions = new Emitter<RunSummary[]>();
  /** With the ended runs that have just become known, from this window or from the history. */
  readonly onDidAdd = this.additions.event;
  /** What a search has found, which may be older than any other run that is known. */
  found = new RunList();
  /** By hook key, its latest run. */
  readonly latest = new Map<string, RunSummary>();
  nameOf: NameOf = ({ hook }) => hook;
  private readonly summaries = new RunList();
  private readonly stored: StoredRuns;
  private fetching: Promise<void> | undefined;
  private readonly whole = new Map<string, FinishedRun>();
  private restored: Promise<void> | undefined;
  private readonly refresh = throttled(
    () => REFRESH_MS[this.host.runs.length > MANY_RUNS ? 'busy' : 'usual'],
    () => this.changes.fire(),
  );
  private readonly subscriptions;

  constructor(private readonly host: LoadedHooks & RunFeed & RunControl & EngineQuestions) {
    this.stored = new StoredRuns(host);
    this.subscriptions = [
      this.refresh,
      host.onDidEnd((finished) => this.add(finished)),
      host.onDidChangeRuns(this.refresh.request),
      host.onDidLoad(() => {
        this.nameOf = hookNames(host.loadedHooks);
        this.stored.retry();
        this.restored = undefined;
        this.refresh.request();
      }),
    ];
  }

  /** Newest first. The history is read on first need, by the engine. */
  async past(): Promise<RunSummary[]> {
    await (this.restored ??= this.catchUp());
    return this.summaries.newestFirst();
  }

  /** Learns of the runs that other windows and the CLI have stored. */
  catchUp(): Promise<void> {
    return (this.fetching ??= this.fetchStored().finally(() => (this.fetching = undefined)));
  }

  summary(id: string): RunSummary | undefined {
    return this.summaries.get(id) ?? this.found.get(id);
  }

  /** The Activity page also shows runs that are too old for this store, so their folder is not known. */
  async record(id: string): Promise<RunRecord | undefined> {
    const known = this.whole.get(id)?.record;
    if (known) return known;
    const own = this.summary(id)?.workspaceFolder;
    for (const folder of own === undefined ? this.host.config.folders : [own]) {
      const record = await this.host.askConfigured('pastRun', folder, id);
      if (record) return record;
    }
    return undefined;
  }

  /** With the same event if it is still known, and else with its file or its commit. */
  async runAgain(id: string): Promise<string[]> {
    const summary = this.summary(id) ?? (await this.record(id));
    const hooks = this.host.loadedHooks.flatMap(withQuickFix);
    const hook = hooks.find(
      ({ id: name, source }) => name === summary?.hook && source.path === summary.hookFile,
    );
    if (!summary || !hook) throw new CodedError('HOOK_NOT_FOUND', 'That hook is no longer loaded.');
    const { workspaceFolder: folder, files, subject, trigger } = summary;
    const { run } = this.whole.get(id) ?? {};
    if (run && !run.isGate) return (await this.host.fireAgain(run, hook)).runIds;
    if (isQuickFixKey(hook.key))
      throw new CodedError('USAGE', 'That finding is no longer known. Use its quick fix again.');
    const { source, subject: hasDetails } = traitsOf(trigger);
    if (source === 'agent' || hasDetails) {
      throw new CodedError(
        'USAGE',
        `The details of that ${trigger} event are no longer kept. Cause it again.`,
      );
    }
    const targets = (hook.batch && files.length > 0 ? files : [files[0]]).map((file) => ({
      folder,
      file,
      revision: subject,
    }));
    return (await Promise.all(targets.map((target) => runNow(this.host, hook, target)))).flatMap(
      ({ runIds }) => runIds,
    );
  }

  dispose(): void {
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private add(finished: FinishedRun): void {
    const { record } = finished;
    if (wasMerged(record)) return;
    this.remember([summaryOf(record)]);
    this.whole.set(record.id, finished);
    if (this.whole.size <= MAX_WHOLE) return;
    // A failure is the likeliest to be run again, so it goes last.
    const all = [...this.whole.values()].slice(0, -1);
    this.whole.delete(
      (all.find((other) => !isFailure(other.record.status)) ?? all[0])?.record.id ?? '',
    );
  }

  private remember(runs: RunSummary[]): void {
    const fresh = runs.filter((run) => !wasMerged(run) && this.summaries.add(run));
    for (const run of fresh) {
      const key = hookKeyOf(run);
      if (run.endedAt >= (this.latest.get(key)?.endedAt ?? '')) this.latest.set(key, run);
    }
    if (fresh.length === 0) return;
    this.additions.fire(fresh);
    this.refresh.request();
  }

  /** No engine is started for the history alone where the workspace is untrusted, or we are off. */
  private async fetchStored(): Promise<void> {
    const { hooks, isTrusted, isEnabled } = this.host.status();
    if (hooks > 0 || (isTrusted && isEnabled)) this.remember(await this.stored.fetch());
  }
}
