// Windows starts only .exe files by itself, and hands a program one line in place of its arguments.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { bundlePath } from '../../src/base/bundle-path';
import { CodedError } from '../../src/base/codes';
import { statOfTarget } from '../../src/base/file-stats';
import {
  foldersOnPath,
  programAmong,
  systemProgram,
  variableIn,
} from '../../src/base/find-program';
import { scriptBehind } from './node-shim';

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Takes git's `find` and `sort` before the programs of Windows that have those names. */
  prefersPosix?: boolean;
}

export interface WindowsCall {
  file: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  windowsVerbatimArguments?: boolean;
}

/** How to start a program so that it gets exactly these arguments. Undefined if there is no such program. */
export function windowsCall([name = '', ...args]: string[], place: Place): WindowsCall | undefined {
  const { env } = place;
  const file = findOnWindows(name, place);
  if (file === undefined) return name === 'sh' ? builtInShell(args, env) : undefined;
  // Elsewhere this serves only the tests of the built-in shell.
  if (/\.(?:exe|com)$/i.test(file) || process.platform !== 'win32') return { file, args, env };
  const script = /\.(?:cmd|bat)$/i.test(file) ? scriptBehind(file) : undefined;
  if (script !== undefined) {
    const node = programAmong([dirname(file), ...foldersOnPath(env)], 'node', env);
    if (node?.endsWith('.exe')) return { file: node, args: [script, ...args], env };
  }
  const interpreter = interpreterOf(file);
  return interpreter
    ? windowsCall([...interpreter, file, ...args], place)
    : throughCmd(file, args, env);
}

export function builtInShell(args: string[], env: NodeJS.ProcessEnv): WindowsCall {
  const own = { ...env, ELECTRON_RUN_AS_NODE: '1' };
  return { file: process.execPath, args: [bundlePath('sh.js'), ...args], env: own };
}

/** The current folder comes last, so that a project's own file cannot stand in for an installed program. */
export function findOnWindows(name: string, { cwd, env, prefersPosix }: Place): string | undefined {
  if (/[\\/]/.test(name)) {
    const path = resolve(cwd, name);
    return (
      programAmong([dirname(path)], basename(path), env) ??
      (statOfTarget(path)?.isFile() ? path : undefined)
    );
  }
  const folders = foldersOnPath(env);
  const system = folders.findIndex((folder) => /\\system32\\?$/i.test(folder));
  // The `bash` of Windows itself would run the script in WSL.
  const isEarly = system >= 0 && (prefersPosix === true || name === 'bash');
  folders.splice(isEarly ? system : folders.length, 0, ...toolsOfGit(env));
  return programAmong(process.platform === 'win32' ? [...folders, cwd] : folders, name, env);
}

/** Git for Windows brings bash, grep and the rest, and keeps them off the `PATH`. */
export function toolsOfGit(env: NodeJS.ProcessEnv): string[] {
  const git = process.platform === 'win32' ? systemProgram('git', env) : '';
  return ['..', '../..']
    .map((up) => join(dirname(git), up, 'usr', 'bin'))
    .filter((folder) => statOfTarget(join(folder, 'sh.exe')));
}

function interpreterOf(file: string): string[] | undefined {
  const [start, descriptor] = [Buffer.alloc(200), openSync(file, 'r')];
  readSync(descriptor, start);
  closeSync(descriptor);
  const line = /^#!\s*(?:\S*\/env +(?:-S +)?)?([^\r\n\0]+)/.exec(start.toString())?.[1];
  const [program, ...flags] = line?.trim().split(/\s+/) ?? (file.endsWith('.sh') ? ['sh'] : []);
  return program === undefined ? undefined : [basename(program), ...flags];
}

/**
 * `cmd.exe` fills in a variable once, and does not look for further ones in its value. So each word
 * travels in a variable, and stands in quotes both here and where the batch file passes `%*` on.
 */
function throughCmd(file: string, args: string[], given: NodeJS.ProcessEnv): WindowsCall {
  const env = { ...given };
  const words = [file, ...args].map((word, index) => {
    if (/[\r\n]/.test(word)) {
      const message = `${basename(file)} is a batch file, which cannot be given a line break. Read the event from stdin instead.`;
      throw new CodedError('VALUE_NOT_LITERAL', message);
    }
    if (/^[\w.:/\\@+-]+$/.test(word)) return word;
    if (word === '') return '""';
    // Programs read a quote that is doubled as one, and backslashes before a quote in pairs.
    env[`AGENT_HOOKS_WORD_${index}`] = word.replace(/\\+(?="|$)/g, '$&$&').replaceAll('"', '""');
    return `"%AGENT_HOOKS_WORD_${index}%"`;
  });
  return cmdLine(words.join(' '), env, ['/v:off']);
}

export function cmdLine(line: string, env: NodeJS.ProcessEnv, flags: string[] = []): WindowsCall {
  const file = variableIn(env, 'ComSpec') ?? systemProgram('cmd');
  return {
    file,
    args: ['/d', ...flags, '/s', '/c', `"${line}"`],
    env,
    windowsVerbatimArguments: true,
  };
}
