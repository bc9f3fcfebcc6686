import type { GitPrePushHookInput } from '../model/events/workspace-inputs';
import { askGit, pathsIn } from './answers';
import { patch, type PatchOptions } from './diff';
import { git, gitNames, GitOutputTooLarge } from './git';
import { currentBranch } from './repository';

type Push = Pick<GitPrePushHookInput, 'remote' | 'remote_url' | 'refs'>;

/** Of a merge, this gives only what differs from every parent, which no other commit brings. */
const EACH_COMMIT = ['diff-tree', '--stdin', '-r', '--root', '-c'];

/** The files that the pushed commits touch, even those that a later one removes again. */
export async function pushedFiles(root: string, push: Push): Promise<string[]> {
  let names: string;
  try {
    const input = await pushedCommits(root, push);
    names = await gitNames(root, [...EACH_COMMIT, '-z', '--name-only', '--no-commit-id'], {
      input,
    });
  } catch (error) {
    if (!(error instanceof GitOutputTooLarge)) throw error;
    // The first push of a long history. All that its tips hold is the nearest thing.
    const list = (tip: string): Promise<string> =>
      gitNames(root, ['ls-tree', '-r', '-z', '--name-only', tip]);
    names = (await Promise.all(tipsOf(push).map(list))).join('');
  }
  return pathsIn(root, names).sort();
}

/** The patch of each pushed commit, oldest first. */
export async function pushedDiff(root: string, push: Push, options: PatchOptions): Promise<string> {
  const input = await pushedCommits(root, push, options.signal);
  return patch(root, [...EACH_COMMIT, '--patch', '--find-renames'], { ...options, input });
}

/** What a push of the current branch to its namesake would be, going by the last fetch. */
export async function likelyPush(root: string): Promise<Push> {
  const ask = async (...args: string[]): Promise<string | undefined> =>
    (await askGit(root, ...args)) || undefined;
  const hashOf = async (name: string): Promise<string | null> =>
    (await ask('rev-parse', '--quiet', '--verify', name)) ?? null;
  const branch = await currentBranch(root);
  const remote =
    (await ask('config', `branch.${branch}.pushRemote`)) ??
    (await ask('config', 'remote.pushDefault')) ??
    (await ask('config', `branch.${branch}.remote`)) ??
    'origin';
  const ref = branch === 'HEAD' ? branch : `refs/heads/${branch}`;
  const local_hash = await hashOf('HEAD');
  const remote_hash = await hashOf(`refs/remotes/${remote}/${branch}`);
  return {
    remote,
    remote_url: (await ask('config', `remote.${remote}.url`)) ?? '',
    refs: local_hash === null ? [] : [{ local_ref: ref, local_hash, remote_ref: ref, remote_hash }],
  };
}

/** Those that the remote is not known to have, one hash a line. */
async function pushedCommits(root: string, push: Push, signal?: AbortSignal): Promise<string> {
  const tips = tipsOf(push);
  if (tips.length === 0) return '';
  const theirs = push.refs.flatMap(({ remote_hash }) => (remote_hash ? `^${remote_hash}` : []));
  // A forced push may replace a commit that was never fetched.
  const args = ['rev-list', '--reverse', '--ignore-missing', '--stdin'];
  const input = [...tips, ...theirs, ''].join('\n');
  return git(root, [...args, '--not', `--remotes=${push.remote}/*`], { input, signal });
}

function tipsOf({ refs }: Push): string[] {
  return refs.flatMap(({ local_hash }) => local_hash ?? []);
}
