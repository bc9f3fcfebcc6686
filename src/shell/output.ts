// What a command would print, where that tells which files or which script come next.
import { tmpdir } from 'node:os';
import { basename, dirname } from 'node:path';
import { statOf } from '../base/file-stats';
import {
  COMPUTED,
  COMPUTED_NAME,
  DOWNLOADED,
  isComputed,
  isDownloaded,
  pathAt,
  SETUP,
} from './computed';
import { hasFileRule } from './file-use';
import { readFind } from './find';
import type { Findings } from './findings';
import { has, valuesOf } from './options';
import type { Command } from './reading';
import { byEachName, setOf } from './table';

const DOWNLOADERS = setOf('curl wget fetch http https xh');
const SETUP_VERB = /^(?:init|(?:shell|docker-)?env|hook|activate|export|completions?)$/;

type Printer = (command: Command, findings: Findings) => string | undefined;

export function outputOf(command: Command, findings: Findings): string {
  const { program, input = '' } = command;
  if (DOWNLOADERS.has(program)) return DOWNLOADED;
  findings.spend(input.length / 8);
  const known = PRINTERS.get(program)?.(command, findings);
  return known ?? (isDownloaded(input) ? DOWNLOADED : setsUp(command) ? SETUP : COMPUTED);
}

/** A tool's own command for that, or a script on disk, which could as well do itself what it prints. */
function setsUp({ program, name, operands, input }: Command): boolean {
  if (input !== undefined || hasFileRule(program) || isComputed(name)) return false;
  return (
    program === 'ssh-agent' ||
    operands.slice(0, 2).some((word) => SETUP_VERB.test(word)) ||
    (name.includes('/') && !/^(?:\/usr)?\/s?bin\//.test(name))
  );
}

/** The files that it fills with what it downloads, or with its input. */
export function downloadsOf(command: Command): [path: string, text: string][] {
  const { program, operands, cwd, input = COMPUTED } = command;
  if (program === 'tee') return operands.map((file) => [pathAt(cwd, file), input]);
  if (!DOWNLOADERS.has(program)) return [];
  const named = valuesOf(command, 'output', 'output-document');
  const keepsName = named.length === 0 && (program === 'wget' || has(command, 'remote-name'));
  const files = keepsName ? operands.map((url) => basename(url)) : named;
  return files.filter((file) => file !== '-').map((file) => [pathAt(cwd, file), DOWNLOADED]);
}

function printf({ args: [format = '', ...values] }: Command, findings: Findings): string {
  let text = '';
  let next = 0;
  do {
    findings.spend(format.length);
    text += format.replace(/%[-\d.]*[a-z]|\\[n0]/g, (code) =>
      code.startsWith('%') ? (values[next++] ?? '') : '\n',
    );
  } while (next > 0 && next < values.length);
  return text;
}

function topOfRepository(folder: string): string | undefined {
  if (statOf(`${folder}/.git`)) return folder;
  return dirname(folder) === folder ? undefined : topOfRepository(dirname(folder));
}

const PRINTERS = byEachName<Printer>({
  ': true false test [ mkdir rm touch set': () => '',
  echo: ({ args }) => {
    const text = args.slice(/^-[neE]+$/.test(args[0] ?? '') ? 1 : 0).join(' ');
    return `${/^-n?e/.test(args[0] ?? '') ? text.replaceAll('\\n', '\n') : text}\n`;
  },
  printf,
  cat: ({ operands, cwd, input }, findings) =>
    operands.length === 0
      ? input
      : operands.map((file) => findings.contentOf(pathAt(cwd, file))).join(''),
  tee: ({ input }) => input,
  // These only leave lines out.
  'sort uniq head tail': ({ operands, input }) => (operands.length === 0 ? input : undefined),
  grep: (command) =>
    command.operands.length === 1 && !has(command, 'o', 'count') ? command.input : undefined,
  pwd: ({ cwd }) => `${cwd}\n`,
  mktemp: (command) => {
    const [template] = command.operands;
    const [folder = template === undefined || has(command, 't') ? tmpdir() : command.cwd] =
      valuesOf(command, 'tmpdir');
    return `${pathAt(folder, template ?? 'tmp.XXXXXX')}\n`;
  },
  'which command': ({ operands: [name] }) => name,
  'realpath readlink': ({ operands: [name], cwd }) => name && pathAt(cwd, name),
  find: ({ args }) => `${readFind(args).found.join('\n')}\n`,
  ls: ({ operands }) =>
    operands.every((word) => word.includes('*')) ? `${operands.join('\n') || '*'}\n` : undefined,
  git: (command) => {
    if (has(command, 'show-current', 'abbrev-ref')) return `${COMPUTED_NAME}\n`;
    const asksForTop = has(command, 'show-toplevel') && !isComputed(command.cwd);
    return asksForTop ? topOfRepository(command.cwd) : undefined;
  },
});
