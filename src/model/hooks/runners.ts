import type { Cause } from '../../base/codes';
import { AGENT_NAMES, isAgentName } from './agent-runners';
import type { Hook, HookFile, Runner } from './hook';

export const DEFAULT_MAX_STEPS = 25;

/** The runners that need no entry in a hook file. */
export const BUILT_IN_RUNNERS: readonly string[] = ['editor', ...AGENT_NAMES];

const NO_DEFAULT =
  'The prompt has no runner. Give the hook a "runner", or choose your default with "Agent Hooks: Choose Runner", with --runner, or with "defaultRunner" in ~/.kiro/hooks.json.';

/** For each step that is a prompt: its runner, or why it has none. */
export type RunnerChoices = (Runner | Cause | undefined)[];

export interface RunnerSources {
  files: HookFile[];
  defaultRunner?: string;
}

export function runnersOf(hook: Hook, sources: RunnerSources): RunnerChoices {
  const { steps, source, keptRunners: runners } = hook;
  const files = sources.files.map((file) =>
    runners && file.source.path === source.path ? { ...file, runners } : file,
  );
  return steps.map((step) =>
    step.type === 'prompt'
      ? findRunner(step.runner, source.path, { ...sources, files })
      : undefined,
  );
}

/** A judge's answer is its runner's, so the scripts of that count as the judge's own code. */
export function withRunnersAsSteps(hook: Hook, sources: RunnerSources): Hook {
  const commands = (hook.judge ? runnersOf(hook, sources) : []).flatMap((runner) =>
    runner && 'command' in runner ? runner : [],
  );
  return commands.length > 0 ? { ...hook, steps: [...hook.steps, ...commands] } : hook;
}

/**
 * Only the hook's own file and the global one count, so a global hook never gets a workspace's
 * runner. A workspace cannot redefine what the user chose as their default either.
 */
export function findRunner(
  named: string | undefined,
  hookFile: string | undefined,
  { files, defaultRunner }: RunnerSources,
): Runner | Cause {
  const name = named ?? defaultRunner;
  if (name === undefined) return { code: 'NO_RUNNER', reason: NO_DEFAULT };
  const own = files.find(({ source }) => source.path === hookFile)?.runners.get(name);
  const global = files.find(({ source }) => source.scope === 'global')?.runners.get(name);
  const personal = global ?? builtInRunner(name);
  const reason = `There is no runner named "${name}". Define it under "runners", or choose another.`;
  return (
    (named === undefined ? (personal ?? own) : (own ?? personal)) ?? { code: 'NO_RUNNER', reason }
  );
}

export function runnerNames(files: HookFile[]): string[] {
  return [...new Set([...files.flatMap((file) => [...file.runners.keys()]), ...BUILT_IN_RUNNERS])];
}

function builtInRunner(name: string): Runner | undefined {
  if (name === 'editor') return { type: name, tools: true, maxSteps: DEFAULT_MAX_STEPS };
  return isAgentName(name) ? { type: name, args: [] } : undefined;
}
