import type { Cause } from '../../base/codes';
import type { Update } from '../../model/contracts/host-engine';
import { recordOf, type LiveRun, type Outcome } from '../../model/runs/live-run';
import type { RunRecord } from '../../model/runs/record';
import type { WatchedEngine } from './watched-engine';

/** An attempt that an earlier engine began. */
interface Inherited {
  outcome: Promise<Outcome>;
  /** While that engine lives. */
  engine?: WatchedEngine;
}

/** The host's copy of every run that has not ended, from which a new engine carries on. */
export class RunMirror {
  private readonly runs = new Map<string, LiveRun>();
  private readonly inherited = new Map<string, Inherited>();

  get size(): number {
    return this.runs.size;
  }

  get(id: string): LiveRun | undefined {
    return this.runs.get(id);
  }

  all(): LiveRun[] {
    return [...this.runs.values()];
  }

  apply(update: Update): void {
    if (update.type === 'accepted') {
      for (const run of update.runs) this.runs.set(run.id, run);
    } else if (update.type === 'progress') {
      const run = this.runs.get(update.id);
      if (run) run.progress = update.progress;
      this.inherited.delete(update.id);
    } else if (update.type === 'joined') {
      const files = this.runs.get(update.id)?.event.files ?? [];
      for (const file of update.files) files.push(file);
    } else if (update.type === 'ended') {
      this.runs.delete(update.record.id);
      this.inherited.delete(update.record.id);
    }
  }

  /** Settles the attempts of an engine that has died, and returns their runs. */
  interrupt(how: string): LiveRun[] {
    const victims = this.attemptsInCurrentEngine();
    for (const { id } of victims) {
      this.inherited.set(id, { outcome: Promise.resolve(interrupted(how)) });
    }
    return victims;
  }

  /** Follows the attempts of an engine that has handed over. Resolves when it has none left. */
  async drain(engine: WatchedEngine): Promise<void> {
    const attempts = this.attemptsInCurrentEngine().filter((run) => !run.isGate);
    const outcomes = attempts.map(({ id }) => {
      const outcome = engine.link
        .call('awaitAttempt', id)
        .catch(() => interrupted('it was being replaced'));
      this.inherited.set(id, { outcome, engine });
      return outcome;
    });
    await Promise.all(outcomes);
  }

  awaitAttempt(id: string): Promise<Outcome> {
    return this.inherited.get(id)?.outcome ?? Promise.resolve(interrupted('it was being replaced'));
  }

  stopAttempt(id: string, cause: Cause): void {
    this.inherited.get(id)?.engine?.link.tell('cancel', cause, id);
  }

  private attemptsInCurrentEngine(): LiveRun[] {
    return this.all().filter(
      (run) => run.progress.state === 'running' && !this.inherited.has(run.id),
    );
  }
}

function interrupted(how: string): Outcome {
  const reason = `The engine died during the attempt (${how}). A "retry" policy would run it again.`;
  return { status: 'interrupted', code: 'ENGINE_DIED', reason, output: '' };
}

/** With no engine there is no redaction, so this record has only the event data that an engine has redacted. */
export function bareRecordOf(run: LiveRun, cause: Cause): RunRecord {
  const bare = {
    ...run,
    event: { ...run.event, files: [] },
    progress: {
      ...run.progress,
      failures: undefined,
      changedFiles: undefined,
      doubtfulFiles: undefined,
      clashedFiles: undefined,
      cannotUndo: undefined,
    },
  };
  const outcome = { status: 'interrupted', output: '', ...cause } as const;
  const record = recordOf(bare, outcome, (own) => own);
  return run.isOutline ? record : { ...record, subject: undefined };
}
