import { isInside, realPath } from '../../base/paths';
import { isComputed, pathAt } from '../../shell/computed';
import { has, valuesOf } from '../../shell/options';
import type { CallReading, Command } from '../../shell/reading';
import { LineEffects } from '../line-effects';
import { objectionsTo, type Objection, type Place } from '../objection';
import { DATABASES } from './databases';
import { diskRule } from './disks';
import { isTemporary } from './file-kinds';
import { lostFiles } from './files';
import { exportsThatSkipHooks, harmsOfGit, OTHER_VERSION_CONTROL } from './git';
import { machineRule } from './machine';
import { Removals } from './removals';
import { Repositories } from './repositories';
import { SERVICES } from './services';

const TABLES = [OTHER_VERSION_CONTROL, DATABASES, SERVICES];

export async function* destructiveCommands(
  reading: CallReading,
  place: Place,
): AsyncIterable<Objection> {
  const commands = reading.commands.filter(
    (command) => !isRehearsal(command) && !opensScratchDatabase(command, place.root),
  );
  for (const command of commands.filter(({ runsDownload }) => runsDownload))
    yield {
      command,
      harm: 'would run a download that nobody has read',
      instead: 'Save it to a file and read it first, or use a package manager.',
    };
  yield* objectionsTo(commands, diskRule);
  yield* objectionsTo(commands, machineRule);
  yield* exportsThatSkipHooks(commands);
  for (const table of TABLES) yield* objectionsTo(commands, (program) => table.get(program));
  const line = new LineEffects(reading);
  const repositories = new Repositories();
  const removals = new Removals(place.root, repositories);
  for (const command of commands.filter(({ program }) => program === 'git'))
    for (const harm of await harmsOfGit({ command, line, repositories, removals }))
      if (harm) yield { ...harm, command };
  yield* lostFiles(line, place.root, removals);
}

function opensScratchDatabase(
  { program, operands, cwd, isElsewhere, input = '' }: Command,
  root: string,
): boolean {
  const [file] = /^(?:sqlite3|duckdb)$/.test(program) && !isElsewhere ? operands : [];
  if (file === undefined || /attach|\.open/i.test([...operands, input].join(' '))) return false;
  const path = pathAt(cwd, file);
  return (
    !isComputed(path) &&
    !isInside(realPath(root), realPath(path)) &&
    isTemporary(realPath(path), realPath(root))
  );
}

function isRehearsal(command: Command): boolean {
  const isOff = valuesOf(command, 'dry-run').some((value) => /^(?:none|false)$/.test(value));
  return (
    (!isOff && has(command, 'dry-run', 'dryrun', 'help', 'what-if', 'preview-only', 'pretend')) ||
    // For these, `-h` is short for halting.
    (command.args.at(-1) === '-h' &&
      !/^(?:shutdown|halt|reboot|poweroff)$/.test(command.program)) ||
    command.operands[0] === 'help'
  );
}
