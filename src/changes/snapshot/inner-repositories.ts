// A repository that lies inside the folder can be removed whole, and git then has nothing to give back. So a
// small one is copied with its history.
import { basename, join } from 'node:path';
import { entriesOf, identityOf, statOf } from '../../base/file-stats';
import { mainCounterpartOf } from '../../base/main-checkout';
import { pacer } from '../../base/pace';
import { refsStampOf } from '../../git/work-tree/refs-stamp';
import { MB } from '../store/limits';
import { listNames, type IndexCopy } from './index-copy';

/** For all of one folder's together. docs/undo.md states them. */
const ROOM = { files: 10_000, bytes: 200 * MB };

/** One that was copied. */
export interface InnerRepository {
  folder: string;
  /** Tells its `.git` from another that takes its place. */
  identity: string;
  refsStamp: string;
}

export interface InnerCopies {
  repositories: InnerRepository[];
  /** Their committed files. */
  files: string[];
  /** All that their `.git` holds. */
  history: string[];
}

/** Of those that fit. */
export async function innerCopies(indexes: IndexCopy[]): Promise<InnerCopies> {
  const copies: InnerCopies = { repositories: [], files: [], history: [] };
  let bytes = 0;
  // A worktree's history is its main checkout's.
  for (const index of indexes.filter(({ folder }) => !mainCounterpartOf(folder))) {
    const { folder } = index;
    const git = join(folder, '.git');
    const repository = { folder, identity: identityAt(git), refsStamp: refsStampOf(git) };
    const files = (await listNames(index, ['ls-files', '-z'])).map((name) => join(folder, name));
    const left = ROOM.files - copies.files.length - copies.history.length - files.length;
    const history = await filesBelow(git, left);
    if (!history) continue;
    const size = [...files, ...history].reduce((sum, path) => sum + (statOf(path)?.size ?? 0), 0);
    if (bytes + size > ROOM.bytes) continue;
    bytes += size;
    copies.repositories.push(repository);
    copies.files.push(...files);
    copies.history.push(...history);
  }
  return copies;
}

/** Whether the copy lacks a commit, a branch or a stash that has come since. */
export function isOutdated({ folder, refsStamp }: InnerRepository): boolean {
  return refsStampOf(join(folder, '.git')) !== refsStamp;
}

export function isRemoved({ folder, identity }: InnerRepository): boolean {
  return identityAt(join(folder, '.git')) !== identity;
}

/** The history of those that were only moved, where it is now. Each `.git` is among the `leftOut` folders. */
export async function movedHistory(
  removed: InnerRepository[],
  leftOut: string[],
): Promise<string[]> {
  const moved = leftOut.filter(
    (path) =>
      basename(path) === '.git' && removed.some(({ identity }) => identity === identityAt(path)),
  );
  return (await Promise.all(moved.map((path) => filesBelow(path, ROOM.files)))).flatMap(
    (files) => files ?? [],
  );
}

function identityAt(path: string): string {
  return identityOf(statOf(path));
}

/** Undefined if there are more than `most`. */
async function filesBelow(top: string, most: number): Promise<string[] | undefined> {
  const [files, folders] = statOf(top)?.isDirectory() ? [[], [top]] : [[top], []];
  const pace = pacer();
  for (const folder of folders) {
    if (files.length > most) break;
    for (const entry of entriesOf(folder))
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    await pace();
  }
  return files.length > most ? undefined : files;
}
