// A base's commands run in the project, so each script that lies beside the base is named by its whole path.
import { isAbsolute, posix, resolve } from 'node:path';
import { at, isObject, listAt } from '../../base/json';
import { posixPath } from '../../base/paths';
import type { Command, ShellName } from '../../model/hooks/actions';
import { codeAmong, isInterpreter } from '../../model/hooks/script-words';
import { commandsIn, unquoted, WORD_OR_BREAK } from '../hook-code';
import type { Inherited } from '../schema/hook-file';

const MAX_WORDS = 500;
/** What is worked out at run time, and the project's own tools. */
const NOT_BESIDE = /[$`*~]|(?:^|\/)(?:node_modules|\.?venv)\//;
/** A word without a redirection that sticks to it, as in `./check.sh>log`. */
const BEFORE_REDIRECTION = /^[^<>]*/;
const SUBSTITUTION = /(?<=\$\()[^()]+(?=\))/g;

/** The words that may name a script, in the commands of a file that may be invalid. */
export function scriptWordsIn(file: object): string[] {
  const runners = Object.values(Object(at(file, 'runners')) as object) as unknown[];
  const words = [...listAt(file, 'hooks'), ...runners].flatMap(scriptWordsOf);
  return [...new Set(words)].slice(0, MAX_WORDS);
}

/** The same for one hook or runner. */
export function scriptWordsOf(owner: unknown): string[] {
  const actions = [owner, ...listAt(owner, 'steps')].flatMap((it) => [it, at(it, 'windows')]);
  return actions
    .flatMap((action) => (isObject(action) && isCommand(action.command) ? [action.command] : []))
    .flatMap((command) => [command, ...(String(command).match(SUBSTITUTION) ?? [])])
    .flatMap(commandsIn)
    .flatMap((words) => codeAmong(words).scripts.map((index) => nameIn(words[index] ?? '')))
    .filter((word) => !isAbsolute(word) && !NOT_BESIDE.test(word));
}

/** Every mention moves, or `[ -x guard.sh ] && ./guard.sh` would pass without the guard. */
export function withBaseScripts(
  { command, shell }: { command: Command; shell?: ShellName },
  { besideBase: scripts }: Inherited,
  project: string,
): Command {
  if (!scripts) return command;
  const pathOf = (word: string): string | undefined => {
    const name = nameIn(word);
    const path = Object.hasOwn(scripts, name) ? scripts[name] : undefined;
    // A bare word may be a program on the PATH, or any other argument.
    return path && /[./\\]/.test(word) ? posixPath(resolve(project, path)) : undefined;
  };
  const inLine = (line: string, isPowerShell = false, spell = quoted): string => {
    let [interpreter, before] = ['', ''];
    return line.replace(WORD_OR_BREAK, (token) => {
      const previous = before;
      const given = codeAmong([interpreter, previous, token]);
      before = token;
      if (isInterpreter(token)) interpreter = token;
      if (given.line !== undefined && /^'[^']*'$/.test(token))
        return singleQuoted(inLine(token.slice(1, -1), given.isPowerShell));
      if (given.line !== undefined && /^"[^"]*"$/.test(token))
        return `"${inLine(token.slice(1, -1), given.isPowerShell, withinDoubleQuotes)}"`;
      if (token.includes('$('))
        return token.replace(SUBSTITUTION, (inner) => inLine(inner, isPowerShell));
      return token.replace(BEFORE_REDIRECTION, (word) => {
        const path = pathOf(unquoted(word));
        if (path === undefined) return word;
        // To PowerShell, a quoted path at the start of a command is only a string.
        const isCall = isPowerShell && /^[;|({\n]?$/.test(previous);
        return (isCall ? '& ' : '') + spell(path);
      });
    });
  };
  if (typeof command === 'string')
    return inLine(command, shell === 'pwsh' || shell === 'powershell');
  const { line, isPowerShell } = codeAmong(command);
  return command.map((word, at) =>
    at === line ? inLine(word, isPowerShell) : (pathOf(word) ?? word),
  );
}

function nameIn(word: string): string {
  return posix.normalize((BEFORE_REDIRECTION.exec(word)?.[0] ?? '').replaceAll('\\', '/'));
}

function isCommand(value: unknown): value is Command {
  return [value].flat().every((word) => typeof word === 'string');
}

/** Double quotes mean the same to every shell, as long as nothing in them is expanded. */
function quoted(path: string): string {
  if (/^[\w./:@+-]+$/.test(path)) return path;
  return /[$`"\\]/.test(path) ? singleQuoted(path) : `"${path}"`;
}

function withinDoubleQuotes(path: string): string {
  return singleQuoted(path).replace(/[$`"\\]/g, '\\$&');
}

/** With no backslash, which `WORD_OR_BREAK` would not read. */
function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", `'"'"'`)}'`;
}
