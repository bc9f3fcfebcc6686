import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, statOf } from '../base/file-stats';
import { pacer } from '../base/pace';
import { KEPT } from './limits';
import { remove } from './private-files';
import { CHANGES_FOLDER, Store } from './store';

const MAX_AGE_MS = KEPT.days * 86_400_000;

/** Drops the runs that are too old, and the oldest of those that no longer fit. */
export function prune(store: Store): void {
  const runs = foldersIn(store.runs).sort((a, b) => b.usedAt - a.usedAt);
  let bytes = 0;
  for (const [index, { path, usedAt }] of runs.entries()) {
    for (const name of namesIn(path)) bytes += statOf(join(path, name))?.size ?? 0;
    const fits = index === 0 || (index < KEPT.runs && bytes <= KEPT.bytes);
    if (!fits || isExpired(usedAt)) remove(path);
  }
}

/** For every workspace, since one that is never opened again would keep its copies for ever. */
export async function pruneExpired(stateRoot: string): Promise<void> {
  const pace = pacer();
  for (const name of namesIn(stateRoot)) {
    const { runs, recordings, copies } = new Store(join(stateRoot, name, CHANGES_FOLDER));
    for (const { path, usedAt } of [runs, recordings, copies].flatMap(foldersIn))
      if (isExpired(usedAt))
        await rm(path, { recursive: true, force: true }).catch(() => undefined);
    await pace();
  }
}

function foldersIn(parent: string): { path: string; usedAt: number }[] {
  return namesIn(parent).map((name) => {
    const path = join(parent, name);
    return { path, usedAt: statOf(path)?.mtimeMs ?? Date.now() };
  });
}

function isExpired(usedAt: number): boolean {
  return Date.now() - usedAt > MAX_AGE_MS;
}
