// The ways to read a file of secrets that show none of them.
import { basename, dirname, join } from 'node:path';
import { statOf, statOfTarget, textOfFile } from '../base/file-stats';
import { isComputed } from '../shell/computed';
import { codeOf, isInterpreter } from '../shell/inline-code';
import { has, valuesOf } from '../shell/options';
import type { CallReading, Command, PathUse } from '../shell/reading';
import { programsOf } from '../shell/written-by-flags';
import { isSecretPath } from './secret-paths';

const MAX_BYTES = 100_000;
const SEARCHES = /^(?:e?grep|fgrep|rg)$/;
/** A setting whose value ends on its line, or a comment without a word that looks like a key. */
const SETTING = /^\s*(?:(?:export )?[A-Za-z_][\w.]{0,60} ?=(?!=*$)|[A-Z_]+=$|#(?![^=]*\S{20})|$)/;

/** Whether the read shows the agent no secret, and puts none where it would not be guarded. */
export function showsNothing(use: PathUse, reading: CallReading): boolean {
  const { command } = use;
  if (!command || use.how === 'mention') return false;
  const written = reading.writes.filter((write) => write.command === command);
  if (command.program === 'cp' || command.program === 'mv') return staysGuarded(written, reading);
  if (command.program === 'sed' && has(command, 'in-place'))
    return (
      written.every(({ how }) => how === 'edit') && !programsOf(command).join().includes('/dev/')
    );
  if (command.isExported || /^(?:source|\.)$/.test(command.program))
    return isOnlyLoaded(command, reading) && holdsSettings(use);
  for (let reader: Command | undefined = command; reader; reader = reader.pipesInto) {
    if (onlyCounts(reader)) return true;
    if (printsNames(reader)) return holdsSettings(use);
    const passesLinesOn =
      /^(?:cat|sort|uniq|head|tail)$/.test(reader.program) ||
      (SEARCHES.test(reader.program) && !has(reader, 'o', 'only-matching', 'replace'));
    const isCut = has(reader, 'bytes');
    if (!passesLinesOn || isCut || reading.writes.some((write) => write.command === reader)) break;
  }
  return false;
}

function onlyCounts(command: Command): boolean {
  if (command.program === 'wc') return !has(command, 'files0-from');
  return SEARCHES.test(command.program) && has(command, 'quiet', 'count', 'files-with-matches');
}

/** Whether it prints each line only up to its `=`. */
function printsNames(command: Command): boolean {
  const only = (flag: string): string => valuesOf(command, flag).join();
  const [script = '', another] = programsOf(command);
  switch (command.program) {
    case 'cut':
      return only('delimiter') === '=' && only('fields') === '1' && !has(command, 'complement');
    case 'sed':
      return another === undefined && /^s\/=\.[*+]\$?\/[^/&\\]*\/g?$/.test(script);
    case 'awk':
      return only('field-separator') === '=' && /^\{ ?print \$1 ?\}$/.test(script);
    case 'grep':
      return (
        has(command, 'o') &&
        !has(command, 'regexp', 'file') &&
        /^\^\[(?:\^=|(?:A-Z|a-z|0-9|_)+)\](?:\*|\\?\+)=?$/.test(command.operands[0] ?? '')
      );
    default:
      return false;
  }
}

/** Whether the file is plain `NAME=value` lines, so that no secret stands before an `=`. */
function holdsSettings({ path, command }: PathUse): boolean {
  const stats = command?.isElsewhere ? undefined : statOfTarget(path);
  if (!stats?.isFile() || stats.size > MAX_BYTES) return false;
  return (
    textOfFile(path)
      ?.split(/\r?\n/)
      .every((line) => SETTING.test(line)) ?? false
  );
}

/** As in `source .env && npm test`: programs get the variables, and the line does not use or list them. */
function isOnlyLoaded(loader: Command, { commands, writes, unreadable }: CallReading): boolean {
  const rest = commands.slice(commands.indexOf(loader) + 1);
  const later = rest.filter(({ isExported }) => !isExported);
  if (loader.isExported) later.shift();
  const mayShow = (command: Command): boolean =>
    /^(?:env|printenv|export|declare|typeset|eval|envsubst|awk|jq)$/.test(command.program) ||
    (command.program === 'set' && !/^[-+][ae]$/.test(command.args.join(' '))) ||
    (isInterpreter(command.program) && codeOf(command) !== undefined) ||
    [...command.args, ...command.assignments].some(isComputed) ||
    (isComputed(command.input ?? '') && !commands.some(({ pipesInto }) => pipesInto === command));
  const traces = ({ program, args }: Command): boolean =>
    /^(?:set|(?:ba|z)?sh)$/.test(program) && args.some((word) => /^-\w*[xv]|^xtrace$/.test(word));
  return (
    unreadable === undefined &&
    later.length > 0 &&
    !later.some(mayShow) &&
    !commands.some(traces) &&
    !writes.some(({ command }) => command?.isExported)
  );
}

/** A copy beside the file under a secret's name, or under its own name at the top of another checkout. */
function staysGuarded(written: PathUse[], { commands, reads }: CallReading): boolean {
  const copies = written.filter(({ from }) => from !== undefined);
  const isGuarded = ({ path, from = '' }: PathUse): boolean =>
    isSecretPath(path) &&
    !isComputed(path) &&
    !reads.some((read) => read.path === path) &&
    (dirname(path) === dirname(from) ||
      (basename(path) === basename(from) &&
        [path, from].every((one) => statOf(join(dirname(one), '.git')))));
  const stages = commands.some(
    ({ program, operands }) => program === 'git' && operands[0] === 'add',
  );
  return copies.length > 0 && copies.every(isGuarded) && !stages;
}
