import type { Cause } from '../../base/codes';
import type { Hook } from '../../model/hooks/hook';
import type { RunnerChoices } from '../../model/hooks/runners';
import type { LiveRun } from '../../model/runs/live-run';
import type { RunRecord } from '../../model/runs/record';

const HOUR_MS = 3_600_000;
const DEFAULT_RUNS_PER_HOUR = 60;

interface Use {
  at: number;
  /** It ended well without reaching its prompt, as when there was no failing test to repair. */
  wasFree: boolean;
}

/** Applies `maxRunsPerHour`. It starts from the history, so a restart does not reset the count. */
export class RateLimit {
  /** By hook key, then by run id, oldest first. */
  private readonly uses = new Map<string, Map<string, Use>>();
  private readonly seeded = new Set<string>();

  constructor(private readonly stored: (folder: string, since: number) => RunRecord[]) {}

  /** Counts the run, or says why it may not start. */
  take(run: LiveRun, hook: Hook, runners: RunnerChoices): Cause | undefined {
    if (this.uses.get(hook.key)?.has(run.id)) return undefined;
    const refusal = this.refusal(hook, runners, run.event.context.workspaceFolder);
    if (!refusal) this.uses.get(hook.key)?.set(run.id, { at: Date.now(), wasFree: false });
    return refusal;
  }

  refusal(hook: Hook, runners: RunnerChoices, folder: string): Cause | undefined {
    const mayCost = runners.some(
      (runner) => runner && 'type' in runner && runner.type !== 'command',
    );
    const limit = hook.maxRunsPerHour ?? (mayCost ? DEFAULT_RUNS_PER_HOUR : undefined);
    if (limit === undefined) return undefined;
    const countsAll = hook.maxRunsPerHour !== undefined && !hook.judge;
    const counted = this.recent(hook, folder).filter((use) => countsAll || !use.wasFree);
    const oldest = counted.sort((a, b) => a.at - b.at).at(-limit);
    if (!oldest) return undefined;
    const next = new Date(oldest.at + HOUR_MS).toISOString();
    const reason = `The hook has used its ${limit} run(s) an hour, and can run again at ${next}. Raise "maxRunsPerHour" to allow more.`;
    return { code: 'RATE_LIMITED', reason };
  }

  ended({ hook }: LiveRun, record: RunRecord): void {
    const uses = this.uses.get(hook.key);
    if (!uses?.has(record.id)) return;
    if (wasUse(record)) uses.set(record.id, useOf(record));
    else uses.delete(record.id);
  }

  private recent({ key, id, source }: Hook, folder: string): Use[] {
    const since = Date.now() - HOUR_MS;
    const uses = this.uses.get(key) ?? new Map<string, Use>();
    this.uses.set(key, uses);
    if (!this.seeded.has(key + folder)) {
      this.seeded.add(key + folder);
      for (const record of this.stored(folder, since)) {
        const isOwn = record.hook === id && record.hookFile === source.path;
        if (isOwn && wasUse(record)) uses.set(record.id, useOf(record));
      }
    }
    for (const [run, { at }] of uses) if (at <= since) uses.delete(run);
    return [...uses.values()];
  }
}

function wasUse({ attempts, status }: RunRecord): boolean {
  return attempts > 0 && status !== 'skipped';
}

function useOf({ startedAt, status, prompt }: RunRecord): Use {
  return { at: Date.parse(startedAt), wasFree: status === 'succeeded' && prompt === undefined };
}
