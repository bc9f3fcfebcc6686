// A headless host has no window or terminal in which a person could end it. So it leaves its name
// beside its socket, and a client that finds it frozen ends it.
import { rmSync, writeFileSync } from 'node:fs';
import { textOfFile } from '../../base/file-stats';
import { ownTag, processTag } from '../../base/process-tag';
import { unlessThrown } from '../../base/unless-thrown';

const markOf = (address: string): string => `${address}.pid`;

/** Returns what takes the mark away again, unless it is another host's by then. */
export function markAsHeadless(address: string): () => void {
  const tag = ownTag();
  // A pipe on Windows has no folder. The client then only names the remedy.
  unlessThrown(() => writeFileSync(markOf(address), tag));
  return () => {
    if (textOfFile(markOf(address)) === tag) rmSync(markOf(address), { force: true });
  };
}

/** Whether there was one. A tag without a start time could name a later process, so it is left alone. */
export function endHeadlessHost(address: string): boolean {
  const tag = textOfFile(markOf(address)) ?? '';
  const pid = Number.parseInt(tag);
  const isRunning = tag.includes('.') && processTag(pid) === tag;
  return isRunning && unlessThrown(() => process.kill(pid, 'SIGKILL')) === true;
}
