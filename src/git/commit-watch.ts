import { stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { serialTask } from '../base/serial-task';
import { watchFile, type Disposable } from '../base/watch-file';
import type { EventFields } from '../model/events/event';
import type { Trigger } from '../model/triggers';
import { askGit } from './answers';
import { describeCheckouts } from './checkouts';
import { describeCommit } from './commit';
import { readHead } from './head';
import { describePull, findPulls, type HeadState } from './pulls';
import { isRebasing } from './rebase-state';
import * as reflog from './reflog';
import { requireRepositoryRoot } from './repository';

/** git writes the reflog just before it moves the branch, so a first commit can be seen too soon. */
const SECOND_LOOK_MS = 250;
/** `git rebase --apply` detaches HEAD before it makes the folder that shows a rebase to be under way. */
const REBASE_START_MS = 3000;

interface CommitWatchPorts {
  /** Oldest first. */
  advanced(events: EventFields[], cursor: string[], at: number): void;
  madeByHook(hash: string): void;
  failed(error: unknown): void;
}

/** Reports each commit, checkout or pull, whichever client makes it, by following the reflog of HEAD. */
export async function watchCommits(
  start: { trigger: Trigger; root: string; since: number; cursor?: string[] },
  ports: CommitWatchPorts,
): Promise<Disposable> {
  const { root } = start;
  const file = await findReflogFile(root);
  const gitFolder = dirname(dirname(file));
  let cursor = start.cursor ?? (await cursorAt(root, file, start.since));
  let secondLook: NodeJS.Timeout | undefined;
  let isChanged = false;
  let isDisposed = false;

  const look = serialTask(async () => {
    const wasChanged = isChanged;
    isChanged = false;
    const { at, entries, head } = await readHead(root, gitFolder, file, (first) =>
      start.trigger === 'GitPull' ? reachesPastRebase(first, cursor) : reaches(first, cursor),
    );
    if (isDisposed) return;
    const isUnborn = entries.length === 0;
    // A rebase is judged as a whole, and may end without an entry.
    const isStarting =
      entries[0] &&
      reflog.rebaseStepOf(entries[0]) === 'start' &&
      Math.abs(Date.now() - at) < REBASE_START_MS;
    const isEarly =
      start.trigger === 'GitPull' && (head.isRebasing || isStarting) && head.branch === 'HEAD';
    clearTimeout(secondLook);
    if (isEarly) lookAfterRebase();
    else if (isUnborn && wasChanged) secondLook = setTimeout(() => void tryLook(), SECOND_LOOK_MS);
    const fresh = reflog.entriesAfter(entries, cursor) ?? reflog.entriesLaterThan(entries, cursor);
    if (isEarly) {
      report([], at);
      return;
    }
    const events = await describe(start.trigger, root, entries, fresh.length, head);
    if (!isUnborn) cursor = reflog.cursorOf(entries);
    for (const { hash } of fresh.filter(reflog.isMadeByHook)) ports.madeByHook(hash);
    report(events, at);
  });
  const tryLook = (): Promise<void> => look().catch((error: unknown) => ports.failed(error));

  /** A look may still be under way when the watch ends. */
  function report(events: EventFields[], at: number): void {
    if (!isDisposed) ports.advanced(events, cursor, at);
  }

  function lookAfterRebase(): void {
    if (isDisposed) return;
    secondLook = setTimeout(() => {
      if (isRebasing(gitFolder)) lookAfterRebase();
      else void tryLook();
    }, SECOND_LOOK_MS);
  }

  const watcher = watchFile(file, () => {
    isChanged = true;
    void tryLook();
  });
  await tryLook();
  return {
    dispose() {
      isDisposed = true;
      watcher.dispose();
      clearTimeout(secondLook);
    },
  };
}

/** The file that changes with each entry. Worktrees and submodules have git folders of their own. */
export async function findReflogFile(root: string): Promise<string> {
  const gitFolder = await requireRepositoryRoot(root);
  const [logging, storage] = await Promise.all([
    askGit(root, 'config', '--get', 'core.logAllRefUpdates'),
    askGit(root, 'config', '--get', 'extensions.refStorage'),
  ]);
  if (/^(?:false|no|off|0)$/i.test(logging)) {
    throw new Error(
      `Commits are seen from the reflog, which is off in ${root}. Run "git config core.logAllRefUpdates true" there.`,
    );
  }
  return join(
    gitFolder,
    ...(storage === 'reftable' ? ['reftable', 'tables.list'] : ['logs', 'HEAD']),
  );
}

/** Where the reflog stood when the host began to listen, which was before this engine was up. */
async function cursorAt(root: string, file: string, since: number): Promise<string[]> {
  const entries = await reflog.readReflog(root, reflog.FIRST_LOOK);
  const modified = (await stat(file).catch(() => undefined))?.mtimeMs ?? 0;
  if (modified < since) return reflog.cursorOf(entries);
  // Entries have whole seconds. One from the very second counts only if it changed the file.
  const earlier = entries.filter(({ time }, index) => (time + (index ? 0 : 1)) * 1000 <= since);
  return reflog.cursorOf(entries.slice(earlier[0] ? entries.indexOf(earlier[0]) : entries.length));
}

function reaches(entries: reflog.ReflogEntry[], cursor: string[]): boolean {
  return reflog.entriesAfter(entries, cursor) !== undefined;
}

/** The start of a rebase can lie far behind the cursor. */
function reachesPastRebase(entries: reflog.ReflogEntry[], cursor: string[]): boolean {
  return reflog.entriesAfter(entries, cursor)?.every((it) => !reflog.rebaseStepOf(it)) ?? false;
}

/** The events of the first `count` entries, oldest first. */
async function describe(
  trigger: Trigger,
  root: string,
  entries: reflog.ReflogEntry[],
  count: number,
  head: HeadState,
): Promise<EventFields[]> {
  if (trigger === 'GitCheckout') return describeCheckouts(root, entries, count, head.branch);
  if (trigger !== 'GitPull') return describeCommits(root, entries.slice(0, count), head.branch);
  const events: EventFields[] = [];
  for (const pull of findPulls(entries, head))
    if (pull.index < count) events.push(await describePull(root, pull));
  return events;
}

async function describeCommits(
  root: string,
  newestFirst: reflog.ReflogEntry[],
  latestBranch: string,
): Promise<EventFields[]> {
  const commits: EventFields[] = [];
  let branch = latestBranch;
  for (const entry of newestFirst) {
    branch = reflog.checkoutOf(entry)?.from ?? branch;
    if (reflog.isNewCommit(entry)) commits.push(await describeCommit(root, entry.hash, branch));
  }
  return commits.reverse();
}
