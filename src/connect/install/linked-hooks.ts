// A relative `core.hooksPath`, such as husky's, names another folder in each worktree, and a new worktree
// may not have it at all. So linked worktrees get one shared folder of hooks, through an include in git's
// settings. Each of those hooks runs the gates, and then the worktree's own hook.
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import { posixPath } from '../../base/paths';
import { git } from '../../git/git';
import { GIT_HOOK_NAMES, type GitHookName } from '../git-hooks';
import { lineFor, listNameOf } from '../git-hooks/hook-list';
import { lfsLine } from './lfs';

export const LINKED_HOOKS = 'agent-hooks-linked';
const INCLUDE_KEY = 'includeIf.gitdir:./worktrees/.path';
const INCLUDED = `hooks/${LINKED_HOOKS}/config`;
const LIST_PATHS = ['config', '--type=path', '--get-all', 'core.hooksPath'];

/** Passed on even if the person has none yet. git's other hooks cost time or change its work by being there. */
const OTHER_HOOKS = [
  ...['applypatch-msg', 'pre-applypatch', 'post-applypatch', 'prepare-commit-msg'],
  ...['pre-rebase', 'post-checkout', 'pre-auto-gc', 'sendemail-validate'],
];
const RARE_HOOK = /^(?:reference-transaction|post-index-change|p4-[a-z-]+)$/;

/** The `core.hooksPath` that the person or their tool has set. */
export async function ownHooksPath(folder: string): Promise<string | undefined> {
  const paths = (await git(folder, LIST_PATHS, { accept: [1] })).split('\n');
  return paths.filter((path) => path !== '' && !path.endsWith(LINKED_HOOKS)).at(-1);
}

/** Adds the shared folder where it is needed, and removes it where it is not. Resolves with whether it is new. */
export async function connectLinked(top: string, common: string): Promise<boolean> {
  const own = await ownHooksPath(top);
  if (own === undefined || isAbsolute(own)) {
    await disconnectLinked(top, common);
    return false;
  }
  const folder = join(common, 'hooks', LINKED_HOOKS);
  const isNew = !existsSync(folder);
  await mkdir(folder, { recursive: true });
  const rare = namesIn(join(top, own)).filter((name) => RARE_HOOK.test(name));
  for (const name of [...GIT_HOOK_NAMES, ...OTHER_HOOKS, ...rare])
    await writeFile(join(folder, name), hookText(name), { mode: 0o755 });
  await git(top, ['config', '--file', join(common, INCLUDED), 'core.hooksPath', posixPath(folder)]);
  await git(top, ['config', '--local', '--replace-all', INCLUDE_KEY, INCLUDED, LINKED_HOOKS]);
  return isNew;
}

export async function disconnectLinked(top: string, common: string): Promise<void> {
  const folder = join(common, 'hooks', LINKED_HOOKS);
  if (!existsSync(folder)) return;
  await git(top, ['config', '--local', '--unset-all', INCLUDE_KEY, LINKED_HOOKS], { accept: [5] });
  await rm(folder, { recursive: true });
}

function hookText(name: string): string {
  const ours = GIT_HOOK_NAMES.find((known) => known === name);
  return `#!/bin/sh
# Agent Hooks wrote this for the linked worktrees. It ends by running the worktree's own hook.
folder=$(git ${LIST_PATHS.join(' ')} | grep -v '${LINKED_HOOKS}$' | tail -n 1)
own=\${folder:-$(git rev-parse --git-common-dir)/hooks}/${name}
${ours ? unlessOwnHookCalls(ours) : ''}[ ! -x "$own" ] || exec "$own" "$@"
${ours ? lfsLine(ours) : ''}`;
}

/** With husky, our line would be in the script one folder up. */
function unlessOwnHookCalls(name: GitHookName): string {
  return `script=$own
[ ! -f "$folder/h" ] || script=$folder/../${name}
if [ ! -x "$own" ] || ! grep -qs ${listNameOf(name)} "$script"; then
  ${lineFor(name)}fi
`;
}
