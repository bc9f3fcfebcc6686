import { resolve } from 'node:path';
import type { Command } from '../../model/hooks/actions';
import type { Hook } from '../../model/hooks/hook';
import { codeAmong, isInterpreter } from '../../model/hooks/script-words';
import { isComputed, pathAt } from '../../shell/computed';
import { readCall } from '../../shell/read-call';

const FOLDER_VARIABLE =
  /\$\{workspaceFolder\}|\$\{[A-Z]+_PROJECT_DIR(?::-[^}]*)?\}|\$[A-Z]+_PROJECT_DIR|\$\(git rev-parse --show-toplevel\)/g;
const FILE_NAME = /\/|\.\w+$/;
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
      const scripts = isInterpreter(program) ? scriptsAmong([program, ...args]) : [];
      const paths = scripts.length === 0 && name.includes('/') ? [name] : scripts;
      return paths.flatMap((path) => (isComputed(at + path) ? [] : inFolder(pathAt(at, path))));
    });
  });
}

function scriptsAmong(words: string[]): string[] {
  const scripts = codeAmong(words).scripts.flatMap((index) => words[index] ?? []);
  const isModule = scripts.length === 0 && words[0]?.startsWith('python') && words.includes('-m');
  // A bare word may be a subcommand, or a program on the PATH.
  if (!isModule) return scripts.filter((word) => FILE_NAME.test(word));
  const stem = words[words.indexOf('-m') + 1]?.replaceAll('.', '/') ?? '';
  return [`${stem}.py`, `${stem}/__main__.py`];
}

function lineOf(command: Command): string {
  if (typeof command === 'string') return command;
  return command.map((word) => `'${word.replaceAll("'", `'"'"'`)}'`).join(' ');
}
