import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasErrno } from '../../base/codes';
import { StagingArea } from '../staging-area';
import { statOf, succeeds } from './moves';
import { noteOn, notesOn } from './notes';
import { putBack, type Placing } from './put-back';
import { hasShelf, keptShelves, Shelf } from './shelf';
import type { Store } from './store';
import { outwaitStragglers } from './stragglers';

/** How long after an engine's last sign of life one of its gates may still have written. */
const LAST_WRITE_MS = 1000;

/** Runs `work`, whose writes to these absolute paths fire no file hook. A recovery finds them without their unstaged work. */
export type OwnWrites = <T>(
  paths: string[],
  work: (placing: Placing) => Promise<T>,
  isRecovery?: boolean,
) => Promise<T>;

/** Puts back what a killed engine left aside, and resolves with notes. The caller holds the turn. */
export async function recover(
  { folder, root }: Required<Store>,
  ownWrites: OwnWrites,
): Promise<string[]> {
  const shelf = new Shelf({ folder, root });
  await succeeds(shelf.clearScratch());
  if (!hasShelf(folder)) return [];
  const manifest = await shelf.read();
  if (!manifest) {
    if (statOf(shelf.unstaged)) return [stillAside(await shelf.keep())];
    await shelf.discard();
    return [];
  }
  const goneAt = (statOf(shelf.manifestFile)?.mtimeMs ?? 0) + LAST_WRITE_MS;
  await outwaitStragglers(manifest.turn);
  const names = manifest.files.map(({ name }) => name);
  const result = await ownWrites(
    names.map((name) => join(root, name)),
    (placing) =>
      putBack(shelf, new StagingArea(root), manifest, { type: 'crashed', goneAt }, placing),
    true,
  );
  const stuck = new Set(result.kept.flatMap(({ name, isUnstaged }) => (isUnstaged ? name : [])));
  return [
    ...noteOn(
      names.filter((name) => !stuck.has(name)),
      (list) => `A commit's gates were cut short. Your unstaged work on ${list} is back.`,
    ),
    ...notesOn(result),
  ];
}

/** The shelves that wait for the person: with their unstaged work, or only with other versions. */
export function waitingIn(store: string): { folder: string; hasUnstaged: boolean }[] {
  return keptShelves(store).map((folder) => ({
    folder,
    hasUnstaged: hasFiles(join(folder, 'unstaged')),
  }));
}

export function stillAside(folder: string): string {
  return `Unstaged work is still aside in ${folder}. Its README.txt says how to get it back.`;
}

function hasFiles(folder: string): boolean {
  try {
    return readdirSync(folder, { withFileTypes: true }).some(
      (entry) => !entry.isDirectory() || hasFiles(join(folder, entry.name)),
    );
  } catch (error) {
    // What cannot be read may hold anything.
    return !hasErrno(error, 'ENOENT');
  }
}
