// Where a `git push` goes, in the words that a rule has for it: `git push origin main`.
import { statOf } from '../../base/file-stats';
import { gitNow } from '../../git/git';
import { branchNow } from '../../git/repository';
import { checkoutTopOf } from '../../git/worktrees';
import { COMPUTED_NAME, isComputed, pathAt } from '../../shell/computed';
import { gitFolderOf } from '../../shell/git-file-use';
import { has, optionsOf, valuesOf } from '../../shell/options';
import type { Command } from '../../shell/reading';

/** Each push costs a call of git, so those after this many go to a branch that is not known. */
const MAX_ASKED = 8;
const SETTINGS = '^(push|branch|remote)\\.';

/** The commands, and after each push one more for each of its refspecs, with the remote and the names there. */
export function withPlainPushes(commands: Command[], hasRun: boolean): Command[] {
  let asked = 0;
  return commands.flatMap((command, index) => {
    if (!isGit(command, 'push')) return command;
    const folder = gitFolderOf(command);
    const isAskable =
      asked++ < MAX_ASKED &&
      !command.isElsewhere &&
      !isComputed(folder) &&
      !has(command, 'git-dir') &&
      !command.assignments.some((word) => word.startsWith('GIT_DIR='));
    if (!isAskable) return [command, ...plainPushes(command, undefined, COMPUTED_NAME)];
    const [before, after] = [commands.slice(0, index), commands.slice(index + 1)];
    const hasMovedOn = hasRun && branchAfter(after, folder, '') !== '';
    const branch = branchAfter(before, folder, hasMovedOn ? COMPUTED_NAME : branchNow(folder));
    // Outside a repository, it can only fail.
    if (branch === undefined) return command;
    const push = asksOnlyForBranch(before, folder) ? withBranch(command, branch) : command;
    return [push, ...plainPushes(push, folder, branch)];
  });
}

function isGit({ program, operands }: Command, subcommand: string): boolean {
  return program === 'git' && operands[0] === subcommand;
}

