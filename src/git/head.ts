import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { statOf, statOfTarget, versionOf } from '../base/file-stats';
import type { HeadState } from './pulls';
import { isRebasing } from './rebase-state';
import { DEEP_LOOK, FIRST_LOOK, readReflog, type ReflogEntry } from './reflog';
import { currentBranch } from './repository';

/** Enough to outlast a run of quick commands. A lock that a killed git has left must not hold us for good. */
const MAX_TRIES = 60;
const PAUSE_MS = 25;

interface HeadHistory {
  /** When the reflog last changed. */
  at: number;
  /** Newest first. */
  entries: ReflogEntry[];
  /** As it was after the newest of them. */
  head: HeadState;
}

/** Reads the reflog and where HEAD is. It starts over if git moves HEAD between the two. */
export async function readHead(
  root: string,
  gitFolder: string,
  reflogFile: string,
  isEnough: (entries: ReflogEntry[]) => boolean,
): Promise<HeadHistory> {
  for (let tries = 1; ; tries++) {
    const stats = statOfTarget(reflogFile);
    // git writes an entry just before it moves HEAD.
    const wasMoving = statOf(join(gitFolder, 'HEAD.lock')) !== undefined;
    const wasRebasing = isRebasing(gitFolder);
    const branch = await currentBranch(root);
    let entries = await readReflog(root, FIRST_LOOK);
    if (entries.length === FIRST_LOOK && !isEnough(entries))
      entries = await readReflog(root, DEEP_LOOK);
    const isSteady = !wasMoving && versionOf(statOfTarget(reflogFile)) === versionOf(stats);
    if (!isSteady && tries < MAX_TRIES) {
      await setTimeout(PAUSE_MS);
      continue;
    }
    const head = { branch, isRebasing: wasRebasing || isRebasing(gitFolder) };
    return { at: stats?.mtimeMs ?? Date.now(), entries, head };
  }
}
