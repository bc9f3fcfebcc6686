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
const POWERSHELL: Interpreter = {
  names: /pwsh|powershell/,
  valued: /^-(?:e[px]|wd?|[io]f|o|\w+(?:Policy|Style|Directory|Format|Name)|SettingsFile)$/i,
};
const INTERPRETERS: Interpreter[] = [
  SHELL,
  POWERSHELL,
  { names: /\.|source/ },
  {
    names: /node(?:js)?|bun|tsx|ts-node/,
    valued: /^(?:-[CDFIOPdl]|--(?:conditions|env-file|project|tsconfig))$/,
    preloads: /^(?:-r|--(?:require|import|(?:experimental-)?loader|preload))$/,
    scriptless: /^(?:-[cep]|--(?:test|check|eval|print))$/,
  },
  { names: /deno/, valued: /^(?:-[cL]|--(?:config|import-map))$/ },
  { names: /py|python[\d.]*/, valued: /^-[WX]$/, scriptless: /^-[cm]$/ },
  {
    names: /uv/,
    valued: /^(?:-[CPfipw]|--(?:env-file|group|project|python|with))$/,
    scriptless: /^-m$/,
  },
  { names: /ruby/, valued: /^-[CEI]$/, preloads: /^-r$/, scriptless: /^-w?[ce]$/ },
  { names: /perl/, valued: /^-I$/, scriptless: /^-w?[ceE]$/ },
  { names: /php/, valued: /^-[cd]$/, scriptless: /^-[lr]$/ },
];
const NAMES = INTERPRETERS.map(({ names }) => `(${names.source})`).join('|');
const INTERPRETER = new RegExp(String.raw`^(?:${NAMES})(?:\.exe|@\S+)?$`);
const PATH_OR_INTERPRETER = new RegExp(String.raw`/|(?<!\w)(?:${NAMES})(?!\w)`);
/** What may come between the start of a command and its program. */
const PRELUDE = /^(?:[-+].*|\w+=.*|\d+[smh]?|exec|run|\{\})$/s;
const LAUNCHER =
  /^(?:(?:cross-|dot)?env|command|time|nice|nohup|stdbuf|sudo|timeout|xargs|npx|bunx|poetry|pipenv|pdm|hatch|pixi|conda|bundle|mise|asdf|volta)$/;
/** Flags that take no value, whichever program has them, or that have it attached. */
const SWITCH =
  /^(?:-[0qrty]|-\w.+|--|.*=.*|--(?:no|all|allow|prefer)-.*|--(?:active|dev|exact|frozen|isolated|locked|offline|quiet|silent|verbose|yes))$/s;
const SURELY_CODE = /\.(?:[cm]?[jt]sx?|py|rb|pl|php|ps1|(?:ba|z)?sh)$|bin\//;
/** Approved code is copied and shown, and these files hold secrets. */
const ENV_FILE = /\.env(?:\.[\w.-]{1,40})?$/;
const PACKAGE_MANAGER = /^(?:p?npm|yarn)$/;
/** A shell's flag after which a line follows. */
const GIVES_LINE = /^-[a-z]*c[a-z]*$/;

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
    const isInDoubt = mayBeValue(word, flag, interpreter);
    if (isInDoubt && interpreter !== SHELL && ENV_FILE.test(word)) continue;
    if (interpreter || word.includes('/')) scripts.push(index);
    if (interpreter?.preloads?.test(flag)) continue;
    const next = interpreterOf(word);
    if (!next && !isInDoubt) break;
    interpreter = next ?? interpreter;
  }
  return { scripts };
}

/**
 * Such a word counts as a script, and so does the one after it: a file too many is held and protected, but one too few runs unapproved.
 * An interpreter's short flags are all known, while its long ones and a launcher's are not.
 */
function mayBeValue(word: string, flag: string, interpreter?: Interpreter): boolean {
  return flag.startsWith(interpreter ? '--' : '-') && !SWITCH.test(flag) && !SURELY_CODE.test(word);
}

function interpreterOf(word: string): Interpreter | undefined {
  const [, ...groups] = INTERPRETER.exec(basename(word)) ?? [];
  return INTERPRETERS[groups.findIndex(Boolean)];
}

/** A package manager's other paths are no scripts, as in `npm run --prefix a/b test`. */
function isPrelude(word: string, next = ''): boolean {
  if (PACKAGE_MANAGER.test(word)) return next === 'exec' || isInterpreter(next);
  return PRELUDE.test(word) || LAUNCHER.test(word);
}
