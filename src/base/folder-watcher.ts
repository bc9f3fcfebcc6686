// On macOS, all the watchers of a thread share one stream of events. libuv starts that stream anew, "from
// now", whenever a watcher opens or closes, so each of the others can miss what happens meanwhile.
import { watch, type FSWatcher, type WatchListener } from 'node:fs';
import { Emitter } from './emitter';

const restarts = new Emitter<void>();

/** Tells that the stream starts anew. No other system has such gaps. */
export const onStreamRestart = restarts.event;

/** As `fs.watch`. Every watcher is opened here, so that no restart goes untold. */
export function watchFolder(
  folder: string,
  recursive: boolean,
  listener: WatchListener<string>,
): FSWatcher {
  const watcher = watch(folder, { recursive }, listener);
  if (process.platform === 'darwin') {
    restarts.fire();
    watcher.once('close', () => restarts.fire());
  }
  return watcher;
}
