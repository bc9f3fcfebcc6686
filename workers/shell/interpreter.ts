// Follows a script's syntax, one command at a time.
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { parse } from 'unbash';
import type {
  AndOr,
  Command,
  CommandArgument,
  ParsedScript,
  Pipeline,
  Redirection,
  SyntaxNode,
} from 'unbash';
import { messageOf } from '../../src/base/codes';
import { Expander } from './expand';
import { runSimple } from './simple-command';
import {
  complain,
  copyOf,
  IF_FOR_CMD,
  Jump,
  readAll,
  throughPipe,
  Unsupported,
  type Shell,
} from './state';

const STANDARD = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];
const NULL_DEVICE = /^(?:\/dev\/null|nul)$/i;

export function runScript(text: string, shell: Shell): number {
  const script = parse(text.replaceAll('\r\n', '\n'));
  requireValid(script, shell);
  return run(script, shell);
}

function requireValid({ errors: [error] = [] }: ParsedScript, shell: Shell): void {
  if (!error) return;
  throw new Jump('exit', complain(shell, `Syntax error: ${error.message}. ${IF_FOR_CMD}`, 2));
}

/** Gives the status of a shell that runs to its end, or to an `exit`. */
export function toEnd(work: () => number): number {
  try {
    return work();
  } catch (error) {
    if (error instanceof Jump) return error.status;
    throw error;
  }
}

function run(node: SyntaxNode, shell: Shell): number {
  shell.status = statusOf(node, shell);
  const mayEnd =
    ['Command', 'Subshell'].includes(node.type) ||
    (node.type === 'Pipeline' && node.prefixes.length === 0);
  if (mayEnd && shell.status !== 0 && shell.options.has('e') && !shell.isTested)
    throw new Jump('exit', shell.status);
  return shell.status;
}

function statusOf(node: SyntaxNode, shell: Shell): number {
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.reduce((_last, command) => run(command, shell), 0);
    case 'Statement':
      if (node.background) throw new Unsupported('& for the background');
      return run(node.command, shell);
    case 'AndOr':
      return andOr(node, shell);
    case 'Pipeline':
      return node.prefixes.length === 0 ? pipeline(node, shell) : prefixed(node, shell);
    case 'Subshell':
      return toEnd(() => run(node.body, copyOf(shell)));
    case 'BraceGroup':
      return run(node.body, shell);
    case 'Command':
      return command(node, shell);
    case 'Redirected':
      return redirected(node.redirects, shell, () => run(node.command, shell));
    case 'If': {
      const taken = [node, ...node.elif].find(
        ({ clause }) => tested(shell, () => run(clause, shell)) === 0,
      );
      const body = taken?.then ?? node.else;
      return body ? run(body, shell) : 0;
    }
    case 'For': {
      const words =
        node.wordlist?.flatMap((word) => expanderOf(shell).fields(word)) ??
        shell.positional.slice(1);
      return loop(node.body, shell, () => {
        const word = words.shift();
        return word !== undefined && !!shell.variables.set(node.name.value, word);
      });
    }
    case 'While':
      return loop(
        node.body,
        shell,
        () => (tested(shell, () => run(node.clause, shell)) === 0) === (node.kind === 'while'),
      );
    case 'Case': {
      const expander = expanderOf(shell);
      const text = expander.text(node.word);
      const item = node.items.find(({ pattern }) =>
        pattern.some((word) => expander.matcher(word)(text)),
      );
      return item ? run(item.body, shell) : 0;
    }
    case 'Function':
      shell.functions.set(node.name.value, node.body);
      return 0;
    default:
      throw new Unsupported(node.type === 'TestCommand' ? '[[ ]]' : "this part of Bash's syntax");
  }
}

function tested(shell: Shell, work: () => number): number {
  const { isTested } = shell;
  shell.isTested = true;
  try {
    return work();
  } finally {
    shell.isTested = isTested;
  }
}

function andOr({ commands, operators }: AndOr, shell: Shell): number {
  return commands.reduce((status, next, index) => {
    if (index > 0 && (status === 0) !== (operators[index - 1] === '&&')) return status;
    return index === commands.length - 1 ? run(next, shell) : tested(shell, () => run(next, shell));
  }, 0);
}

function prefixed(node: Pipeline, shell: Shell): number {
  if (node.prefixes.some(({ type }) => type !== 'Negation')) throw new Unsupported('time');
  const status = tested(shell, () => pipeline(node, shell));
  return node.prefixes.reduce((last) => Number(last === 0), status);
}

