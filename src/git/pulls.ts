import type { EventFields } from '../model/events/event';
import { pathsIn } from './answers';
import { git, gitNames } from './git';
import { branchUnderRebase, isRebasing } from './rebase-state';
import { checkoutOf, DEEP_LOOK, readReflog, rebaseStepOf, type ReflogEntry } from './reflog';
import { currentBranch, requireRepositoryRoot } from './repository';

/** A pull, a merge, a fast-forward or a finished rebase. */
interface Pull {
  /** The place of its last entry in the reflog, where the newest is 0. */
  index: number;
  /** Undefined if the reflog does not go back that far, as on a branch that had no commit. */
  from: string | undefined;
  to: string;
  branch: string;
}

export interface HeadState {
  branch: string;
  /** Whether a rebase has begun and has not ended. */
  isRebasing: boolean;
}

const MERGE = /^(?:(?:merge|pull)\b|initial pull|commit \(merge\):)/;

/** Oldest first. A rebase is one pull, with whatever was merged or amended while it stood still. */
export function findPulls(newestFirst: ReflogEntry[], head: HeadState): Pull[] {
  const pulls: Pull[] = [];
  let rebase: { from: string | undefined; pullsBefore: number; lastStep: number } | undefined;
  const add = (index: number, from: string | undefined): void => {
    const to = newestFirst[index]?.hash;
    if (to !== undefined && to !== from)
      pulls.push({ index, from, to, branch: branchAt(newestFirst, index, head.branch) });
  };
  const endRebase = (isDone: boolean): void => {
    if (!rebase) return;
    const { from, lastStep, pullsBefore } = rebase;
    const later = pulls.splice(pullsBefore).filter(({ index }) => index < lastStep);
    if (isDone) add(lastStep, from);
    pulls.push(...later);
    rebase = undefined;
  };

  for (const [index, entry] of [...newestFirst.entries()].reverse()) {
    const before = newestFirst[index + 1]?.hash;
    const step = rebaseStepOf(entry);
    if (step === undefined) {
      if (MERGE.test(entry.subject)) add(index, before);
      continue;
    }
    // With no branch to return to, a rebase ends without an entry.
    if (step === 'start') endRebase(true);
    rebase ??= { from: before, pullsBefore: pulls.length, lastStep: index };
    rebase.lastStep = index;
    if (step === 'finish' || step === 'abort') endRebase(step === 'finish');
  }
  endRebase(!head.isRebasing);
  return pulls;
}

export async function describePull(root: string, { from, to, branch }: Pull): Promise<EventFields> {
  const [command, ...trees] = from === undefined ? ['ls-tree', to] : ['diff-tree', from, to];
  const names = await gitNames(root, [command, '-r', '-z', '--name-only', ...trees]);
  return {
    hook_event_name: 'GitPull',
    repository_root: root,
    commit_hash: to,
    branch,
    files: pathsIn(root, names),
  };
}

/** For a run on request. Where there has been no pull, nothing differs. */
export async function describeLastPull(root: string): Promise<EventFields> {
  const [gitFolder, branch, entries, to] = await Promise.all([
    requireRepositoryRoot(root),
    currentBranch(root),
    readReflog(root, DEEP_LOOK),
    git(root, ['rev-parse', '--verify', 'HEAD']).then((hash) => hash.trim()),
  ]);
  const last = findPulls(entries, { branch, isRebasing: isRebasing(gitFolder) }).at(-1);
  return describePull(root, last ?? { index: 0, from: to, to, branch });
}

/** The pull that the newest entry ends, if any. git calls `post-rewrite` before it clears a rebase away. */
export async function describeEndingPull(root: string): Promise<EventFields | undefined> {
  const [gitFolder, current, entries] = await Promise.all([
    requireRepositoryRoot(root),
    currentBranch(root),
    readReflog(root, DEEP_LOOK),
  ]);
  const branch = current === 'HEAD' ? await branchUnderRebase(root, gitFolder) : current;
  const last = findPulls(entries, { branch, isRebasing: false }).at(-1);
  return last?.index === 0 ? describePull(root, last) : undefined;
}

/** The branch that HEAD was on after this entry, as the next entry that names one says. */
function branchAt(newestFirst: ReflogEntry[], index: number, latest: string): string {
  for (let at = index; at >= 0; at--) {
    const entry = newestFirst[at];
    const returnedTo = /: returning to refs\/heads\/(\S+)$/.exec(entry?.subject ?? '')?.[1];
    const branch = entry && (rebaseStepOf(entry) ? returnedTo : checkoutOf(entry)?.from);
    if (branch !== undefined) return branch;
  }
  return latest;
}
