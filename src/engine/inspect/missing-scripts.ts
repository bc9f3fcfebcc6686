import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { idleHooks } from '../../connect/install/unconnected';
import { shellWord } from '../../connect/install/shell-word';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { IdleHook } from '../../model/contracts/engine-questions';
import type { Command } from '../../model/hooks/actions';
import type { Hook } from '../../model/hooks/hook';
import { filesLoadedBy } from '../../model/hooks/scope';
import { isInterpreter } from '../../model/hooks/script-words';
import { isComputed } from '../../shell/computed';
import { readCall } from '../../shell/read-call';

const PROJECT_VARIABLE = /\$\{workspaceFolder\}|\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR\b\}?/g;

/** By hook key, the hooks that nothing would call, and the gates whose script is missing. */
export async function hooksOutOfOrder(config: EngineConfig): Promise<Map<string, IdleHook>> {
  const idle = await idleHooks(config);
  for (const hook of config.files.flatMap((file) => file.hooks)) {
    if (hook.background || config.switchedOff.has(hook.key)) continue;
    const [path] = missingScripts(hook);
    if (path !== undefined)
      idle.set(hook.key, { state: 'no script', reason: describeMissing(path) });
  }
  return idle;
}

export function describeMissing(path: string): string {
  return `${path} does not exist. Correct its name.`;
}

/** Of commands, only the hook's first counts, since it may test for a later one's script or make it. */
export function missingScripts(hook: Hook): string[] {
  const [first] = hook.steps;
  const script = first?.type === 'command' ? scriptOf(first.command, hook) : [];
  return [...filesLoadedBy(hook), ...script].filter((path) => !existsSync(path));
}

function scriptOf(command: Command, { cwd = '.', source: { base, scope } }: Hook): string[] {
  const line = typeof command === 'string' ? command : command.map(shellWord).join(' ');
  // The shell would take a backslash for an escape, but the line may be one for cmd.exe.
  if (cwd.includes('${') || line.includes('\\')) return [];
  const folder = resolve(base, cwd);
  // A global hook's variables name whichever project calls it.
  const isKnown = scope === 'workspace' && folder === base;
  const tool_input = { command: isKnown ? line.replace(PROJECT_VARIABLE, '.') : line };
  const { commands } = readCall({ tool_name: 'Bash', tool_input, cwd: folder });
  const first = commands.find(({ program }) => program !== 'cd');
  if (!first || first.isElsewhere) return [];
  const [argument = ''] = first.args;
  const isScript = isInterpreter(first.program) && /^[^-].*\.\w+$/.test(argument);
  const name = isScript ? argument : first.name;
  const isPath = isScript || name.includes('/');
  if (!isPath || [name, first.cwd].some(isComputed) || /[$*?]/.test(name)) return [];
  const path = resolve(first.cwd, name);
  // Windows adds the ending of a program by itself.
  return ['.exe', '.cmd', '.bat'].some((ending) => existsSync(path + ending)) ? [] : [path];
}
