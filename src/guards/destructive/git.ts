import { isComputed } from '../../shell/computed';
import { gitFolderOf } from '../../shell/git-file-use';
import { has, valuesOf } from '../../shell/options';
import type { Command } from '../../shell/reading';
import { byEachName } from '../../shell/table';
import type { LineEffects } from '../line-effects';
import type { Harm, Objection, Rule } from '../objection';
import { lostCommits } from './git-commits';
import { UNCOMMITTED, WORK_RULES, type GitCall } from './git-work';

const HISTORY = {
  harm: 'would rewrite history or remove the means to get it back',
  instead: 'Make a new commit, such as with "git revert", or ask the user.',
};
const SKIPS_HOOKS = {
  harm: "would skip git's hooks",
  instead: 'Run it with them, and mend what they report.',
};
const SWITCHES_HOOKS_OFF =
  /^(?:(?:HUSKY|LEFTHOOK)=(?:0|false)$|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|OVERCOMMIT_DISABLE|AGENT_HOOKS_\w*SKIP\w*)=.)/;
const RUNS_HOOKS = /^(?:commit|push|merge|rebase|am|cherry-pick|revert|pull)$/;

const REDIRECTS_GIT = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE)=/;

export async function harmsOfGit(call: Omit<GitCall, 'folder'>): Promise<Harm[]> {
  const { command, line } = call;
  const [subcommand = ''] = command.operands;
  const remote = subcommand === 'push' ? [push(command)].flat() : [];
  const hooks = skipsHooks(command) && SKIPS_HOOKS;
  const history = [REWRITES.get(subcommand)?.(command)].flat();
  const newness = newnessOf(command, line);
  if (newness === 'repository') return [subcommand === 'push' && hooks, ...remote];
  const asked = { ...call, folder: folderToAsk(command, line) };
  // A new worktree has only files of its own. It shares the branches and the stash.
  const hasOwnFiles = newness === 'worktree' && subcommand !== 'stash';
  const work = !hasOwnFiles && (await WORK_RULES.get(subcommand)?.(asked));
  const isOwnHead = newness === 'worktree' && subcommand === 'reset';
  return [hooks, ...remote, ...history, work || (!isOwnHead && (await lostCommits(asked)))];
}

/** What the line has made for this command to work in, if anything. */
export function newnessOf(
  command: Command,
  line: LineEffects,
): 'repository' | 'worktree' | undefined {
  if (isRedirected(command, line) || has(command, 'global', 'system', 'file')) return undefined;
  if (line.newRepositoryAt(gitFolderOf(command), command) === undefined) return undefined;
  const addsWorktree = line.before(command).some(({ operands }) => operands[0] === 'worktree');
  return addsWorktree ? 'worktree' : 'repository';
}

function isRedirected(command: Command, line: LineEffects): boolean {
  const exported = line
    .before(command)
    .flatMap(({ program, args }) => (program === 'export' ? args : []));
  return (
    has(command, 'git-dir', 'work-tree') ||
    [...command.assignments, ...exported].some((word) => REDIRECTS_GIT.test(word))
  );
}

function folderToAsk(command: Command, line: LineEffects): string | undefined {
  const folder = gitFolderOf(command);
  if (command.isElsewhere || isComputed(folder) || isRedirected(command, line)) return undefined;
  return folder;
}

/** For `export HUSKY=0; git commit`. */
export function exportsThatSkipHooks(commands: Command[]): Objection[] {
  const switching = commands.find(
    ({ program, args }) =>
      program === 'export' && args.some((word) => SWITCHES_HOOKS_OFF.test(word)),
  );
  const isHooked = ({ program, operands }: Command): boolean =>
    program === 'git' && RUNS_HOOKS.test(operands[0] ?? '');
  return switching && commands.some(isHooked) ? [{ ...SKIPS_HOOKS, command: switching }] : [];
}

function skipsHooks(command: Command): boolean {
  const [subcommand = ''] = command.operands;
  if (subcommand === 'config') return movesHooks(command);
  return (
    RUNS_HOOKS.test(subcommand) &&
    (has(command, 'no-verify') ||
      valuesOf(command, 'config').some((setting) => /^core\.hookspath=/i.test(setting)) ||
      command.assignments.some((word) => SWITCHES_HOOKS_OFF.test(word)))
  );
}

/** Whether it sets or unsets `core.hooksPath`. */
export function movesHooks(command: Command): boolean {
  const { operands } = command;
  const at = operands.findIndex((word) => word.toLowerCase() === 'core.hookspath');
  const unsets = has(command, 'unset', 'unset-all') || operands[1] === 'unset';
  return operands[0] === 'config' && at > 0 && (unsets || at < operands.length - 1);
}

const push: Rule = (command) => {
  const refs = command.operands.slice(1);
  return [
    (has(command, 'force', 'mirror') || refs.some((ref) => ref.startsWith('+'))) && {
      harm: "would overwrite the remote's history",
      instead: 'Use "--force-with-lease" on a branch of your own, or ask the user.',
    },
    (has(command, 'delete', 'prune') || refs.some((ref) => /^:./.test(ref))) && {
      harm: 'would delete a branch or a tag on the remote',
      instead: 'Ask the user to delete it.',
    },
  ];
};

const REWRITES = byEachName<Rule>({
  'filter-branch filter-repo prune': (command) => !has(command, 'analyze', 'n') && HISTORY,
  reflog: ({ operands }) => /^(?:expire|delete|drop)$/.test(operands[1] ?? '') && HISTORY,
  gc: (command) => valuesOf(command, 'prune').some((age) => /^(?:now|all)$/.test(age)) && HISTORY,
  'update-ref': (command) =>
    has(command, 'delete') &&
    !/^refs\/(?:heads|remotes)\//.test(command.operands[1] ?? '') &&
    HISTORY,
});

const discards: Rule = (command) => {
  const [verb = ''] = command.operands;
  const cleans = /^up(?:date)?$/.test(verb) && has(command, 'C', 'clean');
  return (
    (cleans || /^(?:revert|purge)$/.test(verb) || has(command, 'remove-unversioned')) && {
      ...UNCOMMITTED,
      instead: 'Commit or shelve them first, or ask the user.',
    }
  );
};

export const OTHER_VERSION_CONTROL = byEachName<Rule>({ 'hg svn': discards });
