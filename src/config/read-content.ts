import { setTimeout } from 'node:timers/promises';
import { hasErrno, messageOf } from '../base/codes';
import { YIELDING_DISK, type Disk } from '../base/disk';
import { changedAt } from '../base/file-stats';
import { LIMITS } from '../base/limits';

/** A save empties the file before it fills it, and an empty file is valid and guards nothing. */
const REFILL_MS = 250;

/** How long an editor may take between renaming a file away and writing the new one. */
const SAVE_MS = 1000;

/** The bytes, why they cannot be had, or undefined where there is no file. */
export type Content = Buffer | string | undefined;

export async function readContent(path: string, disk: Disk = YIELDING_DISK): Promise<Content> {
  try {
    for (const end = Date.now() + REFILL_MS; ;) {
      const stats = await disk.stat(path);
      if (!stats.isFile()) return 'This is not a regular file. Replace it with one.';
      if (stats.size > LIMITS.hookFileBytes)
        return 'The file is over 5 MB. Move long prompts out with "promptFile".';
      const bytes = await disk.readFile(path);
      if (
        bytes.length > 0 ||
        Date.now() > (stats.size > 0 ? end : Math.min(end, stats.mtimeMs + REFILL_MS))
      )
        return bytes;
      await setTimeout(10);
    }
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    return `The file cannot be read: ${messageOf(error)}. Check its permissions.`;
  }
}

/** For a file that is missing or empty. If it has only just become so, this waits a moment for its text. */
export async function readAfterSave(path: string, disk: Disk): Promise<Content> {
  const end = Math.min(Date.now(), changedAt(path)) + SAVE_MS;
  for (;;) {
    const content = await readContent(path, disk);
    if (content?.length || Date.now() > end) return content;
    await setTimeout(10);
  }
}

export function isSameContent(a: Content, b: Uint8Array | string | undefined): boolean {
  return typeof a === 'object' && typeof b === 'object' ? a.equals(b) : a === b;
}
