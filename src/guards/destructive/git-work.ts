// The git commands that discard uncommitted work, judged by what the repository holds of it.
import { join } from 'node:path';
import { statOf, statOfTarget } from '../../base/file-stats';
import { isInside, realPath, relativePosix } from '../../base/paths';
import { isComputed, pathAt } from '../../shell/computed';
import { gitFolderOf } from '../../shell/git-file-use';
import { has, valuesOf } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import type { LineEffects } from '../line-effects';
import type { Harm } from '../objection';
import { isRebuiltFile, isRebuiltName } from './file-kinds';
import type { Removals } from './removals';
import { holderOf, type Repositories } from './repositories';

export const UNCOMMITTED = {
  harm: 'would discard uncommitted changes',
  instead: 'Keep them with "git stash push", or ask the user.',
};
const UNTRACKED = {
  harm: 'would delete files that git has no copy of',
  instead: 'List them with "git clean -n", and remove those that you made by name.',
};
const STASHED = {
  harm: 'would discard stashed work',
  instead: 'Leave the stash, or apply it with "git stash pop".',
};
const EVERYTHING = [':/'];

/** One git command of a line, with the means to ask about it. */
export interface GitCall {
  command: Command;
  /** Where it works. Undefined if that repository cannot be asked, so that the worst is assumed. */
  folder: string | undefined;
  line: LineEffects;
  repositories: Repositories;
  removals: Removals;
}

export type GitRule = (call: GitCall) => Promise<Harm> | Harm;

/** The stashes that the line has made before this command, less those that it has popped. */
export function stashDepth(line: LineEffects, command: Command | undefined): number {
  let depth = 0;
  for (const earlier of line.before(command)) {
    const [subcommand, verb = 'push'] = earlier.program === 'git' ? earlier.operands : [];
    if (subcommand !== 'stash') continue;
    if (/^(?:push|save)$/.test(verb) || earlier.beforeDashes === 1) depth++;
    // From here on, files hold work that the disk does not show yet.
    else if (verb === 'pop' && --depth < 0) break;
  }
  return depth;
}

function gitBefore({ line, command }: GitCall, subcommands: RegExp): Command[] {
  return line
    .before(command)
    .filter(({ program, operands }) => program === 'git' && subcommands.test(operands[0] ?? ''));
}

/** Whether earlier commands bring work into the files that git cannot show yet. */
function isUnsettled(call: GitCall, folder: string): boolean {
  const undoesCommit = (reset: Command): boolean =>
    !has(reset, 'hard') &&
    reset.operands
      .slice(1, reset.beforeDashes)
      .some((word) => word !== 'HEAD' && !statOf(pathAt(folder, word)));
  return (
    stashDepth(call.line, call.command) < 0 ||
    gitBefore(call, /^reset$/).some(undoesCommit) ||
    call.line.originsOf(holderOf(folder) ?? folder, call.command).length > 0
  );
}

function isStashed(call: GitCall, folder: string): boolean {
  const last = gitBefore(call, /^stash$/).at(-1);
  if (!last || gitFolderOf(last) !== folder || has(last, 'patch', 'staged', 'pathspec-from-file'))
    return false;
  const [, verb = 'push', ...paths] = last.operands;
  return verb === 'save' || (verb === 'push' && paths.length === 0);
}

/** For a command that writes these paths from a commit, or without one from the staging area. */
async function overwrites(call: GitCall, paths: string[], source?: string): Promise<Harm> {
  const { command, folder, line, repositories } = call;
  if (areRebuilt(paths)) return undefined;
  if (folder === undefined || isUnsettled(call, folder)) return UNCOMMITTED;
  const pathspecs = pathspecsOf(command, paths);
  const changes = await repositories.changes(folder, pathspecs, 'tracked');
  if (!changes) return UNCOMMITTED;
  const keepsStaged = source === undefined && gitBefore(call, /^(?:reset|restore)$/).length === 0;
  // git cannot stash in the middle of a conflict.
  const isSaved = isStashed(call, folder) && !changes.some(({ state }) => /U|AA|DD/.test(state));
  const lost = changes
    .filter(({ state }) => !isSaved && /[^ D]/.test(keepsStaged ? state.slice(1) : state))
    .map(({ path }) => path)
    .concat(await untrackedInTheWay(call, folder, pathspecs, source));
  const top = holderOf(realPath(folder)) ?? folder;
  return (
    lost.some((path) => !areRebuilt([relativePosix(top, path)]) && !line.hasKept(path, command)) &&
    UNCOMMITTED
  );
}

/** The files that git does not track here, and that the commit has too. */
async function untrackedInTheWay(
  { repositories }: GitCall,
  folder: string,
  pathspecs: string[],
  source = 'HEAD',
): Promise<string[]> {
  if (isComputed(source) || source.startsWith('-')) return [];
  const diff = 'diff-index --cached -z --name-only --diff-filter=D'.split(' ');
  const names = await repositories.list(folder, [...diff, source, '--', ...pathspecs]);
  const top = holderOf(realPath(folder)) ?? folder;
  return (names ?? []).map((name) => join(top, name)).filter((path) => statOf(path));
}

function pathspecsOf(command: Command, paths: string[]): string[] {
  const isUntold = paths.some(isComputed) || has(command, 'pathspec-from-file', 'icase-pathspecs');
  return isUntold || paths.length === 0 ? EVERYTHING : paths;
}

