// Linux counts the bytes that each process writes, and adds a child's to its parent's as it ends.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { hasErrno } from '../../base/codes';
import { isOpenForWriting } from '../../base/open-files';
import { unlessThrown } from '../../base/unless-thrown';

export interface ProcessCounts {
  /** To files, pipes and sockets alike. */
  written: number;
  /** Differs whenever any thread has run. Undefined if the kernel does not tell. */
  ran?: string;
}

let isCounted: boolean | undefined;

/** Of this process and all below it. Undefined if it has ended, or the system does not tell. */
export function countsOf(pid: number): ProcessCounts | undefined {
  try {
    // Some sandboxes give zero for every process.
    isCounted ??= writtenBy(process.pid) > 0;
    if (!isCounted) return undefined;
    const threads: string[] = [];
    const written = writtenInTree(pid, threads);
    return { written, ran: timesOf(threads) };
  } catch {
    return undefined;
  }
}

/** Whether this process or one below it has the file open for writing. Only Linux tells. */
export function isWriting(pid: number, path: string): boolean {
  const threads: string[] = [];
  unlessThrown(() => writtenInTree(pid, threads));
  return isOpenForWriting(path, [...new Set(threads.flatMap((it) => it.split('/')[2] ?? []))]);
}

/** A parent is read last, so that a child that ends meanwhile is not missed. */
function writtenInTree(pid: number, threads: string[]): number {
  const own = readdirSync(`/proc/${pid}/task`).map((thread) => `/proc/${pid}/task/${thread}`);
  threads.push(...own);
  let written = 0;
  for (const child of own.flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? [])) {
    try {
      written += writtenInTree(Number(child), threads);
    } catch (error) {
      if (!hasErrno(error, 'ENOENT', 'ESRCH') || existsSync(`/proc/${child}`)) throw error;
    }
  }
  return written + writtenBy(pid);
}

function timesOf(threads: string[]): string | undefined {
  try {
    const times = threads.map((thread) => read(`${thread}/schedstat`)).join('');
    return /[1-9]/.test(times) ? times : undefined;
  } catch {
    return undefined;
  }
}

function writtenBy(pid: number): number {
  return Number(/^wchar: (\d+)/m.exec(read(`/proc/${pid}/io`))?.[1]);
}

function read(path: string): string {
  return readFileSync(path, 'latin1');
}
