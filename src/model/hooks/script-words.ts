// Which words of a command name the code that it runs. Holding, the guard on hook files, worktrees
// and bases all go by this one reading, so that what is approved is also what is protected and run.
import { basename } from 'node:path';

interface Interpreter {
  names: RegExp;
  /** Flags whose value comes before the script, and is no code. */
  valued?: RegExp;
  /** Flags whose value runs before the script. */
  preloads?: RegExp;
  /** After one of these flags comes code as text, or a file that is only checked. */
  scriptless?: RegExp;
}

const SHELL: Interpreter = {
  names: /(?:ba|da|z|k|fi)?sh/,
  valued: /^[-+][a-z]*[oO]$/,
  scriptless: /^-n$/,
};
const POWERSHELL: Interpreter = { names: /pwsh|powershell/, valued: /^-(?:ExecutionPolicy|ep)$/i };
const INTERPRETERS: Interpreter[] = [
  SHELL,
  POWERSHELL,
  { names: /\.|source/ },
  {
    names: /node(?:js)?|bun|tsx|ts-node/,
    valued: /^(?:-[CP]|--(?:conditions|env-file|project|tsconfig))$/,
    preloads: /^(?:-r|--(?:require|import|loader|preload))$/,
    scriptless: /^(?:-[cep]|--(?:test|check|eval|print))$/,
  },
  { names: /deno/, valued: /^(?:-c|--(?:config|import-map))$/ },
  { names: /py|python[\d.]*/, valued: /^-[WX]$/, scriptless: /^-[cm]$/ },
  { names: /uv/, valued: /^(?:-p|--(?:env-file|group|project|python|with))$/, scriptless: /^-m$/ },
  { names: /ruby|perl/, valued: /^-I$/, preloads: /^-r$/, scriptless: /^-w?[ce]$/ },
  { names: /php/, valued: /^-[cd]$/, scriptless: /^-[lr]$/ },
];
const NAMES = INTERPRETERS.map(({ names }) => `(${names.source})`).join('|');
const INTERPRETER = new RegExp(String.raw`^(?:${NAMES})(?:\.exe)?$`);
const PATH_OR_INTERPRETER = new RegExp(String.raw`/|(?<!\w)(?:${NAMES})(?!\w)`);
/** What may come between the start of a command and its program. */
const PRELUDE =
  /^(?:[-+].*|\w+=.*|exec|(?:cross-)?env|command|time|nice|timeout|\d+[smh]?|npx|bunx|poetry|pipenv|run|xargs|\{\})$/s;
const PACKAGE_MANAGER = /^(?:p?npm|yarn)$/;
/** A shell's flag after which a line follows. */
export const GIVES_LINE = /^-[a-z]*c[a-z]*$/;

export interface CodeWords {
  /** The indexes of the words that name a file to be run. */
  scripts: number[];
  /** The index of the line that a shell is given, as in `bash -ec '…'`. */
  line?: number;
  /** Whether that line is for PowerShell. */
  isPowerShell?: boolean;
}

/** False for a text in which `codeAmong` would find nothing, so that it need not be split into words. */
export function mayNameScript(text: string): boolean {
  return PATH_OR_INTERPRETER.test(text);
}

export function isInterpreter(word: string): boolean {
  return interpreterOf(word) !== undefined;
}

/** Of one command's words. */
export function codeAmong(words: string[]): CodeWords {
  const scripts: number[] = [];
  let interpreter: Interpreter | undefined;
  for (const [index, word] of words.entries()) {
    const flag = words[index - 1] ?? '';
    if (interpreter === SHELL && GIVES_LINE.test(flag)) return { scripts, line: index };
    // PowerShell joins all the words that follow, so only a last one is a whole line.
    if (interpreter === POWERSHELL && /^-c(?:ommand)?$/i.test(flag) && index === words.length - 1)
      return { scripts, line: index, isPowerShell: true };
    if (interpreter?.scriptless?.test(word)) break;
    if (interpreter?.valued?.test(flag) || isPrelude(word, words[index + 1])) continue;
    if (interpreter || word.includes('/')) scripts.push(index);
    if (interpreter?.preloads?.test(flag)) continue;
    interpreter = interpreterOf(word);
    if (!interpreter) break;
  }
  return { scripts };
}

function interpreterOf(word: string): Interpreter | undefined {
  const [, ...groups] = INTERPRETER.exec(basename(word)) ?? [];
  return INTERPRETERS[groups.findIndex(Boolean)];
}

/** A package manager's other paths are no scripts, as in `npm run --prefix a/b test`. */
function isPrelude(word: string, next = ''): boolean {
  return PACKAGE_MANAGER.test(word) ? next === 'exec' || isInterpreter(next) : PRELUDE.test(word);
}
