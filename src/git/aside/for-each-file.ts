import { pacer } from '../../base/pace';

const AT_ONCE = 8;

/**
 * Works on several files at once, as each mostly waits for the disk or for git. One failure stops no
 * other file, and it rejects with the first only when nothing is under way any more.
 */
export async function forEachFile<File>(
  files: File[],
  work: (file: File) => Promise<void>,
): Promise<void> {
  const queue = files.values();
  const errors: unknown[] = [];
  const pace = pacer();
  const drain = async (): Promise<void> => {
    for (const file of queue) {
      await work(file).catch((error: unknown) => errors.push(error));
      await pace();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, drain));
  if (errors.length > 0) throw errors[0];
}
