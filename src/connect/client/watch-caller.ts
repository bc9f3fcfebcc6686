import { textOfFile } from '../../base/file-stats';
import { hasEnded, processTag } from '../../base/process-tag';
import { CALLER_LEFT } from '../../gates/decide';

const POLL_MS = 250;
const MAX_SHELLS = 10;

/**
 * Fires when the process that waits for this one has ended, which a SIGKILL tells in no other way.
 * Behind the launcher, `launchedBy` holds the ids of the launcher and of its parent.
 */
export function watchCaller(launchedBy: string | undefined, isGit = false): AbortSignal {
  const controller = new AbortController();
  // The ids that a POSIX shell gives on Windows are not the system's.
  const named = process.platform === 'win32' ? undefined : launchedBy?.split(' ').map(Number);
  // An id of 0 stands for a parent outside this container.
  const pids = (named ?? [process.ppid]).filter((pid) => pid > 0);
  if (isGit) pids.push(...pathToGit(pids.at(-1)));
  let tags: (string | undefined)[] | undefined;
  setInterval(() => {
    tags ??= pids.map(processTag);
    if (tags.some((tag) => tag === undefined || hasEnded(tag))) controller.abort(CALLER_LEFT);
  }, POLL_MS).unref();
  return controller.signal;
}

/** Several shells lie between git and us, and they outlive a git that is killed. Only Linux shows them. */
function pathToGit(from: number | undefined): number[] {
  const ancestors: number[] = [];
  for (let pid = from; pid && ancestors.length < MAX_SHELLS; ancestors.push(pid)) {
    const stat = textOfFile(`/proc/${pid}/stat`) ?? '';
    if (stat.includes(' (git) ')) return ancestors;
    pid = Number(stat.slice(stat.lastIndexOf(')')).split(' ')[2]);
  }
  return [];
}

/** Also fires on Ctrl+C and its like, which then no longer end this process. */
export function orInterrupt(callerLeft: AbortSignal): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    // The terminal may be gone, and writing to it must not cut the wait short.
    process.stderr.on('error', () => undefined);
    controller.abort(CALLER_LEFT);
  };
  if (callerLeft.aborted) stop();
  callerLeft.addEventListener('abort', stop);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, stop);
  return controller.signal;
}
