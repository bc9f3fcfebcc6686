// A pattern such as `git push --force` names a program, flags that must be there, and operands.
import { basename } from 'node:path';
import { matchSequence, type Part } from '../base/wildcards';
import { COMPUTED, COMPUTED_NAME, isComputed } from './computed';
import { has, optionsOf, type Options } from './options';
import type { Command } from './reading';
import { SUBCOMMAND_ALIASES } from './spellings';
import { setOf } from './table';

export type Match = 'yes' | 'maybe' | 'no';

interface CommandPattern extends Options {
  program: string;
  /** As it was written, if it has a wildcard. That may span words and flags. */
  whole?: string;
}

/** Their first operand is a file like any other, and no subcommand. */
const TAKE_FILES =
  setOf(`rm rmdir cp mv ln cat head tail touch mkdir chmod chown tee sed grep rg kill
  curl wget scp rsync dd tar`);

export function parsePattern(text: string): CommandPattern {
  const words = Array.from(
    text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    ([word, double, single]) => double ?? single ?? word,
  );
  const program = basename(words[0] ?? '');
  const whole = text.includes('*') ? words.join(' ') : undefined;
  return { program, whole, ...optionsOf(program, words.slice(1)) };
}

/** Of entries that may each be a command or a path, the commands. `old/**` would name every program. */
export function commandsAmong(entries: string[]): string[] {
  return entries.filter((entry) => !/^\S*\*|^\S*\/\S*$/.test(entry));
}

/** Errs towards a match. Flags may stand anywhere, and operands between the pattern's own. */
export function matchLoosely(pattern: CommandPattern, command: Command): Match {
  if (pattern.whole && fits(pattern.whole, [command.program, ...command.args].join(' ')))
    return 'yes';
  const unversioned = command.program.replace(/^(pip|python)[\d.]+$/, '$1');
  if (!fits(pattern.program, command.program) && pattern.program !== unversioned) return 'no';
  const operands = isStartPoint(pattern, command) ? command.operands.slice(0, 1) : command.operands;
  const starts = TAKE_FILES.has(command.program) ? [0] : possibleStarts(command);
  const isFree = TAKE_FILES.has(command.program);
  const hasOperands = (test: (wanted: string, word: string) => boolean): boolean => {
    const parts = pattern.operands.flatMap((wanted): Part[] => [
      (word) => test(wanted, word),
      'many',
    ]);
    if (isFree || parts.length === 0) parts.unshift('many');
    return starts.some((start) => matchSequence(parts, operands.slice(start)));
  };
  const hasFlags = hasFlagsOf(pattern, command);
  const isSame = (wanted: string, word: string): boolean =>
    fits(wanted, word) || SUBCOMMAND_ALIASES.get(`${command.program}:${word}`) === wanted;
  if (hasFlags && hasOperands(isSame)) return 'yes';
  // A word that starts with a computed part can be any flag or operand.
  const isOpen = operands
    .slice(0, command.beforeDashes)
    .some((word) => word.startsWith(COMPUTED) && !word.startsWith(COMPUTED_NAME));
  const mayFit = (wanted: string, word: string): boolean =>
    fits(wanted, word) || (isComputed(word) && wanted.startsWith(word.split(COMPUTED)[0] ?? ''));
  const mayHaveOperands = operands[0]?.startsWith(COMPUTED) === true || hasOperands(mayFit);
  return (hasFlags || isOpen) && mayHaveOperands ? 'maybe' : 'no';
}

/** Errs against a match, for what lets a command through: the pattern's operands must come first. */
export function matchesStrictly(pattern: CommandPattern, command: Command): boolean {
  return (
    fits(pattern.program, command.program) &&
    hasFlagsOf(pattern, command) &&
    pattern.operands.every((wanted, index) => fits(wanted, command.operands[index] ?? COMPUTED))
  );
}

/** `git checkout -b topic main` only starts from `main`, and is no `git checkout main`. */
function isStartPoint(pattern: CommandPattern, command: Command): boolean {
  const makesBranch = (options: Options): boolean => has(options, 'b', 'create');
  return (
    command.program === 'git' &&
    /^(?:checkout|switch)$/.test(command.operands[0] ?? '') &&
    makesBranch(command) &&
    !makesBranch(pattern) &&
    !pattern.whole
  );
}

/** Where the subcommand may stand, as what follows an unknown flag may be that flag's value. */
function possibleStarts({ doubtful }: Command): number[] {
  const starts = [0];
  while (starts.length < 8 && doubtful.has(starts.length - 1)) starts.push(starts.length);
  return starts;
}

function hasFlagsOf({ flags }: CommandPattern, command: Command): boolean {
  return [...flags].every(
    ([name, wanted]) =>
      (has(command, name) || isImplied(name, command)) &&
      wanted.every((value) => {
        const given = command.flags.get(name) ?? [];
        return (given.length > 0 ? given : command.operands).some((word) => fits(value, word));
      }),
  );
}

function isImplied(flag: string, command: Command): boolean {
  const [subcommand, ...rest] = command.program === 'git' ? command.operands : [];
  if (subcommand === 'branch')
    return has(command, 'D')
      ? /^(?:delete|force)$/.test(flag)
      : flag === 'D' && has(command, 'delete') && has(command, 'force');
  const mark = subcommand === 'push' && (flag === 'force' ? '+' : flag === 'delete' && ':');
  return mark !== false && rest.some((word) => word.startsWith(mark));
}

/** `*` stands for any text. */
function fits(wanted: string, word: string): boolean {
  if (!wanted.includes('*')) return plainPath(wanted) === plainPath(word);
  const parts = Array.from(wanted, (char): Part => (char === '*' ? 'many' : (one) => one === char));
  return matchSequence(parts, Array.from(word));
}

/** Without a leading `./` or a trailing slash. */
export function plainPath(word: string): string {
  return word.replace(/^\.\/(?=.)|(?<=.)\/$/g, '');
}
