import { subtle } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';

interface HashedFile {
  bytes: Buffer;
  hash: string;
}

/** Off the calling thread. */
async function contentHash(bytes: Uint8Array): Promise<string> {
  return Buffer.from(await subtle.digest('SHA-256', bytes)).toString('base64url');
}

/** Undefined for anything but a regular file that can be read. */
export async function readHashed(path: string): Promise<HashedFile | undefined> {
  try {
    if (!(await stat(path)).isFile()) return undefined;
    const bytes = await readFile(path);
    return { bytes, hash: await contentHash(bytes) };
  } catch {
    return undefined;
  }
}
