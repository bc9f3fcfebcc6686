// The project's files that a hook runs, as far as their names stand in its text. A host has no shell
// parser, so this reads words alone. A name that is computed at run time is not found.
import { stat } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { isInside, relativePosix } from '../base/paths';
import type { Command } from '../model/hooks/actions';
import type { Hook } from '../model/hooks/hook';
import { codeAmong, mayNameScript } from '../model/hooks/script-words';

const FOLDER_VARIABLE = /^(?:\$\{workspaceFolder\}|\$\{?[A-Z]+_PROJECT_DIR\}?)/;
export const WORD_OR_BREAK = /(?:"[^"]*"|'[^']*'|[^\s;&|()`"'])+|[;&|()`\n]/g;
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
const PYTHON_IMPORT =
  /^[ \t]{0,40}(?:from (\.{0,9})([\w.]{0,200}) )?import (\([^()]{1,2000}\)|[\w., ]{1,500})/gm;
const PYTHON_IMPORT_ALL = /^([ \t]{0,40}from \S{1,200} import )\*/gm;
const RUBY_IMPORT = /\brequire_relative[ (]{1,9}['"]([^'"\n]{1,200})['"]/g;
/** A folder that a script works out, as in `"$(dirname "$0")/lib.sh"` or `$here/lib.sh`. */
const COMPUTED_FOLDER = /\$(?:\([^\n]{1,100}?\)|\{[^}\n]{1,100}\}|\w{1,100})"?(?=\/)/g;
const MAX_NAMES = 200;

/** For a name that may be only data. A gate's data decides its answers, while a background hook's is what it works on. */
export type InDoubt = 'include' | 'omit';

/** The scripts that its commands name, whether or not they exist. Those in the folders of `bases` count too. */
export function scriptsOf(
  { steps, source: { base }, cwd = '.' }: Hook,
  bases: readonly string[] = [],
): string[] {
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
      const paths = codeAmong(words).scripts.map((index) => pathOf(folder, words[index] ?? ''));
      return paths.filter((path) => [base, ...bases].some((home) => isOfProject(home, path)));
    });
  });
}

/** The project's files that exist, of those that a module or a script imports or runs. */
export async function importsOf(
  path: string,
  text: string,
  base: string,
  inDoubt: InDoubt,
): Promise<string[]> {
  const found = await Promise.all(
    importChoices(path, text, base, inDoubt).map((paths) =>
      firstFile(paths.filter((one) => isOfProject(base, one))),
    ),
  );
  return found.flatMap((one) => one ?? []);
}

/** For each name that a module or a script imports or runs, the paths that it may stand for. */
export function importChoices(
  path: string,
  text: string,
  base: string,
  inDoubt: InDoubt,
): string[][] {
  const named = (pattern: RegExp): string[] =>
    [...text.matchAll(pattern)].slice(0, MAX_NAMES).map(([, name = '']) => name);
  const beside = (name: string): string => resolve(dirname(path), name);
  const ending = extname(path);
  const isRunBy = (program: RegExp): boolean =>
    ending === '' && program.test(/^#!.{0,200}/.exec(text)?.[0] ?? '');
  if (/^\.[cm]?[jt]sx?$/.test(ending) || isRunBy(/\b(?:node|bun|deno|tsx)\b/)) {
    const names = named(inDoubt === 'include' ? JS_IMPORT : JS_CODE).filter((name) =>
      /^\.\.?\/|\.json$/.test(name),
    );
    // TypeScript names the file that it would compile to.
    const sourceOf = (name: string): string => name.replace(/(?<=\.[cm]?)js$/, 'ts');
    return names.map((name) =>
      [...JS_ENDINGS.map((end) => name + end), sourceOf(name)].map(beside),
    );
  }
  if (ending === '.py' || isRunBy(/python|\buv\b/))
    return pythonModulesIn(text).map((stem) => [`${stem}.py`, `${stem}/__init__.py`].map(beside));
  if (ending === '.rb' || isRunBy(/ruby/))
    return named(RUBY_IMPORT).map((name) => [beside(name.replace(/(?:\.rb)?$/, '.rb'))]);
  const isShell = SHELL_ENDING.test(ending) && !OTHER_INTERPRETER.test(text);
  if (inDoubt === 'include' ? ending === '.json' : !isShell) return [];
  const lines = text.replace(/^[ \t]{0,40}#.*/gm, '').replace(COMPUTED_FOLDER, withDot);
  const names = commandsIn(lines).flatMap((words) =>
    codeAmong(words).scripts.flatMap((index) => words[index] ?? []),
  );
  return names.slice(0, MAX_NAMES).map((name) => [beside(name), resolve(base, name)]);
}

/** As paths with no ending. `from lib import rules` loads `lib`, and may load `lib/rules`. */
function pythonModulesIn(text: string): string[] {
  const statements = text.replace(PYTHON_IMPORT_ALL, '$1__init__').matchAll(PYTHON_IMPORT);
  const stems = [...statements].slice(0, MAX_NAMES).flatMap(([, dots = '', from, list = '']) => {
    const up = '../'.repeat(Math.max(0, dots.length - 1));
    const names = list.split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);
    return names.flatMap((name) => {
      const parts = `${from ?? ''}.${name}`.split('.').filter(Boolean);
      return parts.map((_part, index) => up + parts.slice(0, index + 1).join('/'));
    });
  });
  return [...new Set(stems)].slice(0, MAX_NAMES);
}

function withDot(folder: string): string {
  return folder.endsWith('"') ? '."' : '.';
}

export function commandsIn(command: Command): string[][] {
  const commands = typeof command === 'string' ? commandsInLine(command) : [command];
  return commands.flatMap((words) => {
    const { line } = codeAmong(words);
    return line === undefined ? [words] : commandsIn(words[line] ?? '');
  });
}

export function unquoted(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2');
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
    if (!BREAK.test(word)) words.push(unquoted(word));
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
export function isOfProject(base: string, path: string): boolean {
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