function pipeline({ commands, operators }: Pipeline, shell: Shell): number {
  if (operators.includes('|&')) throw new Unsupported('|&');
  const [only] = commands;
  if (only && commands.length === 1) return run(only, shell);
  const [input = 0, output = 1, ...others] = shell.streams;
  const statuses: number[] = [];
  const from = ([first, ...rest]: readonly SyntaxNode[], reader: number): void => {
    if (!first) return;
    const stage = (writer: number): number =>
      statuses.push(
        toEnd(() =>
          run(first, { ...copyOf(shell), isInner: true, streams: [reader, writer, ...others] }),
        ),
      );
    if (rest.length === 0) stage(output);
    else throughPipe(stage, (next) => from(rest, next));
  };
  from(commands, input);
  return (shell.options.has('pipefail') ? statuses.findLast(Boolean) : statuses.at(-1)) ?? 0;
}

function loop(body: SyntaxNode, shell: Shell, goesOn: () => boolean): number {
  let status = 0;
  while (goesOn()) {
    try {
      status = run(body, shell);
    } catch (error) {
      if (!(error instanceof Jump) || error.kind === 'return' || error.kind === 'exit') throw error;
      status = 0;
      if (error.kind === 'break') break;
    }
  }
  return status;
}

function command(node: Command, shell: Shell): number {
  let substituted = 0;
  const expander = expanderOf(shell, (status) => (substituted = status));
  const argument = (word: CommandArgument): string[] => {
    if (word.type === 'Word') return expander.fields(word);
    if (word.value.type !== 'Word' || word.append || word.index) throw new Unsupported(word.text);
    return [`${word.name}=${expander.text(word.value)}`];
  };
  const argv = (node.name ? [node.name, ...node.args] : []).flatMap(argument);
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  // Before a command they hold for it alone, but for one that acts on the shell itself.
  const before = assignments.map(({ name }) => ({
    name,
    value: shell.variables.get(name),
    isExported: shell.exported.has(name),
  }));
  for (const item of assignments) {
    shell.variables.set(
      item.name,
      argument(item)
        .join('')
        .slice(item.name.length + 1),
    );
    if (argv.length > 0) shell.exported.add(item.name);
  }
  if (argv.join() === 'exec' && node.redirects.length > 0)
    throw new Unsupported('exec with redirections alone');
  try {
    return redirected(node.redirects, shell, () =>
      argv.length === 0 ? substituted : runSimple(argv, shell, { run, runScript }),
    );
  } finally {
    for (const { name, value, isExported } of argv.length > 0 ? before : []) {
      if (value === undefined) shell.variables.delete(name);
      else shell.variables.set(name, value);
      if (!isExported) shell.exported.delete(name);
    }
  }
}

function redirected(
  [first, ...rest]: readonly Redirection[],
  shell: Shell,
  work: () => number,
): number {
  if (!first) return work();
  const { descriptor, operator } = first;
  if (descriptor?.type === 'FileDescriptorVariable') throw new Unsupported('a named descriptor');
  const { streams } = shell;
  const places = operator.startsWith('&')
    ? [1, 2]
    : [descriptor?.value ?? (operator.startsWith('<') ? 0 : 1)];
  const using = (stream: number): number => {
    shell.streams = Object.assign(
      [...streams],
      Object.fromEntries(places.map((at) => [at, stream])),
    );
    try {
      return redirected(rest, shell, work);
    } finally {
      shell.streams = streams;
    }
  };
  const expander = expanderOf(shell);
  if (first.type === 'HereDoc') {
    const body = expander.text({ parts: first.body.parts, value: first.body.text });
    return throughPipe(
      (pipe) => writeFileSync(pipe, operator === '<<-' ? body.replace(/^\t+/gm, '') : body),
      using,
    );
  }
  const target = first.target ? expander.text(first.target) : '';
  if (operator === '<<<') return throughPipe((pipe) => writeFileSync(pipe, `${target}\n`), using);
  const isCopy = operator.endsWith('&');
  const copied = streams[isCopy ? Number(target) : STANDARD.indexOf(target)];
  if (copied !== undefined) return using(copied);
  const path =
    NULL_DEVICE.test(target) || (isCopy && target === '-') ? devNull : resolve(shell.cwd, target);
  if (isCopy && path !== devNull) return complain(shell, `${target}: Bad file descriptor`, 2);
  let file: number;
  try {
    file = openSync(path, operator.startsWith('<') ? 'r' : operator.endsWith('>>') ? 'a' : 'w');
  } catch (error) {
    return complain(shell, `cannot open ${target}: ${messageOf(error)}`, 2);
  }
  try {
    return using(file);
  } finally {
    closeSync(file);
  }
}

function expanderOf(shell: Shell, ended?: (status: number) => void): Expander {
  return new Expander(shell, (script: ParsedScript) => {
    requireValid(script, shell);
    const write = (pipe: number): void => {
      const status = toEnd(() =>
        run(script, { ...copyOf(shell), isInner: true, streams: shell.streams.with(1, pipe) }),
      );
      ended?.(status);
    };
    return throughPipe(write, readAll).toString();
  });
}
