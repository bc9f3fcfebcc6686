// Stand-ins for the commonest programs, for a machine without git's. A flag that they lack is an error.
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { statOfTarget } from '../../src/base/file-stats';
import { byEachName } from '../../src/shell/table';
import type { Tool } from './built-ins';
import { pause, print, readAll, Unsupported, type Shell } from './state';

interface Arguments {
  has: (letters: string) => boolean;
  operands: string[];
  at: (path: string) => string;
  shell: Shell;
}

function tool(letters: string, work: (given: Arguments) => unknown): Tool {
  return (args, shell) => {
    const end = args.includes('--') ? args.indexOf('--') : args.length;
    const flags = args.slice(0, end).filter((word) => /^-./.test(word));
    const lacking = flags.find((flag) => !new RegExp(`^-[${letters}]+$`).test(flag));
    if (lacking) throw new Unsupported(`the flag ${lacking} without git's own programs`);
    const status = work({
      has: (wanted) => new RegExp(`[${wanted}]`).test(flags.join('')),
      operands: [
        ...args.slice(0, end).filter((word) => !flags.includes(word)),
        ...args.slice(end + 1),
      ],
      at: (path) => resolve(shell.cwd, path),
      shell,
    });
    return typeof status === 'number' ? status : 0;
  };
}

function contentOf(name: string, { at, shell }: Arguments): Buffer {
  return name === '-' || name === '/dev/stdin'
    ? readAll(shell.streams[0] ?? 0)
    : readFileSync(at(name));
}

function grep(given: Arguments): number {
  const [pattern = '', ...named] = given.operands;
  if (pattern.includes('[:')) throw new Unsupported("a named class without git's own grep");
  // In a basic regex these marks are special only behind a backslash.
  const basic = pattern.replace(/\\[^]|[+?|(){}]/g, (mark) =>
    mark.length === 1 ? `\\${mark}` : mark.replace(/^\\(?=[+?|(){}])/, ''),
  );
  const source = given.has('F') ? pattern.replace(/\W/g, '\\$&') : given.has('E') ? pattern : basic;
  const regex = new RegExp(source.replace(/(?<!\\)\\[<>]/g, '\\b'), given.has('i') ? 'i' : '');
  const showsName = given.has('H') || named.length > 1;
  const found = (named.length > 0 ? named : ['-']).flatMap((name) =>
    (
      contentOf(name, given)
        .toString()
        .match(/[^\n]*\n|[^\n]+/g) ?? []
    ).flatMap((whole, index) => {
      const line = whole.replace(/\r?\n$/, '');
      if (regex.test(line) === given.has('v')) return [];
      return `${showsName ? `${name}:` : ''}${given.has('n') ? `${index + 1}:` : ''}${line}\n`;
    }),
  );
  if (!given.has('q')) print(given.shell, found.join(''));
  return found.length > 0 ? 0 : 1;
}

function date({ has, operands: [format = '+%F %T'], shell }: Arguments): number {
  const now = new Date();
  const iso = new Date(
    Number(now) - (has('u') ? 0 : now.getTimezoneOffset() * 60_000),
  ).toISOString();
  const spans = {
    Y: [0, 4],
    m: [5, 7],
    d: [8, 10],
    H: [11, 13],
    M: [14, 16],
    S: [17, 19],
    F: [0, 10],
    T: [11, 19],
  };
  const text = format.slice(1).replace(/%(.)/g, (code, letter: string) => {
    const span = new Map(Object.entries(spans)).get(letter);
    if (span) return iso.slice(...span);
    if (letter !== 's') throw new Unsupported(`date ${code} without git's own programs`);
    return String(Math.floor(Number(now) / 1000));
  });
  return print(shell, `${text}\n`);
}

function transfer({ operands, at }: Arguments, move: (from: string, to: string) => void): void {
  const target = at(operands.at(-1) ?? '');
  const isFolder = statOfTarget(target)?.isDirectory();
  if (operands.length < 2 || (operands.length > 2 && !isFolder))
    throw new Error('Name one file and its copy, or files and a folder.');
  for (const source of operands.slice(0, -1))
    move(at(source), isFolder ? join(target, basename(source)) : target);
}

export const UTILITIES = byEachName<Tool>({
  cat: tool('u', (given) =>
    (given.operands.length > 0 ? given.operands : ['-']).map((name) =>
      print(given.shell, contentOf(name, given)),
    ),
  ),
  tee: tool('a', (given) => {
    const bytes = contentOf('-', given);
    for (const name of given.operands)
      writeFileSync(given.at(name), bytes, { flag: given.has('a') ? 'a' : 'w' });
    print(given.shell, bytes);
  }),
  grep: tool('EFHinqv', grep),
  date: tool('u', date),
  sleep: tool('', ({ operands }) => pause(parseFloat(operands[0] ?? '0') * 1000)),
  basename: tool('', ({ operands: [path = '', ending], shell }) =>
    print(shell, `${basename(path, ending)}\n`),
  ),
  dirname: tool('', ({ operands: [path = ''], shell }) => print(shell, `${dirname(path)}\n`)),
  mkdir: tool('p', ({ has, operands, at }) =>
    operands.map((name) => mkdirSync(at(name), { recursive: has('p') })),
  ),
  touch: tool('', ({ operands, at }) => {
    for (const path of operands.map(at)) {
      appendFileSync(path, '');
      utimesSync(path, new Date(), new Date());
    }
  }),
  rm: tool('rRf', ({ has, operands, at }) => {
    // An unset variable leaves an empty name, which must not stand for the current folder.
    const refused = operands.find(
      (name) =>
        /(?:^|[\\/])\.{1,2}[\\/]*$/.test(name) ||
        (name === '' ? !has('f') : dirname(at(name)) === at(name)),
    );
    if (refused !== undefined) throw new Error(`Refusing to remove "${refused}".`);
    for (const name of operands.filter(Boolean))
      rmSync(at(name), { recursive: has('rR'), force: has('f') });
  }),
  cp: tool('rRf', (given) =>
    transfer(given, (from, to) => cpSync(from, to, { recursive: given.has('rR') })),
  ),
  mv: tool('f', (given) => transfer(given, renameSync)),
});
