// The guards look at the disk before a line runs. This tells what its earlier commands will have changed.
import { basename, join, relative, sep } from 'node:path';
import { statOf } from '../base/file-stats';
import { compileName } from '../base/glob';
import { isInside } from '../base/paths';
import { isComputed, pathAt } from '../shell/computed';
import { hasWildcard } from '../shell/disk-paths';
import { gitFolderOf } from '../shell/git-file-use';
import { has } from '../shell/options';
import { takesAway, type CallReading, type Command, type PathUse } from '../shell/reading';

/** Only so many of a line's first commands, writes and moves are followed, which keeps the work linear. */
const MAX_LOOK_BACK = 200;

type Transfer = PathUse & { from: string };

export class LineEffects {
  private readonly places: Map<Command | undefined, number>;
  private readonly moves: Transfer[];

  constructor(readonly reading: CallReading) {
    this.places = new Map(reading.commands.map((command, index) => [command, index]));
    this.moves = reading.writes.filter(isTransfer).filter((use) => !isCopy(use));
  }

  /** The commands before this one that run on this machine, in order. */
  before(command: Command | undefined): Command[] {
    return this.reading.commands
      .slice(0, Math.min(this.places.get(command) ?? 0, MAX_LOOK_BACK))
      .filter(({ isElsewhere }) => !isElsewhere);
  }

  writesBefore(command: Command | undefined): PathUse[] {
    return this.earlier(this.reading.writes, command);
  }

  hasRead(path: string, command: Command | undefined): boolean {
    return this.earlier(this.reading.reads, command).some((use) => use.path === path);
  }

  /** Whether the path is not there yet, and an earlier command makes it or a folder around it. */
  hasMade(path: string, command: Command | undefined): boolean {
    if (isComputed(path) || command?.isElsewhere || !this.isAbsent(path, command)) return false;
    const written = this.writesBefore(command).filter((use) => !takesAway(use));
    return [...written.map((use) => use.path), ...this.repositoriesBefore(command)].some(
      (made) => isInside(path, made) || (isInside(made, path) && this.isAbsent(made, command)),
    );
  }

  /** The top of the repository that an earlier command makes around this path, in a new folder. */
  newRepositoryAt(path: string, command: Command | undefined): string | undefined {
    if (isComputed(path) || command?.isElsewhere || this.originsOf(path, command).length > 0)
      return undefined;
    return this.repositoriesBefore(command).find(
      (top) => isInside(top, path) && this.isAbsent(top, command),
    );
  }

  /** Where the things lie now that earlier commands move to this path or below it, or link it to. */
  originsOf(path: string, asker: Command | undefined): string[] {
    const wanted = path.split(sep);
    return this.earlier(this.moves, asker).flatMap(({ path: target, from, command }) => {
      const names = target.split(sep);
      if (!mayOverlap(wanted, names)) return [];
      const rest = wanted.slice(names.length);
      // Removing a link leaves what it points to.
      return command?.program === 'ln' && rest.length === 0 ? [] : join(from, ...rest);
    });
  }

  /** Whether an earlier command copies or moves the file to a place that the line leaves alone. */
  hasKept(path: string, command: Command | undefined): boolean {
    const { writes } = this.reading;
    return this.writesBefore(command)
      .filter(isTransfer)
      .filter((use) => use.how === 'replace' && isInside(use.from, path))
      .filter((use) => !/^(?:ln|rsync)$/.test(use.command?.program ?? ''))
      .some((use) => {
        const copy = join(use.path, relative(use.from, path)).split(sep);
        const isUndone = (other: PathUse): boolean =>
          other !== use &&
          other.command?.program !== 'mkdir' &&
          mayOverlap(other.path.split(sep), copy);
        return !writes.some(isUndone);
      });
  }

  private isAbsent(path: string, command: Command | undefined): boolean {
    // That removal is judged by itself.
    const removes = (use: PathUse): boolean => use.how === 'remove' && isInside(use.path, path);
    return !statOf(path) || this.writesBefore(command).some(removes);
  }

  private repositoriesBefore(command: Command | undefined): string[] {
    const copies = this.writesBefore(command)
      .filter(isTransfer)
      .filter((use) => isCopy(use) && statOf(join(use.from, '.git'))?.isDirectory());
    return [...this.before(command).flatMap(repositoryMadeBy), ...copies.map(({ path }) => path)];
  }

  private earlier<Use extends PathUse>(uses: Use[], command: Command | undefined): Use[] {
    const end = this.places.get(command) ?? 0;
    return uses
      .slice(0, MAX_LOOK_BACK)
      .filter((use) => (this.places.get(use.command) ?? -1) < end && !use.command?.isElsewhere);
  }
}

function repositoryMadeBy(command: Command): string[] {
  const { program, operands } = command;
  if (program !== 'git' && !(program === 'gh' && operands[0] === 'repo')) return [];
  const [verb, first, second] = operands.slice(program === 'gh' ? 1 : 0);
  const at = (name: string): string[] => [pathAt(gitFolderOf(command), name)];
  if (has(command, 'git-dir', 'separate-git-dir')) return [];
  if (verb === 'init') return at(first ?? '.');
  if (verb === 'clone' && first) return at(second ?? basename(first, '.git'));
  return verb === 'worktree' && first === 'add' && second ? at(second) : [];
}

/** Whether one path may be the other or lie below it. Either may have wildcards. */
function mayOverlap(a: string[], b: string[]): boolean {
  const fits = (pattern: string, name: string): boolean =>
    hasWildcard(pattern) && compileName(pattern)(name);
  for (const [index, name] of a.entries()) {
    const other = b[index];
    if (other === undefined) return true;
    if (name === '**') return b.slice(index).some((one) => mayOverlap(a.slice(-1), [one]));
    if (name !== other && !fits(name, other) && !fits(other, name)) return false;
  }
  return true;
}

function isTransfer(use: PathUse): use is Transfer {
  return use.from !== undefined;
}

function isCopy({ command }: Transfer): boolean {
  return (
    !/^(?:mv|git|ln)$/.test(command?.program ?? '') && !command?.flags.has('remove-source-files')
  );
}
