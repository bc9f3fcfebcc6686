import { join } from 'node:path';
import type { EventFields } from '../model/events/event';
import { type Trigger, isGateTrigger } from '../model/triggers';
import { pathsIn } from './answers';
import { git, gitNames } from './git';
import { describeLastPull } from './pulls';
import { branchNow, currentBranch, requireRepositoryRoot } from './repository';

interface Commit {
  hash: string;
  message: string;
  /** What to give `git diff-tree`. A merge is compared with its first parent. */
  range: string[];
}

export async function readCommit(
  folder: string,
  revision: string,
  signal?: AbortSignal,
): Promise<Commit> {
  const args = ['log', '-1', '--encoding=UTF-8', '--format=%H%x00%P%x00%B', revision, '--'];
  const [hash = '', parents = '', message = ''] = (await git(folder, args, { signal })).split('\0');
  const [parent] = parents.split(' ').filter(Boolean);
  return { hash, message: message.trimEnd(), range: ['--no-commit-id', parent ?? '--root', hash] };
}

export async function describeCommit(
  root: string,
  revision: string,
  branch?: string,
): Promise<EventFields> {
  const { hash, message, range } = await readCommit(root, revision);
  const names = await gitNames(root, ['diff-tree', '-r', '-z', '--name-only', ...range]);
  return {
    hook_event_name: 'GitCommit',
    repository_root: root,
    commit_hash: hash,
    commit_message: message,
    branch: branch ?? (await currentBranch(root)),
    files: pathsIn(root, names),
  };
}

/** The event that a git trigger would give now. */
export async function describeRepository(
  trigger: Trigger,
  root: string,
  { indexFile, revision = 'HEAD' }: { indexFile?: string; revision?: string } = {},
): Promise<EventFields> {
  // git itself names the root when it calls a gate.
  if (!isGateTrigger(trigger)) await requireRepositoryRoot(root);
  if (trigger === 'GitCommit') return describeCommit(root, revision);
  if (trigger === 'GitCheckout') {
    const [{ hash }, branch] = await Promise.all([readCommit(root, revision), currentBranch(root)]);
    return {
      hook_event_name: trigger,
      repository_root: root,
      commit_hash: hash,
      branch,
      files: [],
    };
  }
  if (trigger === 'GitPull') return describeLastPull(root);
  const staged = ['diff', '--cached', '-z', '--name-status', '--no-renames'];
  const listed = await gitNames(root, [...staged, '--ignore-submodules=dirty'], { indexFile });
  const [files, deleted_files]: [string[], string[]] = [[], []];
  for (const [, status, name = ''] of listed.matchAll(/(\w)\0([^\0]+)\0/g))
    (status === 'D' ? deleted_files : files).push(join(root, name));
  return {
    hook_event_name: 'GitPreCommit',
    repository_root: root,
    index_file: indexFile,
    branch: branchNow(root) ?? 'HEAD',
    files,
    deleted_files,
  };
}

export async function filesBetween(root: string, from: string, to: string): Promise<string[]> {
  return from === to
    ? []
    : pathsIn(
        root,
        await gitNames(root, ['diff-tree', '-r', '-z', '--name-only', '--relative', from, to]),
      );
}