const checkout: GitRule = async (call) => {
  const { command, folder, repositories } = call;
  const { operands, beforeDashes } = command;
  const [, first, ...rest] = operands;
  const takesPaths = !has(command, 'b', 'B', 'orphan', 'track');
  if (has(command, 'force') && (!takesPaths || first === undefined))
    return overwrites(call, [], first ?? 'HEAD');
  if (!takesPaths || has(command, 'ours', 'theirs', 'patch')) return undefined;
  if (has(command, 'pathspec-from-file')) return overwrites(call, [], first);
  if (first === undefined) return undefined;
  if (beforeDashes !== undefined && beforeDashes < operands.length)
    return overwrites(call, operands.slice(beforeDashes), beforeDashes > 1 ? first : undefined);
  const mayBePath =
    /^\.$|^:\/|\*|\/$|\.[a-z]{1,4}$(?<!\.x)/.test(first) ||
    statOf(pathAt(gitFolderOf(command), first)) !== undefined;
  const isCommit =
    !mayBePath ||
    (folder !== undefined &&
      !isComputed(first) &&
      (await repositories.ask(folder, ['rev-parse', '--verify', `${first}^{commit}`])) !==
        undefined);
  if (!isCommit) return overwrites(call, [first, ...rest]);
  return (rest.length > 0 || has(command, 'force')) && overwrites(call, rest, first);
};

const clean: GitRule = async (call) => {
  const { command, folder, repositories, removals } = call;
  const paths = command.operands.slice(1);
  if (areRebuilt(paths) || has(command, 'interactive')) return undefined;
  if (folder === undefined || isUnsettled(call, folder)) return UNTRACKED;
  const list = (...flags: string[]): Promise<string[] | undefined> =>
    repositories.list(folder, [
      ...'ls-files -z --others --exclude-standard --directory'.split(' '),
      ...flags,
      '--',
      ...(paths.length === 0 ? [] : pathspecsOf(command, paths)),
    ]);
  const kept = valuesOf(command, 'exclude');
  const excludes = kept.map((pattern) => `--exclude=${pattern}`);
  const unknown = has(command, 'X') ? [] : await list('--no-empty-directory', ...excludes);
  const ignored = has(command, 'x', 'X') ? await list('--ignored') : [];
  if (!unknown || !ignored) return UNTRACKED;
  for (const name of [...unknown, ...ignored]) {
    const path = join(realPath(folder), name, '.');
    if (name.endsWith('/') && !has(command, 'd') && paths.length === 0) continue;
    if (has(command, 'x') && kept.includes(name.replace(/\/$/, ''))) continue;
    if (areRebuilt([name]) || (ignored.includes(name) && removals.isRebuiltIfIgnored(path)))
      continue;
    if (!isInside(removals.root, path) || !(await removals.isOutput(path))) return UNTRACKED;
  }
  return undefined;
};

const worktree: GitRule = async ({ command, folder, line, repositories, removals }) => {
  const [, verb, name = ''] = command.operands;
  if (verb !== 'remove' || !has(command, 'force')) return undefined;
  if (folder === undefined || isComputed(name)) return UNCOMMITTED;
  const path = pathAt(folder, name);
  if (line.newRepositoryAt(path, command) !== undefined) return undefined;
  const isThere = statOfTarget(join(path, '.git')) !== undefined;
  const changes = isThere ? await repositories.changes(path, [], 'all') : undefined;
  const isLost = changes?.some(({ path: file, state }) => {
    if (areRebuilt([relativePosix(realPath(path), file)])) return false;
    return state === '!!' ? !removals.isRebuiltIfIgnored(file) : /[^ D]/.test(state);
  });
  return (isLost ?? true) && UNCOMMITTED;
};

const stash: GitRule = async (call) => {
  const { command, folder, repositories } = call;
  if (!/^(?:drop|clear)$/.test(command.operands[1] ?? '')) return undefined;
  if (folder === undefined || stashDepth(call.line, command) > 0) return STASHED;
  return (await repositories.ask(folder, ['for-each-ref', 'refs/stash'])) !== '' && STASHED;
};

export const WORK_RULES = byEachName<GitRule>({
  checkout,
  clean,
  worktree,
  stash,
  reset: (call) =>
    has(call.command, 'hard') && overwrites(call, [], call.command.operands[1] ?? 'HEAD'),
  restore: (call) => {
    const { command } = call;
    const isStaged = has(command, 'staged');
    if ((isStaged && !has(command, 'worktree')) || has(command, 'patch', 'ours', 'theirs'))
      return undefined;
    const [source = isStaged ? 'HEAD' : undefined] = valuesOf(command, 'source');
    return overwrites(call, command.operands.slice(1), source);
  },
  switch: (call) =>
    has(call.command, 'force') && overwrites(call, [], call.command.operands[1] ?? 'HEAD'),
  'checkout-index': (call) => has(call.command, 'force', 'f') && overwrites(call, []),
  'read-tree': (call) =>
    has(call.command, 'reset') && has(call.command, 'u') && overwrites(call, [], 'HEAD'),
  submodule: ({ command }) =>
    command.operands[1] === 'deinit' && has(command, 'force') && UNCOMMITTED,
});

function areRebuilt(paths: string[]): boolean {
  const isRebuilt = (names: string[]): boolean =>
    !names.includes('..') && (names.some(isRebuiltName) || isRebuiltFile(names.at(-1) ?? ''));
  return paths.length > 0 && paths.every((path) => isRebuilt(path.split('/')));
}
