// From the paths in a call, which may be patterns or folders, to the files that a command can be handed.
import { basename, dirname, join } from 'node:path';
import { statOf, statOfTarget } from '../base/file-stats';
import { isInside } from '../base/paths';
import { isComputed, pathAt } from './computed';
import { DiskPaths, hasWildcard } from './disk-paths';
import { isRead, takesAway, type PathUse } from './reading';
import { setOf } from './table';

/** No agent waits longer for a shell line, so a file that last changed before is not the call's. */
const LONGEST_CALL_MS = 10 * 60_000;
const TRANSFERS = setOf('cp mv install scp rsync');
const DEVICE = /^\/(?:dev(?!\/shm\/)|proc)\//;

/** `before` takes a line at its word, `after` believes the disk, and `imagined` is after a call that nobody made. */
export type Moment = 'before' | 'after' | 'imagined';

interface TouchedFiles {
  files: string[];
  /** The uses that may stand for further files, whose names cannot be told. */
  untold: PathUse[];
}

/** A folder stands for the files in it only with `entersFolders`, or if the call has filled it. */
export function touchedFiles(
  uses: PathUse[],
  moment: Moment,
  entersFolders: boolean,
): TouchedFiles {
  const disk = new DiskPaths();
  const files = new Set<string>();
  const untold: PathUse[] = [];
  const isLeft = leftBy(uses, moment);
  for (const use of moment === 'after' ? uses.map(asDone) : uses) {
    const { path, how, command } = use;
    const isDone = moment !== 'before' && !isRead(use);
    if (DEVICE.test(path) || command?.program === 'mkdir' || (isDone && takesAway(use))) continue;
    if (isComputed(path)) {
      if (how !== 'mention') untold.push(use);
      continue;
    }
    // A name such as `[id].tsx` only looks like a pattern.
    const isPattern = hasWildcard(path) && !statOf(path);
    const matches = isPattern ? matchesOf(use, disk) : [];
    const isLiteral = matches.length === 0 && !/[*?]/.test(isPattern ? path : '');
    const isFresh = (file: string): boolean =>
      moment !== 'after' || !isDone || isChangedByCall(file);
    for (const name of isLiteral ? [path] : matches) {
      const stats = statOfTarget(name);
      if (!stats) {
        if (!isRead(use) && isLeft(name)) files.add(name);
      } else if (stats.isFile()) {
        if (isLiteral || isFresh(name)) files.add(name);
      } else if (!stats.isDirectory() || how === 'permissions') continue;
      else if (isDone ? isTransfer(use) : entersFolders && use.isDeep) {
        for (const file of disk.below(name))
          if (statOf(file)?.isFile() && isFresh(file)) files.add(file);
      } else if (isDone && (use.isDeep || !isPattern)) untold.push({ ...use, isDeep: true });
    }
    if (disk.isCutShort) untold.push(use);
  }
  return { files: [...files], untold };
}

/** Whether the call that has just run can be what last changed the file. */
export function isChangedByCall(file: string): boolean {
  return (statOfTarget(file)?.ctimeMs ?? 0) >= Date.now() - LONGEST_CALL_MS;
}

/** Whether a path can still be there for a hook, given all that the call writes. */
export function leftBy(writes: PathUse[], moment: Moment): (path: string) => boolean {
  const gone = writes.filter(takesAway).map(({ path }) => path);
  return (path) =>
    moment === 'before' ||
    statOfTarget(path) !== undefined ||
    (moment === 'imagined' && !gone.some((top) => isInside(top, path)));
}

/**
 * The use as it turned out, once the call has run. A copy or a move writes all that is below its target.
 * And after `mv old new` has renamed a folder, the line reads as though `old` had gone into `new`.
 */
export function asDone(use: PathUse): PathUse {
  const { path, command } = use;
  if (!command || !isTransfer(use)) return use;
  const [source = '', target = '', ...more] = command.operands.map((it) => pathAt(command.cwd, it));
  const wasFolder =
    statOf(source)?.isDirectory() ?? (command.program === 'mv' && !/[.*?[]/.test(basename(source)));
  const isRenamed = more.length === 0 && dirname(path) === target && wasFolder && !statOf(path);
  return { ...use, path: isRenamed ? target : path, isDeep: true };
}

/** Whether it is where a copy or a move goes. */
function isTransfer(use: PathUse): boolean {
  return TRANSFERS.has(use.command?.program ?? '') && !isRead(use) && !takesAway(use);
}

/** `cp *.py out` writes to `out` only the names that its sources have. */
function matchesOf({ path, command, how }: PathUse, disk: DiskPaths): string[] {
  const isCopy = command?.program === 'cp' && how !== 'read' && !hasWildcard(dirname(path));
  if (!isCopy) return disk.expand(path);
  return command.operands
    .filter((source) => basename(source) === basename(path) && !isComputed(source))
    .flatMap((source) => disk.expand(pathAt(command.cwd, source)))
    .map((source) => join(dirname(path), basename(source)));
}
