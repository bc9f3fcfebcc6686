import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import { Emitter } from './emitter';
import { textOfFile } from './file-stats';
import { watchFolder } from './folder-watcher';
import type { Disposable } from './watch-file';

interface FolderListener {
  isRecursive?: boolean;
  /** `rename` also stands for a name that came or went. */
  changed(name: string, type: 'rename' | 'change'): void;
  /** The watcher has ended. */
  failed(error: unknown): void;
}

/** How long after a change its event may come. */
export const EVENT_LAG_MS = process.platform === 'darwin' ? 60 : 0;
/** Others in this process use the queue too, and their events are not counted here. */
const FULL_SHARE = 0.75;
const QUEUE_LENGTH_FILE = '/proc/sys/fs/inotify/max_queued_events';

/**
 * The system's notifications of changes in folders, with word of when some may be lost. On Linux all
 * watchers of a process share one queue, which keeps their order and drops events once it is full.
 * Node hides the kernel's notice of that, but reads the whole queue in one turn of the event loop. So
 * a turn with about as many events as the queue holds gives the overflow away.
 */
export class Notifications {
  private readonly losses = new Emitter<number>();
  /** Gives the last time at which nothing had been lost. */
  readonly onLoss = this.losses.event;
  private limit: number | undefined;
  private countThisTurn = 0;
  private completeAt = Date.now();

  watch(folder: string, listener: FolderListener): Disposable {
    const watcher = watchFolder(folder, listener.isRecursive ?? false, (type, name) => {
      this.count();
      // This is how Windows reports an overflow.
      if (name === null) this.losses.fire(this.completeAt);
      else listener.changed(name, type);
    });
    watcher.on('error', (error) => listener.failed(error));
    return {
      dispose: () => {
        watcher.close();
        // The kernel confirms the end of each watch with an event.
        this.count();
      },
    };
  }

  /** Resolves once the changes made before the call have been heard of. */
  async delivered(): Promise<void> {
    const at = Date.now();
    if (EVENT_LAG_MS > 0) await delay(EVENT_LAG_MS);
    // Whichever phase the event loop is in, it polls between these two.
    await nextTurn();
    await nextTurn();
    this.completeAt = Math.max(this.completeAt, at);
  }

  private count(): void {
    this.limit ??= Math.ceil(Number(textOfFile(QUEUE_LENGTH_FILE) ?? Infinity) * FULL_SHARE);
    if (this.countThisTurn++ === 0) void this.delivered();
    if (this.countThisTurn === 1) setImmediate(() => (this.countThisTurn = 0));
    if (this.countThisTurn === this.limit) this.losses.fire(this.completeAt);
  }
}
