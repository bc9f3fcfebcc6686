// Who took something out of a file, or put it in. What is gone leaves no content to search for, so this
// goes by HEAD's moves first, and only then by the file.
import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { birthOf, statOf } from '../base/file-stats';
import { posixPath, realPath } from '../base/paths';
import type { Writer } from '../model/contracts/engine-questions';
import { IN_CONFLICT, isOwnCommit, partsFromGit, STAGED, versionsAt } from './provenance';
import { checkoutOf, readReflog } from './reflog';
import { locate } from './work-tree/location';

const MAX_MOVES = 500;
const UNTRACKED_IN_STASH = 'refs/stash^3';
/** git makes a new file and fills it at once. One that is written this long after its birth was edited. */
const EDITED_AFTER_MS = 200;

interface Inquiry {
  path: string;
  /** Undefined if there is no file. */
  bytes: Uint8Array | undefined;
  /** When the file was last known to be otherwise. */
  since: number;
  /** Whether a version has the thing in question. */
  has: (bytes: Uint8Array) => boolean;
}

/** Undefined if the file has changed again, or git is at work on it. */
export async function lastWriterOf(inquiry: Inquiry): Promise<Writer | undefined> {
  const writer = await findWriter(inquiry);
  const [then, now] = [inquiry.bytes, await readFile(inquiry.path).catch(() => undefined)];
  return (then && now ? now.equals(then) : then === now) ? writer : undefined;
}

async function findWriter({ path, bytes, since, has }: Inquiry): Promise<Writer | undefined> {
  let folder = dirname(path);
  let name = basename(path);
  for (; !statOf(folder) && dirname(folder) !== folder; folder = dirname(folder))
    name = join(basename(folder), name);
  const location = locate(folder);
  if (!location) return 'person';
  // A checkout removes a file before it writes the index.
  if (!bytes && statOf(join(location.gitFolder, 'index.lock'))) return undefined;

  const reflog = await readReflog(folder, MAX_MOVES);
  const moves = reflog.filter(({ time }) => time >= Math.floor(since / 1000));
  const commits = reflog.slice(0, moves.length + 1).map(({ hash }) => hash);
  const others = ['HEAD', 'MERGE_HEAD', STAGED, UNTRACKED_IN_STASH, ...IN_CONFLICT];
  const versions = await versionsAt(folder, posixPath(name), [...others, ...commits]);
  const holders = new Set([...new Set(versions.values())].filter(has));
  const isAsNow = (revision = ''): boolean => {
    const version = versions.get(revision);
    return (version !== undefined && holders.has(version)) === (bytes !== undefined && has(bytes));
  };

  const move = moves.find(({ hash }, at) => isAsNow(hash) && !isAsNow(reflog[at + 1]?.hash));
  const isFirstEntry = move === reflog.at(-1);
  if (move && !isFirstEntry && isAsNow('HEAD') && !isOwnCommit(move))
    return checkoutOf(move) ? 'checkout' : 'git';
  if (IN_CONFLICT.some((stage) => versions.has(stage))) return 'git';
  if (versions.has('MERGE_HEAD') && isAsNow('MERGE_HEAD') && !isAsNow('HEAD')) return 'git';
  if (!bytes) {
    const isUnstaged = !versions.has(STAGED);
    const isTaken = versions.has('HEAD') || !isAsNow(UNTRACKED_IN_STASH);
    return isUnstaged && isTaken ? 'git' : 'person';
  }
  if (await wasEditedInPlace(path)) return 'person';
  // The person's commit counts only if it made this very change: a stash also brings back what they committed.
  const ownSince = move && !isFirstEntry && isOwnCommit(move) ? since : Infinity;
  const inquiry = { path: realPath(path), bytes, parts: [path], since: ownSince };
  const brought = await partsFromGit(inquiry);
  return brought.length > 0 ? 'git' : 'person';
}

/** Windows gives a new file the birth of the one that it replaces. */
async function wasEditedInPlace(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats || process.platform === 'win32') return false;
  return stats.mtimeMs - (birthOf(stats) ?? Infinity) > EDITED_AFTER_MS;
}
