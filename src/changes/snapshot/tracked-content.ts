import { isExecutable, isLink } from '../../base/file-content';
import { encodeNames } from '../../base/file-names';
import { readBlobs } from '../../git/answers';
import { gitBytes, gitNames } from '../../git/git';
import type { FileState } from '../store/content';
import { GB, MB } from '../store/limits';
import type { Store } from '../store/store';
import { MAX_LISTING, type IndexCopy } from './index-copy';
import { indexEntries, type IndexEntry } from './index-entries';

const SUBMODULE = 0o160000;
/** How much is read from git at once, unless one file is larger. */
const BATCH_BYTES = 64 * MB;
const NOT_EXACT =
  'git cannot give its exact bytes. It was committed, so look for it in the history, or in another clone if that is gone.';

/** What each of these files held while git found it unchanged. A name that git does not track is left out. */
export async function trackedVersions(
  store: Store,
  index: IndexCopy,
  names: string[],
): Promise<Map<string, Omit<FileState, 'stamp'>>> {
  const versions = new Map<string, Omit<FileState, 'stamp'>>();
  const [entries, filtered] = await Promise.all([
    indexEntries(index, names),
    filteredAmong(index, names),
  ]);
  for (const batch of batchesOf(names, entries)) {
    const ids = batch.map(([, entry]) => entry.object);
    const objects = await readBlobs(index.folder, ids, GB).catch(() => []);
    for (const [at, [name, entry]] of batch.entries()) {
      const stored = filtered.has(name) ? undefined : objects[at];
      const bytes = entry.size < GB ? await asOnDisk(index, name, entry, stored) : undefined;
      const found = bytes
        ? store.keepTemporarily({ bytes, mode: modeOf(entry, index) })
        : NOT_EXACT;
      versions.set(name, { found, mtimeMs: entry.mtimeMs });
    }
  }
  return versions;
}

function batchesOf(names: string[], entries: Map<string, IndexEntry>): [string, IndexEntry][][] {
  const batches: [string, IndexEntry][][] = [];
  let room = 0;
  for (const name of names) {
    const entry = entries.get(name);
    if (!entry || entry.mode === SUBMODULE) continue;
    if (batches.length === 0 || entry.size > room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    room -= entry.size;
    batches.at(-1)?.push([name, entry]);
  }
  return batches;
}

function modeOf(entry: IndexEntry, { permissions }: IndexCopy): number {
  if (isLink(entry)) return entry.mode | 0o777;
  return (
    (entry.mode & ~0o777) | permissions | (isExecutable(entry) ? (permissions & 0o444) >> 2 : 0)
  );
}

/** git may have converted the file as it stored it. The size that the index noted tells how. */
async function asOnDisk(
  { folder, indexFile }: IndexCopy,
  name: string,
  { size }: IndexEntry,
  stored: Buffer | undefined,
): Promise<Buffer | undefined> {
  if (stored?.length === size) return stored;
  const crlf = stored && Buffer.from(stored.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  if (crlf?.length === size) return crlf;
  // Unlike --path, which starts at the top of the work tree, ":./" starts at the folder.
  const args = ['cat-file', '--filters', `:./${name}`];
  const smudged = await gitBytes(folder, args, { indexFile, maxBytes: size + MB }).catch(
    () => undefined,
  );
  if (smudged?.length === size) return smudged;
  // git notes the size as 0 for a file that changed in the instant in which it was added.
  return size === 0 ? (smudged ?? stored) : undefined;
}

/** Those that pass through a program of the user's, as with Git LFS. */
async function filteredAmong(index: IndexCopy, names: string[]): Promise<Set<string>> {
  if (!index.converts) return new Set();
  const input = encodeNames(names.map((name) => `${name}\0`).join(''));
  const options = { input, indexFile: index.indexFile, maxBytes: MAX_LISTING };
  const text = await gitNames(index.folder, ['check-attr', '--stdin', '-z', 'filter'], options);
  const fields = text.split('\0');
  return new Set(
    names.filter((_name, at) => !/^un(?:set|specified)$/.test(fields[3 * at + 2] ?? '')),
  );
}
