// No copy is kept of build output and dependencies. But a run may move a file out of there by
// copying it, and the new file is then the only one. So we note the names, to see if any goes.
import { basename, join } from 'node:path';
import { changedAt, entriesOf, namesIn, statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { isDependencies, isScratch } from './survey';

const MAX_NAMES = { output: 20_000, dependencies: 1000 };

const MAX_SIZES = 3000;

/** Folders with the names in each, and in the first ones of build output their sizes. */
export type Uncovered = [folder: string, names: string[], sizes?: number[]][];

/** From the top down, as far as the limits go. */
export async function listUncovered(tops: string[]): Promise<Uncovered> {
  const listed: Uncovered = [];
  const room = { ...MAX_NAMES };
  const pace = pacer();
  const queue = tops.map((top) => ({
    folder: top,
    kind: isDependencies(basename(top)) ? ('dependencies' as const) : ('output' as const),
  }));
  for (const { folder, kind } of queue) {
    if (room[kind] <= 0 || isScratch(basename(folder))) continue;
    const entries = entriesOf(folder).filter(({ name }) => !isScratch(name));
    room[kind] -= entries.length;
    const names = entries.map(({ name }) => name);
    const isSized = kind === 'output' && MAX_NAMES.output - room.output <= MAX_SIZES;
    listed.push(
      isSized
        ? [folder, names, names.map((name) => statOf(join(folder, name))?.size ?? 0)]
        : [folder, names],
    );
    for (const entry of entries)
      if (entry.isDirectory()) queue.push({ folder: join(folder, entry.name), kind });
    await pace();
  }
  return listed;
}

/** Those of the paths that are no longer there, and may have gone `since` that time. */
export async function goneFrom(
  uncovered: Uncovered,
  since: number,
): Promise<{ path: string; size?: number }[]> {
  const gone: { path: string; size?: number }[] = [];
  const pace = pacer();
  for (const [folder, names, sizes] of uncovered) {
    if (changedAt(folder) < since) continue;
    const now = new Set(namesIn(folder));
    for (const [at, name] of names.entries())
      if (!now.has(name)) gone.push({ path: join(folder, name), size: sizes?.[at] });
    await pace();
  }
  return gone;
}
