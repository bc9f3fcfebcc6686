// The forms in which git answers.
import { join } from 'node:path';
import { git, gitBytes } from './git';

/** For a question that has one line for an answer, or none: then this is empty. */
export async function askGit(folder: string, ...args: string[]): Promise<string> {
  return (await git(folder, args, { accept: [1] })).trim();
}

/** Of a listing made with `-z`, each once. git lists a file in conflict once for each side. */
export function pathsIn(root: string, names: string): string[] {
  return [...new Set(names.split('\0'))].flatMap((name) => (name ? join(root, name) : []));
}

/** The content of each blob, or undefined for one that git does not have. */
export async function readBlobs(
  folder: string,
  ids: string[],
  maxBytes: number,
): Promise<(Buffer | undefined)[]> {
  if (ids.length === 0) return [];
  const input = `${ids.join('\n')}\n`;
  const output = await gitBytes(folder, ['cat-file', '--batch'], { input, maxBytes });
  let at = 0;
  return ids.map(() => {
    const start = output.indexOf('\n', at) + 1;
    const size = / blob (\d+)\n/.exec(output.toString('latin1', at, start))?.[1];
    at = size === undefined ? start : start + Number(size) + 1;
    return size === undefined ? undefined : output.subarray(start, at - 1);
  });
}
