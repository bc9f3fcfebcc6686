import { resolve } from 'node:path';
import type { Command } from '../../model/hooks/actions';
import type { Hook } from '../../model/hooks/hook';
import { isComputed, pathAt } from '../../shell/computed';
import { readCall } from '../../shell/read-call';

const INTERPRETER =
  /^(?:(?:ba|da|z|k|fi)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|uv|ruby|perl|php|pwsh|powershell)$/;
const FOLDER_VARIABLE =
  /\$\{workspaceFolder\}|\$\{[A-Z]+_PROJECT_DIR(?::-[^}]*)?\}|\$[A-Z]+_PROJECT_DIR|\$\(git rev-parse --show-toplevel\)/g;
/** The file after one of these runs before the script. */
const PRELOADS = /^(?:-r|--(?:require|import|loader|preload))$/;
/** Stands for the folder while a line is read, since the real path could need quotes. */
const FOLDER = '/@folder';

/**
 * The scripts that a hook's commands run. The other files that they name, such as those that a linter
 * checks, are the project's, and no part of the hook.
 */
export function scriptsRunBy(
  commands: Command[],
  { source, cwd = '.' }: Hook,
  folder: string,
): string[] {
  const inFolder = (path: string): string => path.replace(FOLDER, () => folder);
  const start = resolve(source.base, inFolder(cwd.replace(FOLDER_VARIABLE, FOLDER)));
  return commands.flatMap((command) => {
    const line = lineOf(command).replace(FOLDER_VARIABLE, FOLDER);
    const reading = readCall({ tool_name: 'Bash', tool_input: { command: line }, cwd: start });
    return reading.commands.flatMap(({ program, name, args, cwd: at }) => {
      const scripts = INTERPRETER.test(program) ? scriptsAmong(program, args) : [];
      const paths = scripts.length === 0 && name.includes('/') ? [name] : scripts;
      return paths.flatMap((path) => (isComputed(at + path) ? [] : inFolder(pathAt(at, path))));
    });
  });
}

function scriptsAmong(program: string, args: string[]): string[] {
  const scripts: string[] = [];
  for (const [index, word] of args.entries()) {
    const flag = args[index - 1] ?? '';
    if (flag === '-m' && program.startsWith('python')) {
      const stem = word.replaceAll('.', '/');
      return [`${stem}.py`, `${stem}/__main__.py`];
    }
    if (!isScriptName(word)) continue;
    scripts.push(word);
    if (!PRELOADS.test(flag)) break;
  }
  return scripts;
}

function isScriptName(word: string): boolean {
  return !word.startsWith('-') && /\/|\.\w+$/.test(word);
}

function lineOf(command: Command): string {
  if (typeof command === 'string') return command;
  return command.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(' ');
}
