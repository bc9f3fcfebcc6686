import { access } from 'node:fs/promises';
import { setBounded } from '../../base/bounded-map';
import { isFailure, type RunSummary } from '../../model/runs/record';
import { isRoutine } from '../../model/runs/row';
import { hookKeyOf } from '../../model/stats/figures';
import { traitsOf } from '../../model/triggers';
import { MAX_SUMMARIES } from './run-list';

/** For each hook. */
const MAX_FILES = 1000;
/** Stands for a run that is not about files of its own. Any later pass ends its failure. */
const WHOLE = '';

interface Results {
  failed: Map<string, RunSummary>;
  /** When each file last passed. Other hosts' runs become known out of order. */
  passed: Map<string, string>;
}

export interface Failure {
  /** The latest of the failures that stand. */
  run: RunSummary;
  files: string[];
}

/** A hook is failing until each file that it failed on has passed, or is gone. */
export class Failures {
  private readonly byHook = new Map<string, Results>();

  get keys(): string[] {
    return [...this.byHook].flatMap(([key, { failed }]) => (failed.size > 0 ? key : []));
  }

  of(key: string): Failure | undefined {
    const failed = [...(this.byHook.get(key)?.failed ?? [])];
    failed.sort(([, a], [, b]) => Date.parse(b.endedAt) - Date.parse(a.endedAt));
    const run = failed[0]?.[1];
    return run && { run, files: failed.map(([file]) => file).filter((file) => file !== WHOLE) };
  }

  add(runs: RunSummary[]): void {
    // The history gives failures from further back than the passes that may have ended them.
    const routine = runs.filter(isRoutine).map(({ endedAt }) => endedAt);
    const [horizon = ''] = routine.length >= MAX_SUMMARIES ? routine.sort() : [];
    for (const run of runs) {
      if (run.status === 'succeeded') this.pass(run);
      else if (isFailure(run.status) && run.endedAt >= horizon) this.fail(run);
    }
  }

  /** Resolves with whether any file was gone. */
  async forgetMissingFiles(): Promise<boolean> {
    let hasChanged = false;
    for (const { failed } of this.byHook.values()) {
      for (const file of [...failed.keys()].filter((name) => name !== WHOLE))
        await access(file).catch(() => (hasChanged = failed.delete(file) || hasChanged));
    }
    return hasChanged;
  }

  private pass(run: RunSummary): void {
    const { failed, passed } = this.resultsOf(run);
    for (const file of [WHOLE, ...filesOf(run)]) {
      if (run.endedAt > (passed.get(file) ?? '')) setBounded(passed, file, run.endedAt, MAX_FILES);
      if (run.endedAt >= (failed.get(file)?.endedAt ?? '')) failed.delete(file);
    }
  }

  private fail(run: RunSummary): void {
    const { failed, passed } = this.resultsOf(run);
    const files = filesOf(run);
    for (const file of files.length > 0 ? files : [WHOLE]) {
      const known = [passed.get(file), failed.get(file)?.endedAt];
      if (known.every((time = '') => run.endedAt >= time)) setBounded(failed, file, run, MAX_FILES);
    }
  }

  private resultsOf(run: RunSummary): Results {
    const results: Results = this.byHook.get(hookKeyOf(run)) ?? {
      failed: new Map(),
      passed: new Map(),
    };
    this.byHook.set(hookKeyOf(run), results);
    return results;
  }
}

/** A commit, a gate's call or a deletion does not come again with the same files. */
function filesOf({ trigger, decision, files }: RunSummary): string[] {
  const isOneOff =
    traitsOf(trigger).source === 'git' || decision !== undefined || trigger === 'FileDelete';
  return isOneOff ? [] : files;
}
