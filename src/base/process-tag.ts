import { readFileSync } from 'node:fs';
import { hasErrno } from './codes';

/**
 * Names a living process, and is undefined for one that has ended. On Linux the name holds the
 * process's start time, so a later one with the same id has another, and a zombie has none.
 */
export function processTag(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : `${pid}.${fields[19] ?? ''}`;
  } catch {
    return exists(pid) ? String(pid) : undefined;
  }
}

export function ownTag(): string {
  return processTag(process.pid) ?? String(process.pid);
}

/** Whether the process of this tag has certainly ended. */
export function hasEnded(tag: string): boolean {
  const now = processTag(Number.parseInt(tag));
  return now === undefined || (now !== tag && now.includes('.') && tag.includes('.'));
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasErrno(error, 'EPERM');
  }
}
