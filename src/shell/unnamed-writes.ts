// The files that a line's formatters and package managers rewrite, which only the disk can tell.
// They are no part of a reading, so that nothing is granted by them.
import { dirname, extname, join } from 'node:path';
import { statOfTarget, textOfFile } from '../base/file-stats';
import { compileGlobs } from '../base/glob';
import { textAt } from '../base/json';
import { isInside, relativePosix } from '../base/paths';
import { singleQuoted } from '../base/single-quoted';
import { unlessThrown } from '../base/unless-thrown';
import { isComputed, pathAt } from './computed';
import { DiskPaths, hasWildcard } from './disk-paths';
import { has, valuesOf } from './options';
import { readCall } from './read-call';
import type { CallReading, Command } from './reading';
import { FORMATTERS, PACKAGE_MANAGERS, type Formatter } from './rewriting-tools';
import { setOf } from './table';
import { isChangedByCall, type Moment } from './touched-files';

/** A checkout or an install writes a manifest and its lock file within this time of each other. */
const TOGETHER_MS = 2000;
const MAX_SCRIPTS = 32;
const EXCLUDES = /^--(?:(?:extend-)?exclude|ignore-pattern|ignore|(?:extend-)?skip)(?:=(.*))?$/;
/** Go writes `./...` for a folder with all below it. */
const GO_TREE = /\.\.\.$/;
const SUBCOMMANDS = setOf('format fmt fix check lint run clippy');
/** Every formatter leaves these alone. */
const INSTALLED = ['.venv', 'venv', '.tox', '.terraform'];

interface UnnamedWrites {
  files: string[];
  /** The endings of which there may be more files, as a path is computed or a folder is too large to list. */
  openEndings: string[];
}

export function unnamedWrites(reading: CallReading, moment: Moment): UnnamedWrites {
  const disk = new DiskPaths();
  const files = new Set<string>();
  const tools = reading.commands.filter(
    (command) =>
      (FORMATTERS.has(command.program) || PACKAGE_MANAGERS.has(command.program)) &&
      !command.isElsewhere &&
      !has(command, 'help', 'version', 'dry-run'),
  );
  const followed = new Set<string>();
  const openEndings = new Set<string>();
  for (const tool of tools) {
    for (const file of packageFiles(tool, reading, moment)) files.add(file);
    for (const command of withScripts(tool, followed)) {
      const formatter = FORMATTERS.get(command.program);
      if (!formatter?.rewrites(command)) continue;
      const isOpen = [command.cwd, ...command.operands].some(isComputed);
      for (const file of isOpen ? [] : formatted(command, formatter, disk)) files.add(file);
      if (isOpen || disk.isCutShort)
        for (const ending of setOf(formatter.endings)) openEndings.add(ending);
    }
  }
  return {
    files: moment === 'after' ? [...files].filter(isChangedByCall) : [...files],
    openEndings: [...openEndings],
  };
}

function packageFiles(command: Command, { writes }: CallReading, moment: Moment): string[] {
  const manager = PACKAGE_MANAGERS.get(command.program);
  const folder = folderOf(command);
  const isKept = has(command, 'global', 'g', 'no-save', 'frozen', 'frozen-lockfile', 'locked');
  if (!manager || isKept || has(command, 'immutable') || isComputed(folder)) return [];
  const words = command.operands.join(' ');
  const changes = manager.changes.test(words);
  if (!changes && !manager.installs?.test(words)) return [];
  const manifest = nearest(folder, [manager.manifest]) ?? join(folder, manager.manifest);
  const lock = nearest(folder, manager.locks) ?? join(dirname(manifest), manager.locks[0] ?? '');
  const locks = has(command, 'no-package-lock', 'no-lockfile') ? [] : [lock];
  const onlyLocks = /^(?:update|dedupe|audit|generate-lockfile)\b/.test(words);
  if (changes) return onlyLocks && command.program !== 'pnpm' ? locks : [manifest, ...locks];
  const [wanted = 0, locked = 0] = [manifest, lock].map((file) => statOfTarget(file)?.mtimeMs);
  const isOutdated =
    wanted > locked + TOGETHER_MS ||
    writes.some(({ path }) => path === manifest || path === lock) ||
    has(command, 'upgrade', 'upgrade-package', 'package-lock-only', 'lockfile-only');
  return isOutdated || moment === 'after' ? locks : [];
}

function folderOf(command: Command): string {
  return valuesOf(command, 'prefix', 'dir', 'cwd', 'directory', 'project').reduce(
    pathAt,
    command.cwd,
  );
}

