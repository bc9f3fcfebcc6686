// One command with its words known: what it does to the shell, and what else it starts.
import { dirname } from 'node:path';
import { statOfTarget } from '../base/file-stats';
import { COMPUTED, DOWNLOADED, isComputed, isDownloaded, pathAt, SETUP, shown } from './computed';
import { fileUsesOf } from './file-use';
import type { Findings } from './findings';
import { FOREIGN_SHELLS, foreignScript } from './foreign-shells';
import { has, optionsOf } from './options';
import { downloadsOf, outputOf } from './output';
import { programNamed } from './program-name';
import type { Command } from './reading';
import { scopeAt, withVariable, type Scope } from './scope';
import { setOf } from './table';
import { startedBy, type Started } from './wrappers';

const DECLARES = setOf('export declare local readonly typeset');
const FORGETS = setOf('unset mapfile readarray getopts let');
const RUNS_TEXT = /\b(?:exec|eval|system|Function|compile)/;
const MAX_SHOWN = 60;

/** The shell after a command that succeeded and after one that failed, and what was printed. */
export interface Outcome {
  ok: Scope;
  failed: Scope;
  output: string;
}

interface Invocation {
  argv: string[];
  assignments: string[];
  input: string | undefined;
}

interface Reader {
  findings: Findings;
  read(text: string, scope: Scope, input?: string): Outcome;
  /** Reads the script once the shell's other commands have been read. */
  trap(script: string, scope: Scope): void;
}

export function settled(scope: Scope, output = COMPUTED): Outcome {
  return { ok: scope, failed: scope, output };
}

export function runCommand(invocation: Invocation, scope: Scope, reader: Reader): Outcome {
  const { findings } = reader;
  const { argv, assignments, input } = invocation;
  const [name = '', ...args] = argv;
  const program = programNamed(name);
  const cwd = scope.folders[0] ?? COMPUTED;
  findings.spend(argv.length + assignments.length + cwd.length / 8);
  const command: Command = {
    ...{ program, args, cwd, name, assignments, input },
    ...optionsOf(program, args),
  };
  findings.commands.push(command);
  if (isDownloaded(name)) command.runsDownload = true;
  const isOpen = isComputed(program) || /[*?]|\[.+\]/.test(program.slice(0, 255));
  if (isOpen && args.join(' ') !== '--version')
    findings.doubt(
      `The command ${shown(name.slice(0, MAX_SHOWN))} is computed when the line runs.`,
    );
  if (FOREIGN_SHELLS.has(program.toLowerCase()) && foreignScript(command) === undefined)
    findings.doubt(`What ${program} would run cannot be read: only POSIX shells and Bash are.`);

  const started = startedBy(command, (path) => findings.writtenAt(pathAt(cwd, path)));
  const output = outputOf(command, findings);
  for (const use of fileUsesOf(command, started.length > 0)) findings.use(use);
  for (const [path, text] of downloadsOf(command)) findings.write(path, text);
  const first = findings.commands.length;
  const outcomes = started.map((one) => start(one, command, scope, reader));
  if (started.some(({ folder }) => folder === COMPUTED))
    for (const inner of findings.commands.slice(first)) inner.isElsewhere = true;
  const [only] = outcomes;
  if (!only || outcomes.length > 1)
    return builtIn(command, output, scope, findings) ?? settled(scope, output);
  return started[0]?.sharesShell ? only : settled(scope, only.output);
}

function start(started: Started, by: Command, scope: Scope, reader: Reader): Outcome {
  const { findings } = reader;
  const assignments = [...by.assignments, ...(started.assignments ?? [])];
  const input = started.takesInput ? undefined : by.input;
  const folder = started.folder === undefined ? by.cwd : pathAt(by.cwd, started.folder);
  const inner = started.sharesShell ? scope : scopeAt(folder);
  if ('argv' in started)
    return started.argv.length === 0
      ? settled(scope)
      : runCommand({ argv: started.argv, assignments, input }, inner, reader);
  const text = 'script' in started ? started.script : started.code;
  if (started.sharesShell && text.trim() === SETUP) return settled(scope, '');
  const statements = text.split(/[\n;]/).map((line) => line.trimStart());
  // A download in the middle of a statement is a value, such as an id that a server gave.
  const isRun = statements.some((line) => line.startsWith(DOWNLOADED)) || RUNS_TEXT.test(text);
  if (isRun && isDownloaded(text)) by.runsDownload = true;
  if ('code' in started) return settled(scope);
  if (statements.some((line) => line.startsWith(COMPUTED)))
    findings.doubt(`The script that ${by.program} would run is computed when the line runs.`);
  if (started.isTrap) {
    reader.trap(text, scope);
    return settled(scope, '');
  }
  const positional = started.positional ?? inner.positional;
  return reader.read(text, assign({ ...inner, positional }, assignments), input);
}

function assign(scope: Scope, words: string[]): Scope {
  return words.reduce((at, word) => {
    const [, name, value = ''] = /^(\w+)=([^]*)$/.exec(word) ?? [];
    return name === undefined ? at : withVariable(at, name, value);
  }, scope);
}

function withEach(scope: Scope, names: string[], value: string): Scope {
  const words = names.map((name) => `${name}=${value}`);
  return assign(scope, words);
}

function builtIn(
  command: Command,
  output: string,
  scope: Scope,
  findings: Findings,
): Outcome | undefined {
  const { program, operands, args, cwd, input } = command;
  const isInit = program === 'git' && operands[0] === 'init' && !has(command, 'directory');
  const made = program === 'mktemp' ? [output.trim()] : program === 'mkdir' ? operands : [];
  for (const operand of isInit ? operands.slice(1) : made)
    for (let path = pathAt(cwd, operand); !findings.made.has(path); path = dirname(path)) {
      findings.spend(path.length / 8);
      findings.made.add(path);
    }
  if (program === 'cd' || program === 'pushd' || program === 'popd') {
    const [word = program === 'cd' ? '~' : '-'] = operands;
    const folder = word === '-' ? (scope.variables.get('OLDPWD') ?? COMPUTED) : pathAt(cwd, word);
    const ok = { ...withVariable(scope, 'OLDPWD', cwd), folders: [folder] };
    const isThere = isComputed(folder) || findings.made.has(folder) || statOfTarget(folder);
    return { ok, failed: isThere ? { ...scope, isOver: true } : scope, output: '' };
  }
  if (program === 'exit') return settled({ ...scope, isOver: true }, '');
  if (program === 'shift' || (program === 'set' && command.beforeDashes !== undefined))
    return settled({ ...scope, positional: undefined }, '');
  if (DECLARES.has(program)) return settled(assign(scope, args), '');
  if (program === 'read') {
    // A list of one entry, such as the pattern that stands for what `find` prints.
    const line = /^[^\n]+(?=\n?$)/.exec(input ?? '')?.[0];
    const names = operands.filter((name) => /^\w+$/.test(name));
    const value = (names.length === 1 ? line : undefined) ?? COMPUTED;
    return settled(withEach(scope, names, value), '');
  }
  if (FORGETS.has(program) || (program === 'printf' && has(command, 'v')))
    return settled(withEach(scope, operands, COMPUTED), '');
  return undefined;
}
