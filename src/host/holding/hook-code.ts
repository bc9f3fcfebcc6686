// The project's files that a hook runs, as far as their names stand in its text. A host has no shell
// parser, so this reads words alone. A name that is computed at run time is not found.
import { stat } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { isInside, relativePosix } from '../../base/paths';
import type { Command } from '../../model/hooks/actions';
import type { Hook } from '../../model/hooks/hook';
import { mayNameScript, scriptsAmong } from '../../model/hooks/script-words';

const FOLDER_VARIABLE = /^(?:\$\{workspaceFolder\}|\$\{?[A-Z]+_PROJECT_DIR\}?)/;
const WORD_OR_BREAK = /(?:"[^"]*"|'[^']*'|[^\s;&|()`"'])+|[;&|()`\n]/g;
const CONTINUED_LINE = /\\\r?\n/g;
/** What names files without running them: a here-document, an array, and the patterns of a `case`. */
const SHELL_DATA = [
  /(?<=<<-? ?['"]?(\w{1,40})['"]?(?:\W[^\n]{0,200})?)\n[^]{0,20000}?\n\t{0,40}\1$/gm,
  /(?<=\w\+?=)\([^()]{0,20000}\)/g,
  /^[ \t]{0,40}[^\s()|]{1,200}(?: ?\| ?[^\s()|]{1,200}){1,20}\)/gm,
];
const SHELL_ENDING = /^(?:\.(?:ba|z|k)?sh)?$/;
const OTHER_INTERPRETER = /^#!(?!.*sh\b)/;
const BREAK = /^(?:[;&|()`\n!{}]|if|then|elif|else|do|while|until)$/;
const JS_IMPORT = /\b(?:from|import|require|URL)[\s(]{0,20}['"`](\.{0,2}[^'"`\n]{1,200})['"`]/g;
const JS_CODE = /\b(?:from|import|require)[\s(]{0,20}['"`](\.{1,2}\/[^'"`\n]{1,200})['"`]/g;
const JS_ENDINGS = ['', '.js', '.cjs', '.json', '.ts', '/index.js'];
const PYTHON_IMPORT = /^[ \t]{0,40}(?:from|import) \.?([\w.]{1,200})/gm;
/** A folder that a script works out, as in `"$(dirname "$0")/lib.sh"` or `$here/lib.sh`. */
const COMPUTED_FOLDER = /\$(?:\([^\n]{1,100}?\)|\{[^}\n]{1,100}\}|\w{1,100})"?(?=\/)/g;
const MAX_NAMES = 200;

/** The scripts that its commands name, whether or not they exist. */
export function scriptsOf({ steps, source: { base }, cwd = '.' }: Hook): string[] {
  const pathOf = (folder: string, word: string): string =>
    resolve(
      folder,
      word.replace(FOLDER_VARIABLE, () => base),
    );
  return steps.flatMap((step) => {
    if (step.type !== 'command' || !mayNameScript(String(step.command))) return [];
    let folder = pathOf(base, cwd);
    return commandsIn(step.command).flatMap((words) => {
      if (words[0] === 'cd') folder = pathOf(folder, words[1] ?? '.');
      const paths = scriptsAmong(words).map((index) => pathOf(folder, words[index] ?? ''));
      return paths.filter((path) => isOfProject(base, path));
    });
  });
}

/**
 * The files that exist, of those that a module or a script imports or runs. `inDoubt` is for a name that
 * may be only data. A gate's data decides its answers, while a background hook's is what it works on.
 */
export async function importsOf(
  path: string,
  text: string,
  base: string,
  inDoubt: 'include' | 'omit',
): Promise<string[]> {
  const named = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].slice(0, MAX_NAMES).map(([, name = '']) => name);
  const beside = (name: string): string => resolve(dirname(path), name);
  const ending = extname(path);
  const isShell = SHELL_ENDING.test(ending) && !OTHER_INTERPRETER.test(text);
  let choices: string[][] = [];
  if (/^\.[cm]?[jt]sx?$/.test(ending)) {
    const names = named(inDoubt === 'include' ? JS_IMPORT : JS_CODE).filter((name) =>
      /^\.\.?\/|\.json$/.test(name),
    );
    choices = names.map((name) => JS_ENDINGS.map((end) => beside(name + end)));
  } else if (ending === '.py') {
    const stems = named(PYTHON_IMPORT).map((name) => beside(name.replaceAll('.', '/')));
    choices = stems.map((stem) => [`${stem}.py`, resolve(stem, '__init__.py')]);
  } else if (inDoubt === 'include' ? ending !== '.json' : isShell) {
    const lines = text.replace(/^[ \t]{0,40}#.*/gm, '').replace(COMPUTED_FOLDER, withDot);
    const names = commandsIn(lines).flatMap((words) =>
      scriptsAmong(words).flatMap((index) => words[index] ?? []),
    );
    choices = names.slice(0, MAX_NAMES).map((name) => [beside(name), resolve(base, name)]);
  }
  const found = await Promise.all(
    choices.map((paths) => firstFile(paths.filter((one) => isOfProject(base, one)))),
  );
  return found.flatMap((one) => one ?? []);
}

function withDot(folder: string): string {
  return folder.endsWith('"') ? '."' : '.';
}

function commandsIn(command: Command): string[][] {
  const commands = typeof command === 'string' ? commandsInLine(command) : [command];
  return commands.flatMap((words) =>
    words[0]?.endsWith('sh') && words[1] === '-c' ? commandsIn(words[2] ?? '') : [words],
  );
}

function commandsInLine(line: string): string[][] {
  const code = SHELL_DATA.reduce(
    (text, data) => text.replace(data, ''),
    line.replace(CONTINUED_LINE, ' '),
  );
  let words: string[] = [];
  const commands = [words];
  /** The commands that go on once a bracket or a backquote closes, as in `lint $(ls) src/a.js`. */
  const outer: { words: string[]; closer: string }[] = [];
  for (const word of code.match(WORD_OR_BREAK) ?? []) {
    if (!BREAK.test(word)) words.push(word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
    else {
      const open = outer.at(-1);
      if (word === open?.closer) {
        outer.pop();
        words = open.words;
        continue;
      }
      // A bracket that closes nothing ends the pattern of a `case`.
      if (word === ')') words.length = 0;
      if (word === '(' || word === '`') outer.push({ words, closer: word === '(' ? ')' : '`' });
      commands.push((words = []));
    }
  }
  return commands;
}

/** Packages are installed, and git brings only their list. */
function isOfProject(base: string, path: string): boolean {
  return (
    path !== base &&
    isInside(base, path) &&
    !/(?:^|\/)(?:node_modules|\.?venv|\.git)\/|[$*~]/.test(relativePosix(base, path))
  );
}

async function firstFile(paths: string[]): Promise<string | undefined> {
  for (const path of paths) if ((await stat(path).catch(() => undefined))?.isFile()) return path;
  return undefined;
}
