import { encodeNames } from '../../base/file-names';
import { readBlobs } from '../../git/answers';
import { gitBytes, gitNames } from '../../git/git';
import { isExecutable, isLink, type Content } from '../content';
import { KEPT, MB } from '../limits';
import { MAX_LISTING, type IndexCopy } from './index-copy';
import { indexEntries, type IndexEntry } from './index-entries';
import { TOO_LARGE, TOO_MUCH } from './sighting';

const SUBMODULE = 0o160000;
const NOT_EXACT = 'git does not have its exact bytes. "git show" has the committed text.';

/**
 * What each of these files held while git found it unchanged, or why that is not known. A name
 * that git does not track is left out.
 */
export async function trackedContents(
  index: IndexCopy,
  names: string[],
): Promise<Map<string, Content | string>> {
  const contents = new Map<string, Content | string>();
  const entries = await indexEntries(index, names);
  const wanted: [string, IndexEntry][] = [];
  let room = KEPT.runBytes;
  for (const name of names) {
    const entry = entries.get(name);
    if (!entry || entry.mode === SUBMODULE) continue;
    if (entry.size > KEPT.fileBytes) contents.set(name, TOO_LARGE);
    else if ((room -= entry.size) < 0) contents.set(name, TOO_MUCH);
    else wanted.push([name, entry]);
  }
  if (wanted.length === 0) return contents;
  const ids = wanted.map(([, entry]) => entry.object);
  const [objects, filtered] = await Promise.all([
    readBlobs(index.folder, ids, 2 * KEPT.runBytes),
    filteredAmong(
      index,
      wanted.map(([name]) => name),
    ),
  ]);
  for (const [at, [name, entry]] of wanted.entries()) {
    const stored = filtered.has(name) ? undefined : objects[at];
    const bytes = await asOnDisk(index, name, entry, stored);
    contents.set(name, bytes ? { bytes, mode: modeOf(entry, index) } : NOT_EXACT);
  }
  return contents;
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
