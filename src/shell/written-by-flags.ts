// The files that a program writes on the side, although its job is to read, print or start another.
import { readFind } from './find';
import { has, leadingOptions, valuesOf } from './options';
import type { Command } from './reading';
import { byEachName } from './table';
import { uses, type NamedUse } from './uses';

/** Finds `w file`. A substitution, an address and added text match too, so that a `w` in them does not. */
const SED_PART =
  /[sy]([^\w\s\\])(?:(?:\\.|(?!\1)[^\\\n])*\1){2}[gpiImM\d]*|\/(?:\\.|[^\\/\n])*\/|[aicr#](?:\\\n)?.*|[wW] *(.+)/g;
const AWK_WRITE = /\bprintf?\b[^;{}\n>]{0,200}(>>?) ?"([^"\n]{1,500})"/g;
const STREAMS = /^\/dev\/(?:null|tty|std(?:out|err)|fd\/\d+)$/;

type Rule = (command: Command) => NamedUse[];

export function writtenByFlags(command: Command): NamedUse[] {
  return (RULES.get(command.program)?.(command) ?? []).filter(({ path }) => !STREAMS.test(path));
}

/** The program that sed or awk is given in the line. */
export function programsOf(command: Command): string[] {
  return has(command, 'expression', 'file')
    ? valuesOf(command, 'expression')
    : command.operands.filter(Boolean).slice(0, 1);
}

const flags =
  (...names: string[]): Rule =>
  (command) =>
    uses('replace', valuesOf(command, ...names));

const RULES = byEachName<Rule>({
  'sort shuf iconv base64 tree': flags('output'),
  less: flags('log-file'),
  openssl: flags('out', 'keyout'),
  curl: flags('dump-header', 'cookie-jar', 'trace', 'trace-ascii', 'stderr'),
  wget: flags('output-file', 'save-cookies'),
  'uniq xxd': ({ operands }) => uses('replace', operands.slice(1, 2)),
  // A later `-o` belongs to the command that it starts.
  'time strace ltrace': ({ program, args }) =>
    uses('replace', valuesOf(leadingOptions(program, args), 'output')),
  find: ({ args }) => uses('replace', readFind(args).lists),
  sed: (command) =>
    programsOf(command).flatMap((text) =>
      uses(
        'replace',
        Array.from(text.slice(0, 2000).matchAll(SED_PART)).flatMap(([, , path]) => path ?? []),
      ),
    ),
  'awk gawk mawk': (command) =>
    programsOf(command).flatMap((text) =>
      Array.from(text.matchAll(AWK_WRITE)).flatMap(([, operator, path = '']) =>
        uses(operator === '>' ? 'replace' : 'edit', [path]),
      ),
    ),
});
