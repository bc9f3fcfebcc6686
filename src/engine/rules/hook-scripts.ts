import { resolve } from 'node:path';
import type { Command } from '../../model/hooks/actions';
import type { Hook } from '../../model/hooks/hook';
import { isComputed, pathAt } from '../../shell/computed';
import { readCall } from '../../shell/read-call';

const INTERPRETER =
  /^(?:(?:ba|da|z|k|fi)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|uv|ruby|perl|php|pwsh|powershell)$/;
const FOLDER_VARIABLE = /\$\{workspaceFolder\}|\$\{?CLAUDE_PROJECT_DIR\}?/g;
/** Stands for the folder while a line is read, since the real path could need quotes. */
const FOLDER = '/@folder';

/**
 * The scripts that a hook's commands run. The other files that they name, such as those that a linter
 * checks, are the project's, and no part of the hook.
 */
export function scriptsRunBy({ steps, source, cwd = '.' }: Hook, folder: string): string[] {
  const inFolder = (path: string): string => path.replace(FOLDER, () => folder);
  const start = resolve(source.base, inFolder(cwd.replace(FOLDER_VARIABLE, FOLDER)));
  return steps.flatMap((step) => {
    if (step.type !== 'command') return [];
    const line = lineOf(step.command).replace(FOLDER_VARIABLE, FOLDER);
    const reading = readCall({ tool_name: 'Bash', tool_input: { command: line }, cwd: start });
    return reading.commands.flatMap(({ program, name, args, cwd: at }) => {
      const script = INTERPRETER.test(program) ? args.find(isScriptName) : undefined;
      const path = script ?? (name.includes('/') ? name : undefined);
      if (path === undefined || isComputed(at + path)) return [];
      return inFolder(pathAt(at, path));
    });
  });
}

function isScriptName(word: string): boolean {
  return !word.startsWith('-') && /\/|\.\w+$/.test(word);
}

function lineOf(command: Command): string {
  if (typeof command === 'string') return command;
  return command.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(' ');
}
