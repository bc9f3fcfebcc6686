import { messageOf } from '../base/codes';
import { quote, suggest } from '../base/suggest';
import { ACTION_CHOICES, type Command } from '../model/hooks/actions';
import { misplaced, type JsonPath, type Problem } from '../model/hooks/diagnostic';
import type { HookSource } from '../model/hooks/hook';
import { BUILT_IN_RUNNERS } from '../model/hooks/runners';
import { parseTrigger } from '../model/triggers';
import { decisionProblems, testProblems } from './decision-rules';
import { likelyMistakes, type ToolSpellings } from './likely-mistakes';
import type { HookFileJson, HookJson, StepJson } from './schema/hook-file';
import type { RunnerJson } from './schema/runner';
import { isShellCode, isCheckedAtLoad, notLiteral, parseShellTemplate } from './shell-template';
import { triggerProblems } from './trigger-rules';
import { firstVariable } from './variables';

const ACTIONS = ACTION_CHOICES.map(({ key }) => key);
/** `shellProblems` says more exactly where a `shell` belongs. */
const OPTIONS = new Set(
  ACTION_CHOICES.flatMap(({ options }) => options).filter((key) => key !== 'shell'),
);
const HOOK_ACTIONS = [...ACTIONS, 'steps', 'guard', 'decision'] as const;
const BYPASS_FLAG =
  /^--(?:(?:allow-)?dangerously-|allow-all|skip-trust)|^-y$|\b(?:yolo|bypassPermissions|danger-full-access)\b/;

/** What a hook file may name without defining it. */
export interface KnownNames {
  globalRunners?: readonly string[];
  tools?: ToolSpellings;
}

/** What the schema cannot say: how keys bear on each other. */
export function* ruleProblems(
  file: HookFileJson,
  scope: HookSource['scope'],
  { globalRunners = [], tools = new Map() }: KnownNames,
): Generator<Problem> {
  const runners = [...Object.keys(file.runners ?? {}), ...globalRunners, ...BUILT_IN_RUNNERS];
  if (scope === 'workspace') {
    const reason = 'is a personal choice. Move it to ~/.kiro/hooks.json.';
    if (file.builtInSecretPatterns === false) yield misplaced([], 'builtInSecretPatterns', reason);
    if (file.defaultRunner !== undefined) yield misplaced([], 'defaultRunner', reason);
  } else {
    yield* runnerProblems(file.defaultRunner, ['defaultRunner'], runners);
  }
  for (const [name, runner] of Object.entries(file.runners ?? {})) {
    yield* definitionProblems(runner, ['runners', name]);
  }
  const ids = new Set<string>();
  for (const [index, hook] of (file.hooks ?? []).entries()) {
    const path = ['hooks', index];
    if (ids.has(hook.id)) {
      const message = `The id ${quote(hook.id)} is used twice. Rename one of the hooks.`;
      yield { path: [...path, 'id'], message };
    }
    ids.add(hook.id);
    yield* actionProblems(hook, path, runners);
    if (hook.steps) yield* stepProblems(hook.steps, [...path, 'steps'], runners);
    if (hook.variables !== false) {
      if (hook.command) yield* commandProblems(hook.command, [...path, 'command']);
      for (const [at, { command }] of hook.steps?.entries() ?? []) {
        yield* commandProblems(command, [...path, 'steps', at, 'command']);
      }
    }
    const trigger = parseTrigger(hook.trigger);
    if (!trigger) continue;
    yield* triggerProblems(hook, trigger, path);
    yield* decisionProblems(hook, trigger, path);
    yield* testProblems(hook, trigger, path);
    yield* likelyMistakes(hook, trigger, path, tools);
  }
}

function* stepProblems(steps: StepJson[], path: JsonPath, runners: string[]): Generator<Problem> {
  for (const [index, step] of steps.entries()) {
    yield* actionProblems(step, [...path, index], runners, 'step');
  }
  if (steps[0]?.if) yield misplaced([...path, 0], 'if', 'needs a step before it that can fail.');
}

