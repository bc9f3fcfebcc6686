import { setBounded } from '../../base/bounded-map';
import { isInside } from '../../base/paths';
import { isFailure, type RunSummary } from '../../model/runs/record';
import { isRoutine } from '../../model/runs/row';
import { hookKeyOf } from '../../model/stats/figures';
import { traitsOf } from '../../model/triggers';
import { versionAt } from '../reported/reports';
import { MAX_SUMMARIES } from './run-list';

/** For each hook. */
const MAX_FILES = 1000;
const MAX_RENAMES = 1000;

/** A run that is not about files of its own goes by its workspace folder, where any later pass ends its failure. */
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

/** Of a failing file. The history knows it only by the name that it had. */
interface Rename {
  from: string;
  to: string;
  at: string;
}

/** A hook is failing until each file that it failed on has passed, or is gone. */
export class Failures {
  private readonly byHook = new Map<string, Results>();
  /** Of each failing file when it was last seen, by which it is known under another name. */
  private versions = new Map<string, string | undefined>();
  private missing = new Set<string>();

  constructor(
    private readonly checksWholeProject: (key: string) => boolean,
    /** Oldest first. The next window needs them. */
    public renames: Rename[] = [],
  ) {}

  get keys(): string[] {
    return [...this.byHook.keys()].filter((key) => this.standing(key).length > 0);
  }

  /** All that any hook has failed on, whether or not they are still there. */
  get files(): string[] {
    return [...new Set([...this.byHook.values()].flatMap(({ failed }) => filesAmong([...failed])))];
  }

  of(key: string): Failure | undefined {
    const failed = this.standing(key);
    failed.sort(([, a], [, b]) => Date.parse(b.endedAt) - Date.parse(a.endedAt));
    const run = failed[0]?.[1];
    return run && { run, files: filesAmong(failed) };
  }

  add(runs: RunSummary[]): void {
    // The history gives failures from further back than the passes that may have ended them.
    const routine = runs.filter(isRoutine).map(({ endedAt }) => endedAt);
    const [horizon = ''] = routine.length >= MAX_SUMMARIES ? routine.sort() : [];
    for (const run of runs) {
      if (run.status === 'succeeded') this.pass(run);
      else if (isFailure(run.status) && run.endedAt >= horizon) this.fail(run, this.filesOf(run));
    }
  }

  /** Resolves with whether any failing file has gone, or has come back. */
  async lookAtFiles(): Promise<boolean> {
    const versions = new Map<string, string | undefined>();
    const missing = new Set<string>();
    for (const file of this.files) {
      const version = await versionAt(file);
      if (version === undefined) missing.add(file);
      versions.set(file, version ?? this.versions.get(file));
    }
    const before = this.missing;
    [this.versions, this.missing] = [versions, missing];
    return before.size !== missing.size || [...missing].some((file) => !before.has(file));
  }

  /** Of files or folders, from the old path to the new. */
  rename(moves: Map<string, string>): void {
    const at = new Date().toISOString();
    for (const from of this.files) {
      const [old, next] = [...moves].find(([path]) => isInside(path, from)) ?? [];
      if (old === undefined) continue;
      const to = `${next}${from.slice(old.length)}`;
      this.renames = [...this.renames, { from, to, at }].slice(-MAX_RENAMES);
      for (const { failed } of this.byHook.values()) {
        const run = failed.get(from);
        if (run && failed.delete(from)) failed.set(to, run);
      }
    }
  }

  /** Follows what the disk says, where a rename is a deletion and a creation. */
  async followDisk(deleted: Set<string>, created: string[]): Promise<void> {
    for (const [file, version] of this.versions) {
      const old = [...deleted].find((path) => isInside(path, file));
      if (old === undefined || version === undefined) continue;
      for (const to of created.map((path) => path + file.slice(old.length)))
        if (to !== file && (await versionAt(to)) === version) this.rename(new Map([[file, to]]));
    }
  }

  private standing(key: string): [string, RunSummary][] {
    return [...(this.byHook.get(key)?.failed ?? [])].filter(([file]) => !this.missing.has(file));
  }

  private pass(run: RunSummary): void {
    const { failed, passed } = this.resultsOf(run);
    for (const file of [run.workspaceFolder, ...this.filesOf(run)]) {
      if (run.endedAt > (passed.get(file) ?? '')) setBounded(passed, file, run.endedAt, MAX_FILES);
      if (run.endedAt >= (failed.get(file)?.endedAt ?? '')) failed.delete(file);
    }
    // These are from before the hook was changed to check everything.
    for (const [file, other] of this.checksWholeProject(hookKeyOf(run)) ? failed : []) {
      if (other.workspaceFolder === run.workspaceFolder && other.endedAt <= run.endedAt)
        failed.delete(file);
    }
  }

  private fail(run: RunSummary, files: string[]): void {
    const { failed, passed } = this.resultsOf(run);
    for (const file of files.length > 0 ? files : [run.workspaceFolder]) {
      const known = [passed.get(file), failed.get(file)?.endedAt];
      if (known.every((time = '') => run.endedAt >= time)) setBounded(failed, file, run, MAX_FILES);
    }
  }

  /** By their present names. A commit, a gate's call or a deletion does not come again with the same files. */
  private filesOf(run: RunSummary): string[] {
    const { trigger, decision, files, endedAt } = run;
    const isOneOff =
      traitsOf(trigger).source === 'git' || decision !== undefined || trigger === 'FileDelete';
    if (isOneOff || this.checksWholeProject(hookKeyOf(run))) return [];
    const since = this.renames.filter(({ at }) => at >= endedAt);
    return files.map((file) => since.reduce((name, it) => (name === it.from ? it.to : name), file));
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

function filesAmong(failed: [string, RunSummary][]): string[] {
  return failed.flatMap(([file, run]) => (file === run.workspaceFolder ? [] : file));
}
