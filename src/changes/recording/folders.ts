import { dirname } from 'node:path';
import { birthOf, CLOCK_LAG_MS, statOf } from '../../base/file-stats';
import type { KeptFile, KeptRun } from '../store/kept-run';
import { misspelledPart, twinsAmong } from '../store/spelling';

/** The folders that came and went with these files. */
export function foldersOf(files: KeptFile[], startedAt: number): KeptRun['folders'] {
  const [made, removed] = [new Set<string>(), new Set<string>()];
  const start = startedAt - CLOCK_LAG_MS;
  /** What is new here, and yet has not changed, was moved along with the folder above it. */
  const cameWith = (folder: string, inside: string): boolean => {
    const stats = statOf(folder);
    if (!stats || dirname(folder) === folder) return false;
    return (birthOf(stats) ?? 0) >= start || (statOf(inside)?.ctimeMs ?? start) < start;
  };
  const twins = twinsAmong(files.map(({ path }) => path));
  const isGone = (folder: string, file: string): boolean =>
    !statOf(folder)?.isDirectory() || (twins.has(file) && misspelledPart(folder) !== undefined);
  for (const { path, edits } of files) {
    if (edits[0]?.before === null)
      for (let inside = path; cameWith(dirname(inside), inside); inside = dirname(inside))
        made.add(dirname(inside));
    if (edits.at(-1)?.after === null)
      for (let up = dirname(path); !removed.has(up) && isGone(up, path); up = dirname(up))
        removed.add(up);
  }
  return { made: [...made], removed: [...removed] };
}