function* actionProblems(
  action: StepJson & Pick<HookJson, 'steps' | 'guard' | 'decision'>,
  path: JsonPath,
  runners: string[],
  kind: 'hook' | 'step' = 'hook',
): Generator<Problem> {
  const choices = kind === 'hook' ? HOOK_ACTIONS : ACTIONS;
  const [first, second] = choices.filter((key) => action[key] !== undefined);
  if (!first) {
    yield { path, message: `This ${kind} does nothing. Give it one of: ${choices.join(', ')}.` };
    return;
  }
  if (second === 'guard' || (second === 'decision' && first !== 'guard')) {
    yield misplaced(path, second, `cannot stand beside "${first}". Make it a hook of its own.`);
  } else if (second && first !== 'guard') {
    yield misplaced(path, second, `cannot stand beside "${first}". Make each one of the "steps".`);
  }
  for (const option of OPTIONS) {
    if (action[option] === undefined) continue;
    const owners = ACTION_CHOICES.filter(({ options }) => options.includes(option));
    if (owners.some(({ key }) => action[key] !== undefined)) continue;
    const names = owners.map(({ key }) => `a "${key}"`).join(', ');
    yield misplaced(path, option, `belongs beside ${names.replace(/, (?=[^,]*$)/, ' or ')}.`);
  }
  const chosen = ACTION_CHOICES.find(({ key }) => key === first);
  if (action.access === 'read' && chosen?.writes === 'any') {
    const remedy = 'Remove it, or make it "edit", so that the changes can be undone.';
    yield misplaced(path, 'access', `cannot keep a ${first} from writing. ${remedy}`);
  }
  yield* shellProblems(action, path);
  if (action.runner !== undefined)
    yield* runnerProblems(action.runner, [...path, 'runner'], runners);
}

function* runnerProblems(
  name: string | undefined,
  path: JsonPath,
  runners: string[],
): Generator<Problem> {
  if (name === undefined || runners.includes(name)) return;
  const advice = `Define it under "runners". ${suggest(name, runners)}`.trim();
  yield { path, message: `Unknown runner ${quote(name)}. ${advice}` };
}

function* definitionProblems(runner: RunnerJson, path: JsonPath): Generator<Problem> {
  if (runner.type === 'command') {
    yield* commandProblems(runner.command, [...path, 'command']);
    yield* shellProblems(runner, path);
  } else if (runner.type === 'openai') {
    const message = 'This is not a valid address. Write one such as http://localhost:11434/v1.';
    if (!URL.canParse(runner.baseUrl)) yield { path: [...path, 'baseUrl'], message };
  } else if (runner.type !== 'editor') {
    const index = runner.args?.findIndex((argument) => BYPASS_FLAG.test(argument)) ?? -1;
    const message = `This flag switches off the agent's own safety checks, so "access" no longer limits it. Allow single commands instead.`;
    if (index >= 0) yield { path: [...path, 'args', index], message, warning: 'RUNNER_UNGUARDED' };
  }
}

type Line = Pick<StepJson, 'command' | 'shell' | 'windows'>;

function* shellProblems({ command, shell, windows }: Line, path: JsonPath): Generator<Problem> {
  if (windows) yield* shellProblems(windows, [...path, 'windows']);
  if (shell === undefined) return;
  if (typeof command !== 'string') {
    yield misplaced(
      path,
      'shell',
      'belongs beside a "command" that is a string. An array needs none.',
    );
    return;
  }
  const variable = shell !== 'sh' && shell !== 'bash' && firstVariable(command);
  if (variable)
    yield {
      path: [...path, 'command'],
      message: notLiteral(variable, `in a line for ${shell}`).message,
    };
}

function* commandProblems(command: Command | undefined, path: JsonPath): Generator<Problem> {
  if (typeof command === 'string') {
    try {
      if (isCheckedAtLoad(command) && firstVariable(command)) parseShellTemplate(command);
    } catch (error) {
      yield { path, message: messageOf(error) };
    }
    return;
  }
  if (command?.[0] === '') yield { path: [...path, 0], message: 'Name the program to run.' };
  for (const [index, argument] of command?.entries() ?? []) {
    const variable = firstVariable(argument);
    if (variable && isShellCode(command ?? [], index)) {
      const { message } = notLiteral(variable, 'in code given to a shell');
      yield { path: [...path, index], message };
    }
  }
}
