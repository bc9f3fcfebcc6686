// What makes git run our list for each of its hooks: a line in its own hook or in husky's, or lefthook.
import { existsSync } from 'node:fs';
import { lstat, readFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside, realPath } from '../../base/paths';
import { git } from '../../git/git';
import type { GitHookName } from '../git-hooks';
import { lineFor, listNameOf, unlessInUsualPlace } from '../git-hooks/hook-list';
import { lefthookPath } from './lefthook-file';
import { lfsLine } from './lfs';
import { LINKED_HOOKS, ownHooksPath } from './linked-hooks';
import type { Addition } from './reversible';

const SHEBANG = '#!/bin/sh\n';

export interface GitFolders {
  /** The git folder that all worktrees share. */
  common: string;
  hooks: string;
  top: string;
  /** git runs the hooks that linked worktrees share, which call the gates and then those in `hooks`. */
  isForwarded?: boolean;
}

export type GitCaller = { name: GitHookName; path: string } & (
  | { kind: 'lefthook' }
  | {
      /** A `foreign` hook is no shell script of this clone's own, so it must move for a wrapper. */
      kind: 'shell' | 'foreign';
      addition: Addition;
      /** Where it moves to. */
      aside: string;
    }
);

export async function gitFoldersOf(folder: string): Promise<GitFolders> {
  const args = ['rev-parse', '--git-common-dir', '--git-path', 'hooks', '--show-toplevel'];
  const [common = '', hooks = '', top = ''] = (await git(folder, args))
    .split('\n')
    .map((path) => resolve(folder, path));
  if (basename(hooks) !== LINKED_HOOKS || !existsSync(hooks)) return { common, hooks, top };
  const own = resolve(top, (await ownHooksPath(top)) ?? join(common, 'hooks'));
  return { common, hooks: own, top, isForwarded: true };
}

export async function callerOf(
  name: GitHookName,
  { common, hooks, top }: GitFolders,
): Promise<GitCaller> {
  const path = join(hooks, name);
  const aside = `${path}.before-agent-hooks`;
  // husky and lefthook write git's hook afresh whenever they are installed.
  if (basename(hooks) === '_' && existsSync(join(hooks, 'h'))) {
    const script = join(dirname(hooks), name);
    return { name, path: script, kind: 'shell', addition: shellHook(name, script, ''), aside };
  }
  const text = await readFile(path, 'latin1').catch(() => undefined);
  if (text?.includes('call_lefthook')) return { name, path: lefthookPath(top), kind: 'lefthook' };
  const isShell = text === undefined || /^(?:#!.*\b(?:ba|da|z|k)?sh\b|(?!#!)[^\0]*$)/.test(text);
  const stats = await lstat(path).catch(() => undefined);
  // Windows has no execute bit, and there git runs every script.
  const isOff = process.platform !== 'win32' && ((stats?.mode ?? 0) & 0o100) === 0;
  const isForeign = stats !== undefined && (!isShell || stats.isSymbolicLink() || isOff);
  const previous = `p="$(dirname "$0")/${basename(aside)}"; [ ! -x "$p" ] || exec "$p" "$@"\n`;
  const whenMissing = SHEBANG + (isForeign || existsSync(aside) ? previous : lfsLine(name));
  const isPrivate = isInside(realPath(common), realPath(hooks));
  const addition = shellHook(name, path, whenMissing, isPrivate);
  return { name, path, kind: isForeign ? 'foreign' : 'shell', addition, aside };
}

/** Whether a shell hook or lefthook's file holds our call, however it is quoted. */
export function callsList(name: GitHookName, text: string): boolean {
  return text.includes(`--git-common-dir)/${listNameOf(name)}`);
}

/**
 * Our line goes first, since the script may end in `exit` or `exec`. Only a script in the git folder gets
 * the shortcut. Any other may be committed, so its line stays the one that every release knows.
 */
function shellHook(
  name: GitHookName,
  path: string,
  whenMissing: string,
  isPrivate = false,
): Addition {
  const plain = lineFor(name);
  const quick = unlessInUsualPlace(name) + plain;
  const line = isPrivate ? quick : plain;
  const withLine = (text: string): string =>
    text.replace(/^(#!.*)(?:\n|$)|^/, (_all, first?: string) => (first ? `${first}\n` : '') + line);
  const withoutLine = (text: string): string =>
    text.replace(text.includes(quick) ? quick : plain, '');
  return {
    path,
    mode: 0o755,
    add(text = whenMissing) {
      // A hook that an earlier version created has nothing for Git LFS.
      if (whenMissing !== '' && withoutLine(text) === SHEBANG) return withLine(whenMissing);
      if (text.includes(line)) return text;
      return text.includes(plain) ? text.replace(plain, () => line) : withLine(text);
    },
    remove(text) {
      const rest = withoutLine(text);
      if (rest === text) return text;
      return rest === whenMissing || (whenMissing !== '' && rest === SHEBANG)
        ? undefined
        : rest.replace(lfsLine(name), '');
    },
  };
}
