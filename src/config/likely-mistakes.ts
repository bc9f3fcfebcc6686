import { suggest } from '../base/suggest';
import { COMMAND_TOOLS } from '../model/events/tool-names';
import type { JsonPath, Problem } from '../model/hooks/diagnostic';
import { traitsOf, type Trigger } from '../model/triggers';
import type { HookJson } from './schema/hook-file';
import { isPromptVariable, isVariable, PLACEHOLDER, VARIABLES } from './variables';

const PLACEHOLDERS = new RegExp(PLACEHOLDER, 'g');

/** Our name for each spelling of an agent's tool, in lower case. */
export type ToolSpellings = ReadonlyMap<string, string>;

/** Warnings about what is valid, and would silently do nothing or the wrong thing. */
export function* likelyMistakes(
  hook: HookJson,
  trigger: Trigger,
  tools: ToolSpellings,
): Generator<Problem> {
  const warn = (path: JsonPath, message: string): Problem => ({
    path,
    message,
    warning: 'CONFIG_SUSPECT',
  });
  if (hook.matcher && traitsOf(trigger).subject === 'tool_name') {
    const names = hook.matcher.split('|');
    for (const name of names.filter((it) => !COMMAND_TOOLS.includes(it))) {
      const meant = tools.get(name.toLowerCase());
      if (!meant || names.includes(meant)) continue;
      const message = `"${name}" misses other agents' tools of its kind, which all arrive as "${meant}". Match that.`;
      yield warn(['matcher'], message);
      break;
    }
  }
  for (const key of ['files', 'reads', 'writes'] as const) {
    const odd = [hook[key] ?? []].flat().map(globMistake).find(Boolean);
    if (odd) yield warn([key], odd);
  }
  if (hook.variables === false) return;
  for (const [index, { command }] of (hook.steps ?? [hook]).entries()) {
    const message = command && variableMistake([command].flat().join(' '));
    if (message) yield warn(hook.steps ? ['steps', index, 'command'] : ['command'], message);
  }
}

function globMistake(glob: string): string | undefined {
  if (glob.includes('${'))
    return 'Globs take no variables. They are relative to the folder already.';
  if (/\w\\[\w*]/.test(glob)) return 'Globs separate folders with /, on Windows too.';
  return !glob.includes('{') && /, ?\*/.test(glob)
    ? 'A comma is part of the name here. Give a list of globs.'
    : undefined;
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
