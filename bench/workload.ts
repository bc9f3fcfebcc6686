import {
  budgetMeasures,
  noMatchWarnings,
  type BudgetId,
  type StartPair,
  type Workload,
} from '../src/cli/bench/budgets';
import { disarm, NEVER_MS as debounceMs } from '../src/cli/bench/disarm';
import { namedSource, readOwnHooks } from '../src/cli/bench/own-hooks';
import type { BenchOptions } from './options';
import type { Measure } from './report';

/** Every hook has to be tested against it, and few match. */
export const OTHER_FILE = 'notes.txt';

/** For the p95, in milliseconds. */
type Targets = Partial<Record<BudgetId, number>>;
const TARGETS: Targets = {
  'first-start': 200,
  'later-start': 200,
  listeners: 100,
  'enqueued-few': 20,
  enqueued: 20,
};

/**
 * All but three match every save. Each has globs of its own. One in ten has a matcher, and every fifth
 * of those has a class of characters.
 */
export function standardHooks(count: number): object {
  const saves = Array.from({ length: count - 3 }, (_unset, n) => ({
    id: `save-${n}`,
    trigger: 'FileSave',
    files: ['src/**/*.{ts,tsx}', `!generated-${n}/**`],
    ...(n % 10 === 0 && { matcher: `(src|lib${n})/${n % 50 === 0 ? '[a-z]+/' : ''}.*` }),
    ...(n % 2 === 0 ? { command: `echo ${n} \${file}` } : { prompt: `Rule ${n}: \${fileContent}` }),
    debounceMs,
    retry: { count: 2 },
  }));
  const others = [
    { id: 'commit', trigger: 'GitCommit', allowGit: true, repositoryRoot: '.', command: 'exit 0' },
    { id: 'open', trigger: 'WorkspaceOpen', debounceMs, command: 'exit 0' },
    { id: 'notes', trigger: 'FileSave', files: OTHER_FILE, debounceMs, command: 'exit 0' },
  ];
  return { secretPatterns: ['tok_[a-z0-9]{12}'], hooks: [...saves, ...others] };
}

export async function budgetWorkload({
  hooks: path,
  file,
  workers,
}: BenchOptions): Promise<Workload> {
  const hooks =
    path === undefined
      ? JSON.stringify(standardHooks(1000), null, 2)
      : disarm(await readOwnHooks([namedSource(path)]));
  return { hooks, file, otherFile: OTHER_FILE, workers };
}

/** The budgets with the project's own targets, or with those in `changed`. */
export function targetedMeasures(
  pairs: StartPair[],
  { hooks, file }: BenchOptions,
  changed: Targets = {},
): Measure[] {
  for (const warning of noMatchWarnings(pairs, file)) {
    if (hooks === undefined) throw new Error('The save enqueued no run.');
    console.error(warning);
  }
  return budgetMeasures(pairs).map((measure) => {
    const atMost = changed[measure.id] ?? TARGETS[measure.id];
    return { ...measure, target: atMost === undefined ? undefined : { atMost, of: 'p95' } };
  });
}
