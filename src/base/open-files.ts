import { readlinkSync } from 'node:fs';
import { namesIn, statOf } from './file-stats';
import { unlessThrown } from './unless-thrown';

/** Whether one of these processes, or else any, has this real path open for writing. Only Linux tells. */
export function isOpenForWriting(path: string, pids: string[] = namesIn('/proc')): boolean {
  return pids
    .filter((pid) => /^\d+$/.test(pid))
    .flatMap((pid) => namesIn(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`))
    .filter((link) => unlessThrown(() => readlinkSync(link)) === path)
    .some((link) => ((statOf(link)?.mode ?? 0) & 0o200) !== 0);
}
