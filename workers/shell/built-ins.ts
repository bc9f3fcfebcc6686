import { accessSync, constants, lstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { statOfTarget } from '../../src/base/file-stats';
import { posixPath } from '../../src/base/paths';
import { byEachName } from '../../src/shell/table';
import { complain, IF_FOR_CMD, Jump, print, readSome, Unsupported, type Shell } from './state';

export type Tool = (args: string[], shell: Shell) => number;

const ESCAPES: Record<string, string | undefined> = {
  n: '\n',
  t: '\t',
  r: '\r',
  '\\': '\\',
  e: '\x1b',
  '033': '\x1b',
};

const jump =
  (kind: Jump['kind']): Tool =>
  ([given], shell) => {
    const isLoop = kind === 'break' || kind === 'continue';
    if (isLoop && given !== undefined && given !== '1') throw new Unsupported(`${kind} ${given}`);
    const status = Number(given ?? shell.status);
    throw new Jump(
      kind,
      Number.isInteger(status)
        ? status & 255
        : complain(shell, `Illegal number: ${given ?? ''}. ${IF_FOR_CMD}`, 2),
    );
  };

const declare =
  (exports: boolean): Tool =>
  (args, { variables, exported }) => {
    for (const [, name = '', value] of args.map(
      (word) => /^([^=]*)(?:=([^]*))?$/.exec(word) ?? [],
    )) {
      if (value !== undefined) variables.set(name, value);
      if (exports) exported.add(name);
    }
    return 0;
  };

const printf: Tool = ([format = '', ...values], shell) => {
  let [text, next] = ['', 0];
  do {
    text += format.replace(
      /\\(033|.)|%(-?)(\d*)(.)/g,
      (all, escape?: string, left?: string, width = '', type = '') => {
        if (escape !== undefined) return ESCAPES[escape] ?? all;
        if (type === '%') return '%';
        if (type !== 's' && type !== 'd') throw new Unsupported(`printf ${all}`);
        const value = values[next++] ?? (type === 'd' ? '0' : '');
        const filler = String(width).startsWith('0') ? '0' : ' ';
        return left ? value.padEnd(Number(width)) : value.padStart(Number(width), filler);
      },
    );
  } while (next > 0 && next < values.length);
  return print(shell, text);
};

const set: Tool = (args, shell) => {
  for (let word = args.shift(); word !== undefined; word = args.shift()) {
    if (/^\w+=/.test(word))
      throw new Error('"set" gives a variable no value in this shell. Write "export NAME=value".');
    if (word === '--' || !/^[-+]/.test(word)) {
      shell.positional = [shell.positional[0] ?? '', ...(word === '--' ? [] : [word]), ...args];
      break;
    }
    for (const letter of word.slice(1)) {
      const option = letter === 'o' ? (args.shift() ?? '') : letter;
      if (!/^(?:[eufx]|pipefail)$/.test(option)) throw new Unsupported(`set ${word} ${option}`);
      shell.options[word.startsWith('-') ? 'add' : 'delete'](option);
    }
  }
  return 0;
};

const read: Tool = (args, { streams: [input = 0], variables }) => {
  const bytes: number[] = [];
  let byte: number | undefined;
  while ((byte = readSome(input, 1)[0]) !== undefined && byte !== 10) bytes.push(byte);
  const line = Buffer.from(bytes).toString().replace(/\r$/, '');
  let rest = args[0] === '-r' ? line : line.replace(/\\(.)/g, '$1');
  const separators = variables.get('IFS') ?? ' \t';
  const names = args.filter((word) => word !== '-r');
  for (const [index, name] of names.entries()) {
    if (name.startsWith('-')) throw new Unsupported(`read ${name}`);
    if (separators.includes(' ')) rest = rest.trim();
    const end =
      index < names.length - 1 ? rest.split('').findIndex((char) => separators.includes(char)) : -1;
    variables.set(name, end < 0 ? rest : rest.slice(0, end));
    rest = end < 0 ? '' : rest.slice(end + 1);
  }
  return byte === undefined ? 1 : 0;
};

function holds(words: string[], cwd: string): boolean {
  const [first = '', second = '', third = ''] = words;
  const joint =
    words.length > 3
      ? (['-o', '-a'].map((word) => words.indexOf(word)).find((at) => at > 0) ?? 0)
      : 0;
  if (joint > 0) {
    const sides = [words.slice(0, joint), words.slice(joint + 1)].map((side) => holds(side, cwd));
    return words[joint] === '-o' ? sides.some(Boolean) : sides.every(Boolean);
  }
  if (words.length < 2) return first !== '';
  const answer =
    words.length === 3
      ? compared(first, second, third)
      : words.length === 2
        ? examined(first, second, cwd)
        : undefined;
  if (answer !== undefined) return answer;
  if (first === '!') return !holds(words.slice(1), cwd);
  throw new Unsupported('this test');
}

function compared(a: string, operator: string, b: string): boolean | undefined {
  if (/^(?:==?|!=)$/.test(operator)) return (asPath(a) === asPath(b)) === (operator !== '!=');
  const sign = Math.sign(Number(a.trim() || NaN) - Number(b.trim() || NaN));
  const signs = {
    '-eq': [0],
    '-ne': [-1, 1],
    '-lt': [-1],
    '-le': [-1, 0],
    '-gt': [1],
    '-ge': [0, 1],
  };
  return new Map(Object.entries(signs)).get(operator)?.includes(sign);
}

/** A full path is the same with either separator. */
function asPath(word: string): string {
  return /^[a-z]:[\\/]/i.test(word) ? posixPath(word) : word;
}

function examined(flag: string, word: string, cwd: string): boolean | undefined {
  if (flag === '-n' || flag === '-z') return (word === '') === (flag === '-z');
  if (!/^-[efdsrwxLh]$/.test(flag)) return undefined;
  const path = resolve(cwd, word);
  if (/[Lh]/.test(flag))
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  const stats = word === '' ? undefined : statOfTarget(path);
  if (!stats || flag === '-e') return stats !== undefined;
  if (flag === '-f' || flag === '-d') return flag === '-f' ? stats.isFile() : stats.isDirectory();
  if (flag === '-s') return stats.size > 0;
  try {
    accessSync(
      path,
      flag === '-w' ? constants.W_OK : flag === '-x' ? constants.X_OK : constants.R_OK,
    );
    return true;
  } catch {
    return false;
  }
}

export const BUILT_INS = byEachName<Tool>({
  ': true': () => 0,
  false: () => 1,
  exit: jump('exit'),
  return: jump('return'),
  break: jump('break'),
  continue: jump('continue'),
  export: declare(true),
  local: declare(false),
  unset: (names, { variables }) =>
    names.reduce((status, name) => (variables.delete(name), status), 0),
  set,
  shift: ([count = '1'], shell) => {
    shell.positional = shell.positional.toSpliced(1, Number(count));
    return 0;
  },
  cd: ([given], shell) => {
    const folder = resolve(
      shell.cwd,
      (given === '-' ? shell.variables.get('OLDPWD') : given) ?? shell.variables.get('HOME') ?? '',
    );
    if (!statOfTarget(folder)?.isDirectory())
      return complain(shell, `cd: can't cd to ${folder}`, 2);
    shell.variables.set('OLDPWD', shell.cwd);
    shell.cwd = folder;
    return 0;
  },
  pwd: (_args, shell) => print(shell, `${shell.cwd}\n`),
  // Backslashes stay, as they are in every path.
  echo: (args, shell) =>
    print(shell, args[0] === '-n' ? args.slice(1).join(' ') : `${args.join(' ')}\n`),
  printf,
  read,
  test: (args, { cwd }) => Number(!holds(args, cwd)),
  '[': (args, shell) =>
    args.at(-1) === ']'
      ? Number(!holds(args.slice(0, -1), shell.cwd))
      : complain(shell, '[: missing ]', 2),
});
