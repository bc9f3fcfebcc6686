import { suggest } from '../base/suggest';
import type { JsonPath, Problem } from '../model/hooks/diagnostic';
import type { HookJson } from './schema/hook-file';
import { isPromptVariable, isVariable, PLACEHOLDER, VARIABLES } from './variables';

const PLACEHOLDERS = new RegExp(PLACEHOLDER, 'g');

/** Warnings about what is valid, and would silently do nothing or the wrong thing. */
export function* likelyMistakes(hook: HookJson): Generator<Problem> {
  const warn = (path: JsonPath, message: string): Problem => ({
    path,
    message,
    warning: 'CONFIG_SUSPECT',
  });
  if (hook.variables === false) return;
  for (const [index, { command }] of (hook.steps ?? [hook]).entries()) {
    const message = command && variableMistake([command].flat().join(' '));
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
