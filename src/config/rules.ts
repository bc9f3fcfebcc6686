import { messageOf } from '../base/codes';
import { quote, suggest } from '../base/suggest';
import { ACTION_CHOICES, ACTION_KEYS } from '../model/hooks/actions';
import { misplaced, type JsonPath, type Problem } from '../model/hooks/diagnostic';
import type { HookSource } from '../model/hooks/hook';
import { BUILT_IN_RUNNERS } from '../model/hooks/runners';
import { parseTrigger } from '../model/triggers';
import { decisionProblems, testProblems } from './decision-rules';
import type { Base } from './extends/base';
import type { ToolSpellings } from './filters/tool-matcher';
import { judgeProblems } from './judge-rules';
import { likelyMistakes } from './likely-mistakes';
import type { HookFileJson, HookJson, StepJson } from './schema/hook-file';
import type { RunnerJson } from './schema/runner';
import { isShellCode, isCheckedAtLoad, notLiteral, parseShellTemplate } from './shell-template';
import { triggerProblems } from './trigger-rules';
import { firstVariable } from './variables';

/** `shellProblems` says more exactly where a `shell` belongs. */
const OPTIONS = new Set(
  ACTION_CHOICES.flatMap(({ options }) => options).filter((key) => key !== 'shell'),
);
const HOOK_ACTIONS = [...ACTION_KEYS, 'steps', 'guard', 'decision'] as const;
const BYPASS_FLAG =
  /^--(?:(?:allow-)?dangerously-|allow-all|skip-trust)|^-y$|\b(?:yolo|bypassPermissions|danger-full-access)\b/;

/** What a hook file may name without defining it. */
export interface KnownNames {
  globalRunners?: readonly string[];
  tools?: ToolSpellings;
  /** What the entries of its "extends" lead to. */
  bases?: readonly Base[];
}

/** What the schema cannot say: how keys bear on each other. */
export function* ruleProblems(
  file: HookFileJson,
  scope: HookSource['scope'],
  { globalRunners = [] }: KnownNames,
): Generator<Problem> {
  const runners = [...Object.keys(file.runners ?? {}), ...globalRunners, ...BUILT_IN_RUNNERS];
  if (scope === 'workspace') {
    const reason = 'is a personal choice. Move it to ~/.kiro/hooks.json.';
    if (file.builtInSecretPatterns === false) yield misplaced('builtInSecretPatterns', reason);
    if (file.defaultRunner !== undefined) yield misplaced('defaultRunner', reason);
  } else {
    yield* runnerProblems(file.defaultRunner, 'defaultRunner', runners);
  }
  for (const [name, runner] of Object.entries(file.runners ?? {})) {
    yield* under(['runners', name], definitionProblems(runner));
  }
  const ids = new Set<string>();
  for (const [index, hook] of (file.hooks ?? []).entries()) {
    if (ids.has(hook.id)) {
      const message = `The id ${quote(hook.id)} is used twice. Rename one of the hooks.`;
      yield { path: ['hooks', index, 'id'], message };
    }
    ids.add(hook.id);
    yield* under(['hooks', index], hookProblems(hook, runners));
  }
}

/** A check's paths start at the value that it is given. `parent` is the path to that value. */
function* under(parent: JsonPath, problems: Iterable<Problem>): Generator<Problem> {
  for (const problem of problems) yield { ...problem, path: [...parent, ...problem.path] };
}

function* hookProblems(hook: HookJson, runners: string[]): Generator<Problem> {
  const { steps = [] } = hook;
  yield* actionProblems(hook, runners, 'hook');
  for (const [index, step] of steps.entries())
    yield* under(['steps', index], actionProblems(step, runners, 'step'));
  if (steps[0]?.if) yield misplaced('if', 'needs a step before it that can fail.', ['steps', 0]);
  if (hook.variables !== false) {
    if (hook.command) yield* commandProblems(hook);
    for (const [index, step] of steps.entries())
      yield* under(['steps', index], commandProblems(step));
  }
  const trigger = parseTrigger(hook.trigger);
  if (!trigger) return;
  yield* triggerProblems(hook, trigger);
  yield* decisionProblems(hook, trigger);
  yield* judgeProblems(hook, trigger);
  yield* testProblems(hook, trigger);
  yield* likelyMistakes(hook);
}

