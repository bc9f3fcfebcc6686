import { unwatchFile, watchFile as poll, type FSWatcher, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Disposable } from './emitter';
import { watchFolder } from './folder-watcher';

export type { Disposable };

const POLL_MS = 1000;

/**
 * Calls back, perhaps several times, when a file changes, appears, is replaced or goes away. Its
 * folder need not exist yet. Polling covers what notifications miss: a symbolic link's target,
 * network drives, and a system that is out of watches.
 */
export function watchFile(path: string, onChange: () => void): Disposable {
  let watcher: FSWatcher | undefined;
  /** Whether the watcher has told of the file since the last poll did. */
  let isHeard = false;

  function arm(target: string): void {
    try {
      watcher = watchFolder(dirname(target), false, (type, name) => {
        if (name !== null && name !== basename(target)) return;
        if (type === 'rename' && target !== path) rearm();
        else {
          isHeard = true;
          onChange();
        }
      }).on('error', () => watcher?.close());
    } catch {
      if (dirname(target) !== target) arm(dirname(target));
    }
  }

  function rearm(): void {
    watcher?.close();
    arm(path);
    onChange();
  }

  /** A watcher that works is left open, since on macOS opening one makes the others miss events. */
  function polled(now: Stats, before: Stats): void {
    const isWorking = isHeard && now.nlink > 0 && now.ino === before.ino;
    isHeard = false;
    if (isWorking) onChange();
    else rearm();
  }

  arm(path);
  poll(path, { interval: POLL_MS }, polled);
  return {
    dispose() {
      watcher?.close();
      unwatchFile(path, polled);
    },
  };
}
