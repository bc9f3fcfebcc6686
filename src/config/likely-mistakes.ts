import { suggest } from '../base/suggest';
import type { JsonPath, Problem } from '../model/hooks/diagnostic';
import type { HookJson } from './schema/hook-file';
import { isPromptVariable, isVariable, PLACEHOLDER, VARIABLES } from './variables';

const PLACEHOLDERS = new RegExp(PLACEHOLDER, 'g');
const RUNS_CODE = String.raw`(?:(?:node|ruby|perl)(?: -[\w=-]+){0,4} (?:-e|--eval)|python[\d.]* -c|php -r)`;
const BEFORE_CODE = new RegExp(`(?:^|[/ ])${RUNS_CODE}$`);
/** The code that an interpreter is given in a shell line, or all that `ssh` is. */
const CODE_IN_LINE = new RegExp(
  String.raw`\b${RUNS_CODE} ("(?:[^"\\]|\\.)*"|'[^']*')|(?:^|[;&|] ?)ssh ([^;&|<>\n]*)`,
  'g',
);
const MAX_SEARCHED = 10_000;

/** Warnings about what is valid, and would silently do nothing or the wrong thing. */
export function* likelyMistakes(hook: HookJson): Generator<Problem> {
  const warn = (path: JsonPath, message: string): Problem => ({
    path,
    message,
    warning: 'CONFIG_SUSPECT',
  });
  if (hook.variables === false) return;
  for (const [index, { command }] of (hook.steps ?? [hook]).entries()) {
    const message =
      command && (variableMistake([command].flat().join(' ')) ?? codeMistake(command));
    if (message) yield warn(hook.steps ? ['steps', index, 'command'] : ['command'], message);
  }
}

/** The shell makes an empty string of a name that nothing has set. */
function variableMistake(script: string): string | undefined {
  for (const [, name = ''] of script.matchAll(PLACEHOLDERS)) {
    if (
      isVariable(name) ||
      !/^(?:file|relative|workspace|commit|diff$|diagnostics$|previous)/.test(name)
    )
      continue;
    if ([`${name}=`, `for ${name} `, ` ${name};`].some((setting) => script.includes(setting)))
      continue;
    const advice = isPromptVariable(name) ? 'It works only in prompts.' : suggest(name, VARIABLES);
    return `\${${name.slice(0, 32)}} is left to the shell, and will be empty. ${advice}`;
  }
  return undefined;
}

/** A value reaches such a program as it is, and the program then runs it. */
function codeMistake(command: string | string[]): string | undefined {
  const codes =
    typeof command === 'string'
      ? Array.from(command.slice(0, MAX_SEARCHED).matchAll(CODE_IN_LINE), ([, a, b]) => a ?? b)
      : command.filter(
          (_word, at) =>
            command[0] === 'ssh' ||
            BEFORE_CODE.test(command.slice(Math.max(0, at - 6), at).join(' ')),
        );
  const [, name] =
    [...codes.join(' ').matchAll(PLACEHOLDERS)].find(
      ([, one = '']) => isVariable(one) && !/^(?:workspaceFolder|commitHash)$/.test(one),
    ) ?? [];
  return (
    name &&
    `\${${name}} stands in code that another program runs, so a value with a quote in it can run commands. Pass it in "env", or read the event from stdin.`
  );
}
