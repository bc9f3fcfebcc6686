// Node's own streams take some milliseconds to load, so these use them only if they have to.
import { readSync, writeSync } from 'node:fs';
import { hasErrno } from '../../base/codes';

/** All of stdin, or undefined if it is over the limit. It is read to its end either way. */
export async function readStdin(maxBytes: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const keep = (chunk: Buffer): void => {
    bytes += chunk.length;
    if (bytes <= maxBytes) chunks.push(chunk);
  };
  try {
    const buffer = Buffer.allocUnsafe(64 * 1024);
    for (let count = readSync(0, buffer); count > 0; count = readSync(0, buffer))
      keep(Buffer.from(buffer.subarray(0, count)));
  } catch (error) {
    if (hasErrno(error, 'EAGAIN')) for await (const chunk of process.stdin) keep(chunk as Buffer);
  }
  return bytes > maxBytes ? undefined : Buffer.concat(chunks).toString();
}

export function writeStdout(text: string): void {
  let rest = Buffer.from(text);
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    process.stdout.write(rest);
  }
}
