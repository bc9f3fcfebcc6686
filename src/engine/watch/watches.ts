import { messageOf, type Cause } from '../../base/codes';
import type { Notifications } from '../../base/notifications';
import { watchCommits } from '../../git/commit-watch';
import type { Watch } from '../../model/contracts/host-engine';
import type { EventSource } from '../../model/events/base';
import type { EventFields } from '../../model/events/event';
import type { Trigger } from '../../model/triggers';
import { DiskWatcher } from './disk-watch';

interface WatchPorts {
  /** `at` is when it happened, which tells which runs could have caused it. */
  emit(fields: EventFields, origin: { folder: string; source: EventSource; at: number }): void;
  cursor(watch: string, cursor: string[]): void;
  warn(cause: Cause): void;
}

/** The listeners that a host has asked the engine to run. */
export class Watches {
  private readonly active = new Map<string, AbortController>();
  /** A folder's disk triggers share one watcher. */
  private readonly disks = new Map<string, { watcher: DiskWatcher; triggers: Set<Trigger> }>();
  /** When each watch of pulls began, by its key. */
  private readonly pulls = new Map<string, { root: string; since: number }>();

  constructor(
    private readonly notifications: Notifications,
    private readonly ports: WatchPorts,
  ) {}

  async start(watch: Watch): Promise<void> {
    this.stop(watch.key);
    const controller = new AbortController();
    this.active.set(watch.key, controller);
    await (watch.kind === 'disk'
      ? this.watchDisk(watch, controller.signal)
      : this.watchReflog(watch, controller.signal));
  }

  /** One watch, or all. */
  stop(key?: string): void {
    for (const [name, controller] of this.active) {
      if (key !== undefined && name !== key) continue;
      controller.abort();
      this.active.delete(name);
    }
  }

  /** Whether a pull at this time is one that a watch here reports. */
  watchesPulls(root: string, at: number): boolean {
    return [...this.pulls.values()].some((watch) => watch.root === root && watch.since <= at);
  }

  private watchDisk({ folder, trigger }: Watch, signal: AbortSignal): Promise<void> {
    const triggers = this.disks.get(folder)?.triggers ?? new Set();
    const watcher =
      this.disks.get(folder)?.watcher ??
      new DiskWatcher(folder, this.notifications, {
        changed: (kind, file_path, at) => {
          for (const name of kind === 'FileDelete' ? [kind] : ([kind, 'FileSave'] as const)) {
            if (triggers.has(name))
              this.ports.emit({ hook_event_name: name, file_path }, { folder, source: 'disk', at });
          }
        },
        warn: (cause) => this.ports.warn(cause),
      });
    this.disks.set(folder, { watcher, triggers: triggers.add(trigger) });
    signal.addEventListener('abort', () => {
      triggers.delete(trigger);
      if (triggers.size === 0 && this.disks.delete(folder)) watcher.dispose();
    });
    return watcher.ready;
  }

  private async watchReflog(watch: Watch & { kind: 'reflog' }, signal: AbortSignal): Promise<void> {
    const { ports } = this;
    if (watch.trigger === 'GitPull') this.pulls.set(watch.key, watch);
    signal.addEventListener('abort', () => this.pulls.delete(watch.key));
    const watcher = await watchCommits(watch, {
      advanced(events, cursor, at) {
        if (signal.aborted) return;
        for (const event of events) ports.emit(event, { folder: watch.folder, source: 'git', at });
        ports.cursor(watch.key, cursor);
      },
      madeByHook(hash) {
        const reason = `A git hook moved HEAD to ${hash.slice(0, 8)}, which runs no ${watch.trigger} hook.`;
        ports.warn({ code: 'RUN_RECURSIVE', reason });
      },
      failed: (error) => ports.warn({ code: 'GIT_FAILED', reason: messageOf(error) }),
    });
    if (signal.aborted) watcher.dispose();
    else signal.addEventListener('abort', () => watcher.dispose());
  }
}