/** The first of these files in the folder or above it, within its repository. */
function nearest(folder: string, names: string[]): string | undefined {
  const found = names.map((name) => join(folder, name)).find(statOfTarget);
  const isTop = dirname(folder) === folder || statOfTarget(join(folder, '.git'));
  return found ?? (isTop ? undefined : nearest(dirname(folder), names));
}

/** The command, and what it starts as a script of `package.json` or as a package's program. */
function withScripts(command: Command, followed: Set<string>): Command[] {
  const { program, operands, args } = command;
  const folder = folderOf(command);
  const runsScripts = PACKAGE_MANAGERS.get(program)?.manifest === 'package.json';
  const name = operands[0] === 'run' ? operands[1] : program === 'npm' ? undefined : operands[0];
  if (!runsScripts || name === undefined || isComputed(folder) || followed.size >= MAX_SCRIPTS)
    return [command];
  const manifest = nearest(folder, ['package.json']);
  const json = manifest && unlessThrown((): unknown => JSON.parse(textOfFile(manifest) ?? ''));
  const script = textAt(json, 'scripts', name) ?? (FORMATTERS.has(name) ? name : undefined);
  const key = [folder, ...args].join('\0');
  if (script === undefined || followed.has(key)) return [command];
  followed.add(key);
  const further = args
    .slice(args.indexOf(name) + 1)
    .filter((word) => word !== '--')
    .map(singleQuoted);
  const { commands } = readCall({
    tool_name: 'Bash',
    tool_input: { command: [script, ...further].join(' ') },
    cwd: manifest ? dirname(manifest) : folder,
  });
  return commands.flatMap((inner) => withScripts(inner, followed));
}

function formatted(command: Command, formatter: Formatter, disk: DiskPaths): string[] {
  const { args, operands, cwd, doubtful } = command;
  const excluded = args.flatMap((word, index) => {
    const [flag, attached] = EXCLUDES.exec(word) ?? [];
    if (flag !== undefined) return (attached ?? args[index + 1] ?? '').split(',');
    return word.startsWith('!') ? word.slice(1) : [];
  });
  const isIgnored = ignoreTest(cwd, [excluded, INSTALLED], formatter.ignoreFiles);
  const endings = setOf(formatter.endings);
  const isHandled = (path: string): boolean => endings.has(extname(path).slice(1));
  const targets = operands
    .filter((word, index) => !(index === 0 && SUBCOMMANDS.has(word)) && !word.startsWith('!'))
    .filter((word) => !word.split(',').every((part) => excluded.includes(part)))
    .map((word) => ({ word, path: pathAt(cwd, word.replace(GO_TREE, '.')) }))
    // What follows an unknown flag may be its value, such as a file of settings.
    .filter(
      ({ word, path }) =>
        !doubtful.has(operands.indexOf(word)) ||
        hasWildcard(word) ||
        isHandled(path) ||
        statOfTarget(path)?.isDirectory(),
    );
  const below = (folder: string): string[] =>
    disk.below(folder, isIgnored).filter((path) => isHandled(path));
  if (targets.length === 0) return command.input === undefined ? below(cwd) : [];
  return targets.flatMap(({ word, path }) => {
    const stats = statOfTarget(path);
    if (stats) return stats.isDirectory() ? below(path) : path;
    if (!/[*?[{]/.test(word)) return [];
    const matches = unlessThrown(() => compileGlobs([`/${relativePosix(cwd, path)}`]));
    return below(cwd).filter((file) => matches?.(relativePosix(cwd, file)) ?? true);
  });
}

/** Only the lists in the working folder are read, so the answer errs towards a file being rewritten. */
function ignoreTest(
  cwd: string,
  given: string[][],
  ignoreFiles: string[] = [],
): (path: string) => boolean {
  const listed = ignoreFiles.map((name) => (textOfFile(join(cwd, name)) ?? '').split('\n'));
  const tests = [...given, ...listed].flatMap((lines) => {
    const globs = lines.map((line) => line.trim()).filter((line) => /^[^#]/.test(line));
    // To our globs, a list that starts with `!` matches everything else.
    const first = globs.findIndex((glob) => !glob.startsWith('!'));
    return (first >= 0 && unlessThrown(() => compileGlobs(globs.slice(first)))) || [];
  });
  return (path) => isInside(cwd, path) && tests.some((test) => test(relativePosix(cwd, path)));
}
