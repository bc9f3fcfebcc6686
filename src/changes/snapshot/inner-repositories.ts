// A repository that lies inside the folder can be removed whole, and git then has nothing to give back. So a
// small one is copied with its history.
import { join } from 'node:path';
import { entriesOf, identityOf, statOf } from '../../base/file-stats';
import { mainCounterpartOf } from '../../base/main-checkout';
import { pacer } from '../../base/pace';
import { MB } from '../store/limits';
import { listNames, type IndexCopy } from './index-copy';

/** For all of one folder's together. docs/undo.md states them. */
const ROOM = { files: 10_000, bytes: 200 * MB };

export interface InnerCopies {
  /** The committed files of the repositories that fit. */
  files: string[];
  /** All that their `.git` holds. */
  history: string[];
  /** Each one's folder, with what tells its `.git` from another that takes its place. */
  whole: [folder: string, identity: string][];
}

export async function innerCopies(repositories: IndexCopy[]): Promise<InnerCopies> {
  const copies: InnerCopies = { files: [], history: [], whole: [] };
  const room = { ...ROOM };
  const pace = pacer();
  for (const index of repositories) {
    const { folder } = index;
    // A worktree's history is its main checkout's.
    if (mainCounterpartOf(folder)) continue;
    const files = (await listNames(index, ['ls-files', '-z'])).map((name) => join(folder, name));
    const [history, queue] = [[] as string[], [join(folder, '.git'), ...files]];
    const [tracked, need] = [new Set(files), { files: 0, bytes: 0 }];
    const fits = (): boolean => queue.length <= room.files && need.bytes <= room.bytes;
    for (const path of queue) {
      if (!fits()) break;
      const stats = statOf(path);
      need.bytes += stats?.size ?? 0;
      if (tracked.has(path)) continue;
      if (stats?.isDirectory()) queue.push(...entriesOf(path).map(({ name }) => join(path, name)));
      else history.push(path);
      await pace();
    }
    if (!fits()) continue;
    room.files -= queue.length;
    room.bytes -= need.bytes;
    copies.files.push(...files);
    copies.history.push(...history);
    copies.whole.push([folder, gitIdentityIn(folder)]);
  }
  return copies;
}

export function gitIdentityIn(folder: string): string {
  return identityOf(statOf(join(folder, '.git')));
}