/** The branch that the folder is on once these commands have run. */
function branchAfter(commands: Command[], folder: string, start?: string): string | undefined {
  const top = checkoutTopOf(folder);
  return commands.reduce((branch, command) => {
    const [verb = '', first, second] = command.operands;
    if (command.isElsewhere || !/^g(?:it|h)$/.test(command.program)) return branch;
    if (command.program === 'gh') return first === 'checkout' ? COMPUTED_NAME : branch;
    if (/^(?:init|clone|worktree)$/.test(verb))
      return top !== undefined && statOf(folder) ? branch : COMPUTED_NAME;
    const place = gitFolderOf(command);
    if (checkoutTopOf(place) !== top) return branch;
    if (verb === 'branch' && has(command, 'move', 'M'))
      return second === undefined ? first : first === branch ? second : branch;
    if (verb === 'rebase') return second ?? branch;
    if (verb !== 'checkout' && verb !== 'switch') return branch;
    const [made] = valuesOf(command, 'b', 'B', 'orphan', 'create', 'force-create');
    if (made !== undefined || first === undefined) return made ?? branch;
    const namesFiles =
      second !== undefined ||
      command.beforeDashes === 1 ||
      (/[./]/.test(first) && statOf(pathAt(place, first)) !== undefined);
    if (verb === 'checkout' && namesFiles) return branch;
    if (/^-$|^@\{/.test(first)) return COMPUTED_NAME;
    return has(command, 'track', 't') ? first.replace(/^[^/]+\//, '') : first;
  }, start);
}

/** Whether each name that the line takes from git is the current branch's, as in `$(git branch --show-current)`. */
function asksOnlyForBranch(before: Command[], folder: string): boolean {
  const first = before.findIndex((command) => has(command, 'show-current', 'abbrev-ref'));
  const since = first < 0 ? [] : before.slice(first);
  const isOfHead = (command: Command): boolean =>
    !has(command, 'show-current', 'abbrev-ref') ||
    (gitFolderOf(command) === folder && (command.operands[1] ?? 'HEAD') === 'HEAD');
  return first >= 0 && since.every(isOfHead) && branchAfter(since, folder, '') === '';
}

function withBranch(push: Command, branch: string): Command {
  const args = push.args.map((word) => word.replaceAll(COMPUTED_NAME, () => branch));
  return { ...push, args, ...optionsOf('git', args) };
}

function plainPushes(push: Command, folder: string | undefined, branch: string): Command[] {
  const ask = (...args: string[]): string | undefined =>
    folder === undefined ? undefined : gitNow(folder, args);
  const overrides = valuesOf(push, 'config').flatMap((setting) =>
    /^(?:push|branch|remote)\.[^\0]*$/i.test(setting) ? ['-c', setting] : [],
  );
  const settings = (ask(...overrides, 'config', '--null', '--get-regexp', SETTINGS) ?? '')
    .split('\0')
    .map((entry) => entry.split('\n'));
  const all = (key: string): string[] =>
    settings.flatMap(([name, value = 'true']) => (name === key ? value : []));
  const one = (key: string): string | undefined => all(key).at(-1);

  const [, given = valuesOf(push, 'repo')[0], ...written] = push.operands;
  const byAddress = settings.find(
    ([key = '', url]) => url === given && /^remote\..+\.(?:push)?url$/.test(key),
  );
  const remote =
    byAddress?.[0]?.replace(/^remote\.|\.\w+$/g, '') ??
    given ??
    one(`branch.${branch}.pushremote`) ??
    one('remote.pushdefault') ??
    one(`branch.${branch}.remote`) ??
    (folder === undefined ? COMPUTED_NAME : 'origin');
  const configured = all(`remote.${remote}.push`);
  const mode = one('push.default');
  const isMirror = has(push, 'mirror') || one(`remote.${remote}.mirror`) === 'true';
  const refspecs = [
    ...written,
    ...(isMirror ? ['+refs/heads/*', '+refs/tags/*', `+refs/remotes/${remote}/*:*`] : []),
    ...(has(push, 'all', 'branches') ? ['refs/heads/*'] : []),
    ...(has(push, 'tags') ? ['refs/tags/*'] : []),
  ];
  if (refspecs.length === 0) refspecs.push(...configured);
  if (refspecs.length === 0) refspecs.push(mode === 'matching' ? ':' : branch);

  /** A branch that is pushed without a target may have one in the settings. */
  const targetOf = (source: string): string => {
    const name = /^(?:HEAD|@)$/.test(source) ? branch : shortName(source);
    if (name !== source && !source.startsWith('refs/')) return name;
    const mapped = configured.map(partsOf).find(({ from }) => shortName(from) === name)?.to;
    const follows = mode === 'upstream' || mode === 'tracking';
    return mapped ?? (follows ? one(`branch.${name}.merge`) : undefined) ?? name;
  };
  let refs: string[] | undefined;
  const namesOf = (from: string, to: string | undefined): string[] => {
    if (!from.includes('*')) return [to ?? targetOf(from)];
    refs ??= ask('for-each-ref', '--format=%(refname)')?.split('\n');
    const [start = '', end = ''] = from.split('*');
    const matches = refs?.filter((ref) => ref.startsWith(start) && ref.endsWith(end));
    const stars = matches?.map((ref) => ref.slice(start.length, ref.length - end.length));
    return stars?.map((star) => (to ?? from).replace('*', () => star)) ?? [COMPUTED_NAME];
  };
  return refspecs.map((refspec) => {
    const { isForced, from, to } = partsOf(refspec.replace(/^(\+?):$/, '$1refs/heads/*'));
    const flags = new Map(push.flags);
    if (isForced) flags.set('force', []);
    if (from === '') flags.set('delete', []);
    const operands = ['push', remote, ...namesOf(from, to).map(shortName)];
    return { ...push, flags, operands, args: operands, doubtful: new Set<number>() };
  });
}

function partsOf(refspec: string): { isForced: boolean; from: string; to: string | undefined } {
  const [from = '', to] = refspec.replace(/^\+/, '').split(':');
  return { isForced: refspec.startsWith('+'), from, to };
}

function shortName(ref: string): string {
  return ref.replace(/^(?:refs\/)?(?:heads|tags)\//, '');
}
