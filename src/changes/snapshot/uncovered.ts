// No copy is kept of build output and dependencies. But a run may move a file out of there by
// copying it, and the new file is then the only one. So we note the names, to see if any goes.
import { basename, join } from 'node:path';
import { changedAt, entriesOf, namesIn } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { isDependencies, isScratch } from './survey';

const MAX_NAMES = { output: 20_000, dependencies: 1000 };

/** Folders with the names in each. */
export type Uncovered = [folder: string, names: string[]][];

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
    listed.push([folder, entries.map(({ name }) => name)]);
    for (const entry of entries)
      if (entry.isDirectory()) queue.push({ folder: join(folder, entry.name), kind });
    await pace();
  }
  return listed;
}

/** The first of those paths that is no longer there, and may have gone `since` that time. */
export async function goneFrom(uncovered: Uncovered, since: number): Promise<string | undefined> {
  const pace = pacer();
  for (const [folder, names] of uncovered) {
    if (changedAt(folder) < since) continue;
    const now = new Set(namesIn(folder));
    const gone = names.find((name) => !now.has(name));
    if (gone !== undefined) return join(folder, gone);
    await pace();
  }
  return undefined;
}
