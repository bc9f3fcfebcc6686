// One command with its words known: a function, a built-in, a program, or a stand-in for a missing one.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { SyntaxNode } from 'unbash';
import { messageOf } from '../../src/base/codes';
import { findOnWindows, windowsCall } from '../process/windows-program';
import { BUILT_INS } from './built-ins';
import { complain, IF_FOR_CMD, Jump, print, Unsupported, type Shell } from './state';
import { UTILITIES } from './utilities';

interface Interpreter {
  run(node: SyntaxNode, shell: Shell): number;
  runScript(text: string, shell: Shell): number;
}

const LACKING = /^(?:trap|wait|getopts|alias|ulimit|umask|readonly|declare)$/;

export function runSimple(argv: string[], shell: Shell, interpreter: Interpreter): number {
  const [name = '', ...args] = argv;
  const body = shell.functions.get(name);
  if (body) return called(shell, args, () => interpreter.run(body, shell));
  const rest = (): number => (args.length > 0 ? runSimple(args, shell, interpreter) : 0);
  if (LACKING.test(name)) throw new Unsupported(name);
  if (name === 'exec') throw new Jump('exit', rest());
  if (name === 'command') return args[0] === '-v' ? describe(args[1] ?? '', shell) : rest();
  if (name === 'eval') return interpreter.runScript(args.join(' '), shell);
  if (name === '.' || name === 'source') {
    const text = readFileSync(resolve(shell.cwd, args[0] ?? ''), 'utf8');
    return called(shell, shell.positional.slice(1), () => interpreter.runScript(text, shell));
  }
  return BUILT_INS.get(name)?.(args, shell) ?? runProgram(argv, shell);
}

function called(shell: Shell, args: string[], work: () => number): number {
  const { positional } = shell;
  shell.positional = [positional[0] ?? '', ...args];
  try {
    return work();
  } catch (error) {
    if (error instanceof Jump && error.kind === 'return') return error.status;
    throw error;
  } finally {
    shell.positional = positional;
  }
}

function describe(name: string, shell: Shell): number {
  const isOwn = [shell.functions, BUILT_INS, UTILITIES].some((known) => known.has(name));
  const found = isOwn ? name : findOnWindows(name, placeOf(shell));
  return found === undefined ? 127 : print(shell, `${found}\n`);
}

function runProgram(argv: string[], shell: Shell): number {
  const [name = '', ...args] = argv;
  const place = placeOf(shell);
  const call = windowsCall(argv, place);
  if (call) {
    const { file, args: given, ...options } = call;
    const stdio = shell.streams.slice(0, 3);
    const { status, error } = spawnSync(file, given, {
      ...options,
      cwd: place.cwd,
      stdio,
      windowsHide: true,
    });
    return error ? complain(shell, `${name}: ${messageOf(error)}`, 126) : (status ?? 128);
  }
  const utility = UTILITIES.get(name);
  // A team's other machines have the program, and empty output in its place could pass a guard or empty a file.
  if (!utility && shell.isInner)
    throw new Error(`${name} was not found, so the line was ended. Install it.`);
  if (!utility) return complain(shell, `${name}: not found. Install it. ${IF_FOR_CMD}`, 127);
  try {
    return utility(args, shell);
  } catch (error) {
    if (error instanceof Unsupported) throw error;
    return complain(shell, `${name}: ${messageOf(error)}`, name === 'grep' ? 2 : 1);
  }
}

function placeOf({ cwd, variables, exported }: Shell): Parameters<typeof windowsCall>[1] {
  const env = Object.fromEntries([...variables].filter(([name]) => exported.has(name)));
  // As in `PATH=./tools:$PATH`. The colon after a drive's letter parts nothing.
  const folders = env.PATH?.split(/;|(?<!(?:^|[;:])"?[a-z]):/i).filter(Boolean);
  if (folders && process.platform === 'win32')
    env.PATH = folders.map((folder) => resolve(cwd, folder.replaceAll('"', ''))).join(';');
  return { cwd, env, prefersPosix: true };
}
