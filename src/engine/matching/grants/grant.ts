// A grant is for the whole call, so it must not reach anything that its rule did not name.
import { basename } from 'node:path';
import { textAt } from '../../../base/json';
import { quote } from '../../../base/suggest';
import type { HookEvent } from '../../../model/events/event';
import type { Hook } from '../../../model/hooks/hook';
import { matchesStrictly, parsePattern } from '../../../shell/command-pattern';
import { isComputed, pathAt } from '../../../shell/computed';

import { isInterpreter } from '../../../shell/inline-code';
import type { CallReading, Command } from '../../../shell/reading';
import { startedBy } from '../../../shell/wrappers';
import { fits, uncoveredArgument, type Surroundings } from './further-arguments';
import { readPlainLine, type PlainLine } from './plain-line';
import { Project } from './project';

const RUNS_INPUT = /^(?:(?:ba|da|z|k|fi|a)?sh|ssh|xargs|parallel|sqlite3|psql|mysql|ed|ex|patch)$/;
const OUTSIDE = 'The call reaches outside the project.';

/** Why a rule that allows does not cover the call, as a sentence. Its globs are tested elsewhere. */
export function gapInGrant(hook: Hook, event: HookEvent, reading: CallReading): string | undefined {
  const project = new Project(event);
  const line = 'tool_input' in event ? textAt(event.tool_input, 'command') : undefined;
  if (hook.writes && !reading.writes.every(({ path }) => project.holdsPath(path, hook.writes)))
    return OUTSIDE;
  if (hook.commands) return gapInLine(hook, line ?? '', reading, project);
  if (reading.commands.length > 0 || (line !== undefined && /[<>]/.test(line)))
    return 'It allows a shell line only by its "commands".';
  if (reading.writes.length > 0 && !hook.writes)
    return 'The call writes a file, and it has no "writes".';
  return reading.reads.every(({ path }) => project.holdsPath(path, hook.reads))
    ? undefined
    : OUTSIDE;
}

function gapInLine(
  hook: Hook,
  line: string,
  { commands, writes }: CallReading,
  project: Project,
): string | undefined {
  const plain = readPlainLine(line);
  if (!plain || commands.some(({ args }) => args.some(isComputed)))
    return 'It allows no line that sets or uses a variable, or has a substitution, a loop or a function.';
  if (plain.redirectsIntoFile && !hook.writes)
    return 'The call writes a file, and it has no "writes".';
  if (commands.every(({ name }) => name === 'cd'))
    return 'Its "commands" do not match all of the call.';
  /** What a grant such as `npx tsc` says of the command that its program starts. */
  let inner: string[] = [];
  for (const command of commands) {
    const around = surroundingsOf(command, hook, plain, project);
    if (!project.holdsPath(command.cwd) || !plain.inputs.every((word) => around.holds(word)))
      return OUTSIDE;
    if (command.name === 'cd') {
      const [folder = '-', another] = command.args;
      if (folder.startsWith('-') || another !== undefined || !around.holds(folder)) return OUTSIDE;
      continue;
    }
    const grants = [...(hook.commands ?? []).map(wordsOf), ...(inner.length > 0 ? [inner] : [])];
    const results = grants.flatMap((words) => cover(words, command, around) ?? []);
    const covered = results.find(({ uncovered }) => uncovered === undefined);
    if (!covered) {
      const word = results[0]?.uncovered;
      return word === undefined
        ? 'Its "commands" do not match all of the call.'
        : `Its "commands" do not cover ${quote(word)}, which might write, run something else or leave the project. To allow it, name it there.`;
    }
    inner = covered.inner;
  }
  return writes.some(({ path }) => project.leadsOut(path, hook.writes)) ? OUTSIDE : undefined;
}

/** Undefined if the grant is for another command. */
function cover(
  [name = '', ...named]: string[],
  command: Command,
  around: Surroundings,
): { uncovered: string | undefined; inner: string[] } | undefined {
  const { program, args } = command;
  // `./npm` is not `npm`.
  const isSame = command.name === program ? fits(basename(name), program) : name === command.name;
  if (!isSame || command.assignments.length > 0) return undefined;
  const own = args.slice(0, args.length - startedWords(command));
  const start = named.indexOf(args[own.length] ?? '');
  const [outer, inner] = start < 0 ? [named, []] : [named.slice(0, start), named.slice(start)];
  const pattern = parsePattern([program, ...outer].map(quoted).join(' '));
  const isWrapper = own.length < args.length;
  if (
    isWrapper
      ? !outer.every((word) => own.includes(word) || word === '*')
      : !matchesStrictly(pattern, command)
  )
    return undefined;
  const runsInput = RUNS_INPUT.test(program) || (isInterpreter(program) && args.length === 0);
  if (runsInput && command.input !== undefined) return { uncovered: 'its input', inner };
  // What a script does to its shell's variables is in no reading.
  const startsScript = startedBy(command, () => undefined).some((one) => 'script' in one);
  if (startsScript && named.some((word) => word.includes('*')))
    return { uncovered: 'its script', inner };
  const wanted = isWrapper ? outer.filter((word) => word !== '*') : outer;
  return { uncovered: uncoveredArgument(program, own, wanted, around), inner };
}

/** How many of its last words are another command, which the reading lists next. */
function startedWords(command: Command): number {
  const [only, another] = startedBy(command, () => undefined);
  if (!only || another || !('argv' in only) || only.takesInput) return 0;
  const end = command.args.slice(-only.argv.length);
  return only.argv.every((word, index) => word === end[index]) ? only.argv.length : 0;
}

function surroundingsOf(
  { cwd }: Command,
  { reads, writes }: Hook,
  { globs }: PlainLine,
  project: Project,
): Surroundings {
  return {
    holds: (word, isWritten) =>
      project.holdsWord(cwd, word, isWritten ? writes : reads) &&
      (!isWritten || writes !== undefined || project.isOrdinary(pathAt(cwd, word))),
    isGlob: (word) => globs.has(word),
  };
}

function wordsOf(pattern: string): string[] {
  return Array.from(
    pattern.matchAll(/"([^"]*)"|'([^']*)'|\S+/g),
    ([word, double, single]) => double ?? single ?? word,
  );
}

function quoted(word: string): string {
  return word.includes('"') ? `'${word}'` : `"${word}"`;
}
