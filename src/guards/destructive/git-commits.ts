// Moving or deleting a branch loses the commits that no other branch, tag or remote holds.
import { isComputed } from '../../shell/computed';
import { gitFolderOf } from '../../shell/git-file-use';
import { has, valuesOf } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import type { GitCall, GitRule } from './git-work';

const MOVED = {
  harm: 'would move a branch off commits that nothing else holds',
  instead:
    'Keep them first with "git branch <name>", undo them with "git revert", or ask the user.',
};
const DELETED = {
  harm: 'would delete a branch with commits that nothing else holds',
  instead: 'Merge or push it first, or ask the user.',
};

/** `branch` may be `HEAD`. With no `to`, it is deleted or gets commits that are not here yet. */
interface Move {
  branch: string;
  to?: string;
}

const forcedBy =
  (flag: string, start: number) =>
  (command: Command): Move[] =>
    valuesOf(command, flag).map((branch) => ({ branch, to: command.operands[start] ?? 'HEAD' }));

const MOVES = byEachName<(command: Command) => Move[]>({
  checkout: forcedBy('B', 1),
  switch: forcedBy('force-create', 1),
  worktree: forcedBy('B', 3),
  // The other kinds of reset leave the commits' changes in the files.
  reset: (command) => {
    const [, to] = command.operands;
    return to !== undefined && has(command, 'hard', 'keep', 'merge')
      ? [{ branch: 'HEAD', to }]
      : [];
  },
  branch: (command) => {
    const [, first, second] = command.operands;
    if (first === undefined || !has(command, 'force', 'D', 'M', 'C') || has(command, 'remotes'))
      return [];
    if (has(command, 'D', 'delete')) return command.operands.slice(1).map((branch) => ({ branch }));
    if (!has(command, 'M', 'C', 'move', 'copy')) return [{ branch: first, to: second ?? 'HEAD' }];
    return [second === undefined ? { branch: first, to: 'HEAD' } : { branch: second, to: first }];
  },
  'update-ref': (command) => {
    const [, ref = '', to] = command.operands;
    const branch = /^(?:refs\/heads\/|(?=HEAD$))(.+)/.exec(ref)?.[1];
    if (branch === undefined) return [];
    return [has(command, 'delete') ? { branch } : { branch, to }];
  },
  fetch: (command) =>
    command.operands.slice(2).flatMap((refspec) => {
      const [, plus, branch] =
        /^(\+?)[^:]*:(?:refs\/heads\/)?(?!refs\/)([^*]+)$/.exec(refspec) ?? [];
      return branch !== undefined && (plus || has(command, 'force')) ? { branch } : [];
    }),
});

function movesOf(command: Command): Move[] {
  return MOVES.get(command.operands[0] ?? '')?.(command) ?? [];
}

export const lostCommits: GitRule = async (call) => {
  const { command, folder, line } = call;
  const moves = movesOf(command);
  if (moves.length === 0) return undefined;
  const deletes = has(command, 'D', 'delete');
  const harm = deletes ? DELETED : MOVED;
  // Most of these commands only make a new branch, so where git cannot be asked, only a deletion is stopped.
  if (folder === undefined) return deletes && harm;
  const earlier = line
    .before(command)
    .filter((it) => it.program === 'git' && gitFolderOf(it) === folder);
  for (const move of moves) {
    if (!deletes && isComputed(move.branch)) return { ...harm, isDoubtful: true };
    if ((await dropsCommits(call, folder, move, earlier)) ?? deletes) return harm;
  }
  return undefined;
};

/** Undefined if git cannot say. */
async function dropsCommits(
  { command, repositories }: GitCall,
  folder: string,
  move: Move,
  earlier: Command[],
): Promise<boolean | undefined> {
  const ask = async (...args: string[]): Promise<string | undefined> =>
    args.some(isComputed) ? undefined : (await repositories.ask(folder, args))?.trim();
  const now = await ask('branch', '--show-current');
  if (now === undefined || isComputed(move.branch)) return undefined;
  const { current, copied } = followBranches(now, earlier);
  const nameOf = ({ branch }: Move): string => (branch === 'HEAD' ? current : branch);
  const branch = nameOf(move);
  if (copied.has(branch)) return false;
  const commitOf = (name: string): Promise<string | undefined> =>
    ask('rev-parse', '--verify', '--quiet', `${name}^{commit}`);
  const tip = await commitOf(branch === '' ? 'HEAD' : `refs/heads/${branch}`);
  if (tip === undefined) return repositories.isExhausted;
  const start = move.to?.replace(/^(?:HEAD|@(?!\{))(?=$|[~^])/, current || 'HEAD');
  const to = start === undefined || start.startsWith('-') ? undefined : await commitOf(start);
  // Two branches that go in one line do not hold each other's commits.
  const going = [...earlier, command].flatMap(movesOf).map(nameOf).filter(Boolean);
  const others = [...going.map((name) => `--exclude=${name}`), '--branches', '--tags', '--remotes'];
  return (await ask('rev-list', '-1', tip, '--not', ...(to ? [to] : []), ...others)) !== '';
}

/** The branch that is checked out after these commands, and those that they give a second name. */
function followBranches(
  now: string,
  commands: Command[],
): { current: string; copied: Set<string> } {
  let current = now;
  const copied = new Set<string>();
  for (const command of commands) {
    const [subcommand = '', first, second] = command.operands;
    if (/^(?:branch|tag)$/.test(subcommand) && first && command.flags.size === 0)
      copied.add(second === undefined || second === 'HEAD' ? current : second);
    if (!/^(?:checkout|switch)$/.test(subcommand) || command.beforeDashes !== undefined) continue;
    const [made] = valuesOf(command, 'b', 'B', 'create', 'force-create');
    const isPath = first === '.' || second !== undefined;
    current = made ?? (isPath || first === undefined ? current : first);
  }
  return { current, copied };
}
