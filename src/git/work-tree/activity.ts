import { join } from 'node:path';
import { changedAt, statOf } from '../../base/file-stats';
import type { Notifications } from '../../base/notifications';
import type { Disposable } from '../../base/watch-file';
import { isAbandoned } from './lock-holder';

/**
 * What git was doing when a file changed. It holds the index's lock whenever it writes files, but for
 * replaying a recorded resolution, and for a stash's untracked files and chosen hunks.
 */
export type GitPhase = 'index' | 'rerere' | 'stash';

const INDEX_LOCK = 'index.lock';
const RERERE_LOCK = 'MERGE_RR.lock';
const LOCKS = [INDEX_LOCK, RERERE_LOCK];
/** A stash starts with an index of its own, and nothing marks its end but the next lock. */
const STASH_INDEX = 'index.stash.';
const MAX_STASH_MS = 30_000;
/** Elsewhere, the events of two folders come in no fixed order, and up to this late. */
const IS_ORDERED = process.platform === 'linux';
const MAX_LAG_MS = 500;
const HOLDER_CHECK_MS = 1000;

/**
 * Follows the locks in a git folder. Their events share a queue with those of the work tree, so it is
 * known whether a file changed under a lock, however late the events are read.
 */
export class GitActivity {
  /** Grows whenever a lock is taken or released. */
  lockEvents = 0;
  private held = new Set<string>();
  /**
   * Set while `held` cannot be relied on: events may have been missed from this time on. At first that is
   * all of the past, as a clone may have written its files by the time that it is found.
   */
  private doubtSince: number | undefined = 0;
  private stashAt = 0;
  private holder: { at: number; isAbandoned: Promise<boolean> } | undefined;
  private watcher: Disposable | undefined;
  private isDisposed = false;

  constructor(
    private readonly gitFolder: string,
    private readonly notifications: Notifications,
  ) {}

  dispose(): void {
    this.isDisposed = true;
    this.watcher?.dispose();
  }

  /** To be asked as a file's event arrives. */
  phaseNow(): GitPhase | undefined {
    const since = IS_ORDERED ? this.doubtSince : Date.now() - MAX_LAG_MS;
    if (since !== undefined && this.wasActiveSince(since)) return 'index';
    if (since === undefined && this.held.has(INDEX_LOCK)) return 'index';
    if (since === undefined && this.held.has(RERERE_LOCK)) return 'rerere';
    return Date.now() - this.stashAt < MAX_STASH_MS ? 'stash' : undefined;
  }

  /** For a change that was not heard of as it happened. */
  wasActiveSince(time: number): boolean {
    return this.has(INDEX_LOCK) || (statOf(this.at('index'))?.ctimeMs ?? 0) >= time;
  }

  doubt(since: number): void {
    this.doubtSince = Math.min(since, this.doubtSince ?? since);
  }

  /** Starts to listen, and corrects what is known of the locks if no event comes in between. */
  async sync(): Promise<void> {
    if (!this.watcher && !this.isDisposed) this.listen();
    const { lockEvents } = this;
    const held = new Set(LOCKS.filter((name) => this.has(name)));
    await this.notifications.delivered();
    if (lockEvents !== this.lockEvents || !this.watcher) return;
    this.held = held;
    this.doubtSince = undefined;
  }

  /** `git commit -a` fills its lock and then keeps it, idle, while hooks run and the message is typed. */
  wasIdleFor(path: string): boolean {
    const lock = statOf(this.at(INDEX_LOCK));
    return lock !== undefined && lock.size > 0 && lock.mtimeMs < changedAt(path);
  }

  async state(): Promise<'at rest' | 'at work' | 'crashed'> {
    const name = LOCKS.find((lock) => this.has(lock));
    const stats = name === undefined ? undefined : statOf(this.at(name));
    if (name === undefined || !stats) return 'at rest';
    if (!this.holder || Date.now() - this.holder.at > HOLDER_CHECK_MS)
      this.holder = { at: Date.now(), isAbandoned: isAbandoned(this.at(name), stats) };
    const { lockEvents } = this;
    const isGone = await this.holder.isAbandoned;
    return isGone && lockEvents === this.lockEvents ? 'crashed' : 'at work';
  }

  private listen(): void {
    try {
      this.watcher = this.notifications.watch(this.gitFolder, {
        changed: (name, type) => type === 'rename' && this.renamed(name),
        failed: () => {
          this.watcher = undefined;
          this.doubt(Date.now());
        },
      });
    } catch {
      // The time of the index stands in for the events, and the next `sync` tries again.
      this.doubtSince = Math.max(this.doubtSince ?? 0, Date.now() - 4 * MAX_LAG_MS);
    }
  }

  private renamed(name: string): void {
    if (name.startsWith(STASH_INDEX)) this.stashAt = Date.now();
    if (!LOCKS.includes(name)) return;
    // Node does not say whether a name came or went, but a lock does each in turn.
    if (!this.held.delete(name)) this.held.add(name);
    this.lockEvents++;
    this.stashAt = 0;
    this.holder = undefined;
    if (this.doubtSince !== undefined) void this.sync();
  }

  private has(name: string): boolean {
    return statOf(this.at(name)) !== undefined;
  }

  private at(name: string): string {
    return join(this.gitFolder, name);
  }
}
