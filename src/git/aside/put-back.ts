import { rmdir } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { hasErrno } from '../../base/codes';
import { encodeNames } from '../../base/file-names';
import { entriesIn, type StagingArea } from '../staging-area';
import { forEachFile } from './for-each-file';
import { joinVersions } from './join-versions';
import { noteMissedWork } from './missed-work';
import { fingerprintOf, putIn, remove, statOf, succeeds, takeOut, wayTo } from './moves';
import type { AsideFile, Manifest, Shelf } from './shelf';

/** For a file that is written anew each time that its place is empty. */
const MAX_TRIES = 5;

/** How the time aside ended, which decides what becomes of a file that changed in it. */
export type Ending =
  | { type: 'passed' | 'blocked' }
  /** A gate was cut short, and may have left a file half written. */
  | { type: 'stopped' }
  /** No gate lived after `goneAt`, so a later change is the person's. */
  | { type: 'crashed'; goneAt: number };

/** Comes just before the file at `source` goes to `path`, which is empty until then. */
export type Placing = (path: string, source: string) => void;

export interface PutBack {
  /** The files that have their unstaged work, and an edit that is no staged fix. */
  merged: string[];
  /** The files whose staged fix clashed with their unstaged work, and is only in the commit. */
  unfixed: string[];
  /** The versions that are not in the tree, and where they are now. */
  kept: { name: string; path: string; isUnstaged: boolean }[];
}

/**
 * Puts each file back. It can be killed at any point and done again: a version leaves the shelf only
 * once it is in the tree or the commit. If it rejects, the shelf stays for the next attempt.
 */
export async function putBack(
  shelf: Shelf,
  area: StagingArea,
  { files, folders }: Manifest,
  ending: Ending,
  placing: Placing,
  ownLock?: string,
): Promise<PutBack> {
  const { root } = area;
  const result: PutBack = { merged: [], unfixed: [], kept: [] };
  if (ending.type !== 'passed') await succeeds(unstageFixes(area, files));
  const saves = shelf.allSaves();
  await forEachFile(files, async (file) => {
    for (const fate of await putFileBack(shelf, file, saves, ending, placing))
      result[fate].push(file.name);
  });
  for (const folder of folders.toSorted().reverse())
    if (wayTo(root, `${folder}/-`) !== 'blocked')
      await succeeds(rmdir(encodeNames(join(root, folder))));
  noteMissedWork(root, ownLock);

  const left = await leftOn(shelf, files);
  if (left.length === 0) await shelf.discard();
  const kept = left.length === 0 ? '' : await shelf.keep();
  const moved = (path: string): string => join(kept, relative(shelf.folder, path));
  return { ...result, kept: left.map((file) => ({ ...file, path: moved(file.path) })) };
}

/** With no commit, a fix that is staged and not in the working file would show there as undone. */
async function unstageFixes(area: StagingArea, files: AsideFile[]): Promise<void> {
  if (!files.some(({ restaged }) => restaged)) return;
  const now = entriesIn(await area.changes());
  await area.reset(
    files.flatMap(({ name, restaged }) =>
      restaged?.from && restaged.to === now.get(name) ? { name, entry: restaged.from } : [],
    ),
  );
}

async function putFileBack(
  shelf: Shelf,
  file: AsideFile,
  saveFolders: string[],
  ending: Ending,
  placing: Placing,
  tries = 1,
): Promise<('merged' | 'unfixed')[]> {
  const { name, isDeleted, isLate = false } = file;
  const inTree = join(shelf.root, name);
  const changed = join(shelf.changed, name);
  if (!isDeleted && !statOf(join(shelf.unstaged, name))) return [];
  if (wayTo(shelf.root, name) === 'blocked') return [];
  const isAfterCrash = ending.type === 'crashed' && (statOf(inTree)?.ctimeMs ?? 0) > ending.goneAt;

  // Out of the tree, it cannot change between being looked at and being replaced.
  await takeOut(inTree, changed);
  const own = shelf.ownFile(name);
  const [found, staged] = await Promise.all([changed, join(shelf.staged, name)].map(fingerprintOf));
  const unstaged = found === staged ? undefined : await fingerprintOf(own);
  const isNew = found !== undefined && found !== staged && found !== unstaged;
  const isFix = isNew && found === file.fix;
  const isWhole = ending.type === 'passed' || ending.type === 'blocked' || isAfterCrash;
  const isEdit = isNew && !isFix && (isWhole || (isLate && unstaged === staged));
  const takesFix = isFix && (ending.type === 'passed' || isLate);

  const edits: string[] = [];
  for (const folder of saveFolders) if (statOf(join(folder, name))) edits.push(join(folder, name));
  if (isEdit) edits.push(changed);
  const place = join(shelf.root, file.spelling ?? name);
  // After a crash the person may have worked on for days, and that is not taken from under them.
  const newestWins = isLate || (isEdit && isAfterCrash);
  const fix = takesFix ? changed : undefined;
  let joined = joinVersions(shelf, file, { edits, fix, newestWins });
  // On a full disk. The person's file can go back as it is without any space.
  if (joined.content && !(await succeeds(shelf.rewrite(name, joined.content, joined.ownSize))))
    joined = { hasOwn: true, ownSize: 0, taken: [], hasFix: false };

  const source = joined.hasOwn ? shelf.ownFile(name) : (joined.taken.at(-1) ?? changed);
  placing(inTree, source);
  try {
    if (!joined.hasOwn) await putIn(source, place);
    else if (!isDeleted) await shelf.giveBack(name, place);
  } catch (error) {
    if (!hasErrno(error, 'EEXIST') || tries === MAX_TRIES) throw error;
    // Something wrote the file while its place was empty. That is one more edit, after this one.
    if (!isNew || isFix) await remove(changed);
    else await takeOut(changed, join(isEdit ? shelf.saveFolder() : shelf.changedFolder(), name));
    return putFileBack(shelf, file, shelf.allSaves(), ending, placing, tries + 1);
  }
  // It was no unstaged work, but an earlier save, and no commit needs to remind of it.
  if (!joined.hasOwn && isLate) await shelf.demote(name);
  for (const path of joined.taken) await remove(path);
  if (!isNew || isFix) await remove(changed);
  const hasMerged = !isLate && joined.hasOwn && joined.taken.length > 0;
  return [
    ...(hasMerged ? (['merged'] as const) : []),
    ...(takesFix && !joined.hasFix ? (['unfixed'] as const) : []),
  ];
}

async function leftOn(shelf: Shelf, files: AsideFile[]): Promise<PutBack['kept']> {
  const left: PutBack['kept'] = [];
  for (const folder of [shelf.unstaged, ...shelf.allChanged()]) {
    const isUnstaged = folder === shelf.unstaged;
    await forEachFile(files, async ({ name, fix }) => {
      const path = join(folder, name);
      const found = await fingerprintOf(path);
      if (found === undefined) return;
      if (isUnstaged) await shelf.unpark(name);
      // An attempt that was killed may have left a mere copy of the staged text, or of its fix.
      if (isUnstaged || ![fix, await fingerprintOf(join(shelf.staged, name))].includes(found))
        left.push({ name, path, isUnstaged });
    });
  }
  return left;
}