function* actionProblems(
  action: StepJson & Pick<HookJson, 'steps' | 'guard' | 'decision'>,
  runners: string[],
  kind: 'hook' | 'step',
): Generator<Problem> {
  const choices = kind === 'hook' ? HOOK_ACTIONS : ACTION_KEYS;
  const [first, second] = choices.filter((key) => action[key] !== undefined);
  if (!first) {
    const message = `This ${kind} does nothing. Give it one of: ${choices.join(', ')}.`;
    yield { path: [], message };
    return;
  }
  if (second === 'guard' || (second === 'decision' && first !== 'guard')) {
    yield misplaced(second, `cannot stand beside "${first}". Make it a hook of its own.`);
  } else if (second && first !== 'guard') {
    yield misplaced(second, `cannot stand beside "${first}". Make each one of the "steps".`);
  }
  for (const option of OPTIONS) {
    if (action[option] === undefined) continue;
    const owners = ACTION_CHOICES.filter(({ options }) => options.includes(option));
    if (owners.some(({ key }) => action[key] !== undefined)) continue;
    const names = owners.map(({ key }) => `a "${key}"`).join(', ');
    yield misplaced(option, `belongs beside ${names.replace(/, (?=[^,]*$)/, ' or ')}.`);
  }
  const chosen = ACTION_CHOICES.find(({ key }) => key === first);
  if (action.access === 'read' && chosen?.writes === 'any') {
    const remedy = 'Remove it, or make it "edit", so that the changes can be undone.';
    yield misplaced('access', `cannot keep a ${first} from writing. ${remedy}`);
  }
  yield* shellProblems(action);
  if (action.runner !== undefined) yield* runnerProblems(action.runner, 'runner', runners);
}

function* runnerProblems(
  name: string | undefined,
  key: string,
  runners: string[],
): Generator<Problem> {
  if (name === undefined || runners.includes(name)) return;
  const advice = `Define it under "runners". ${suggest(name, runners)}`.trim();
  yield { path: [key], message: `Unknown runner ${quote(name)}. ${advice}` };
}

function* definitionProblems(runner: RunnerJson): Generator<Problem> {
  if (runner.type === 'command') {
    yield* commandProblems(runner);
    yield* shellProblems(runner);
  } else if (runner.type === 'openai') {
    const message = 'This is not a valid address. Write one such as http://localhost:11434/v1.';
    if (!URL.canParse(runner.baseUrl)) yield { path: ['baseUrl'], message };
  } else if (runner.type !== 'editor') {
    const index = runner.args?.findIndex((argument) => BYPASS_FLAG.test(argument)) ?? -1;
    const message = `This flag switches off the agent's own safety checks, so "access" no longer limits it. Allow single commands instead.`;
    if (index >= 0) yield { path: ['args', index], message, warning: 'RUNNER_UNGUARDED' };
  }
}

type Line = Pick<StepJson, 'command' | 'shell' | 'windows'>;

function* shellProblems({ command, shell, windows }: Line): Generator<Problem> {
  if (windows) yield* under(['windows'], shellProblems(windows));
  if (shell === undefined) return;
  if (typeof command !== 'string') {
    yield misplaced('shell', 'belongs beside a "command" that is a string. An array needs none.');
    return;
  }
  const variable = shell !== 'sh' && shell !== 'bash' && firstVariable(command);
  if (!variable) return;
  yield { path: ['command'], message: notLiteral(variable, `in a line for ${shell}`).message };
}

function* commandProblems({ command }: Line): Generator<Problem> {
  if (typeof command === 'string') {
    try {
      if (isCheckedAtLoad(command) && firstVariable(command)) parseShellTemplate(command);
    } catch (error) {
      yield { path: ['command'], message: messageOf(error) };
    }
    return;
  }
  if (command?.[0] === '') yield { path: ['command', 0], message: 'Name the program to run.' };
  for (const [index, argument] of command?.entries() ?? []) {
    const variable = firstVariable(argument);
    if (variable && isShellCode(command ?? [], index)) {
      const { message } = notLiteral(variable, 'in code given to a shell');
      yield { path: ['command', index], message };
    }
  }
}
