// The commits that a push puts at the tips of the remote's refs, and whether the work tree shows one of them.
import { join } from 'node:path';
import { statOf } from '../../base/file-stats';
import type { PushedRef } from '../../model/events/workspace-inputs';
import { git, gitNames, type GitOptions } from '../git';

const MAX_LIST_BYTES = 256 * 1024 * 1024;
/** The gates run from the person's hook files in any case. */
const BUT_HOOK_FILES = ['.', ':!*.kiro/hooks.json', ':!*.kition/hooks.json'];

export interface Tip {
  commit: string;
  refs: PushedRef[];
}

/** Each commit once. A deletion has none, nor has a tag of a blob, and git's notes are no project files. */
export async function tipsOf(root: string, all: PushedRef[], options: GitOptions): Promise<Tip[]> {
  const refs = all.filter((ref) => ref.local_hash && !ref.remote_ref.startsWith('refs/notes/'));
  if (refs.length === 0) return [];
  const input = refs.map(({ local_hash }) => `${local_hash}^{commit}\n`).join('');
  const answers = await git(root, ['cat-file', '--batch-check=%(objectname)'], {
    ...options,
    input,
  });
  const commits = answers.split('\n');
  const tips = new Map<string, Tip>();
  for (const [index, ref] of refs.entries()) {
    const commit = commits[index] ?? '';
    if (/^[\da-f]+$/.test(commit))
      tips.set(commit, { commit, refs: [...(tips.get(commit)?.refs ?? []), ref] });
  }
  return [...tips.values()];
}

/** The commit whose files the work tree holds, with none changed or added. Undefined if there is none, or git cannot tell. */
export async function commitShownIn(
  root: string,
  options: GitOptions,
): Promise<string | undefined> {
  const status = ['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind'];
  const whatever = ['--untracked-files=all', '--ignore-submodules=none', '--', ...BUT_HOOK_FILES];
  const [changes, tracked] = await Promise.all([
    git(root, [...status, ...whatever], options),
    gitNames(root, ['ls-files', '-v', '-z'], { ...options, maxBytes: MAX_LIST_BYTES }),
  ]).catch(() => ['', '']);
  // git does not look at a file that is marked `--assume-unchanged` or `--skip-worktree`.
  for (const [, mark, name = ''] of tracked.matchAll(/(?:^|\0)([a-zS]) ([^\0]+)/g))
    if (mark !== 'S' || statOf(join(root, name))) return undefined;
  const lines = changes.split('\0').filter(Boolean);
  return lines.every((line) => line.startsWith('# '))
    ? /^# branch\.oid ([\da-f]+)/.exec(changes)?.[1]
    : undefined;
}
