// Moving files and links so that no version of one is overwritten, or ever exists only in memory.
// Looks are synchronous, as each takes less time than handing it to another thread would.
import { createHash } from 'node:crypto';
import {
  constants,
  fstatSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  readSync,
  writeSync,
  type Stats,
} from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasErrno } from '../../base/codes';
import { readContent } from '../../base/file-content';
import { nativePath as raw } from '../../base/file-names';

const CHUNK_BYTES = 1024 * 1024;

/** Unlike the one in `base`, it takes no error for a missing file. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(raw(path), { throwIfNoEntry: false });
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Equal for two paths that hold the same, with the same permissions. Undefined if nothing is there. */
export async function fingerprintOf(path: string): Promise<string | undefined> {
  const stats = statOf(path);
  if (!stats) return undefined;
  const hash = createHash('sha256');
  if (stats.size <= CHUNK_BYTES) hash.update(readContent(path, stats).bytes);
  else
    for await (const chunk of (await fs.open(raw(path))).createReadStream())
      hash.update(chunk as Buffer);
  return `${stats.mode} ${hash.digest('hex')}`;
}

/**
 * What is on the way to a file of the tree: the folders that are missing, or `blocked` if a folder
 * has taken its place, or a file or a link that of one of its folders.
 */
export function wayTo(root: string, name: string): string[] | 'blocked' {
  const parts = name.split('/');
  const folders = parts.slice(1).map((_part, index) => parts.slice(0, index + 1).join('/'));
  for (const [index, folder] of folders.entries()) {
    const stats = statOf(join(root, folder));
    if (!stats) return folders.slice(index);
    if (!stats.isDirectory()) return 'blocked';
  }
  const stats = statOf(join(root, name));
  return !stats || stats.isFile() || stats.isSymbolicLink() ? [] : 'blocked';
}

/**
 * Moves whatever is at `from` at this very moment, if anything, to a place that is ours. If that is on
 * another disk, it gets a copy, and the file itself goes to `park`, if there is one.
 */
export async function takeOut(from: string, to: string, park?: string): Promise<void> {
  const before = statOf(from);
  if (!before) return;
  makeFolderFor(to);
  try {
    await fs.rename(raw(from), raw(to));
  } catch (error) {
    if (!hasErrno(error, 'EXDEV')) throw error;
    // A linked worktree can lie on another disk than its git folder.
    const partial = `${to}.partial`;
    await remove(partial);
    await copy(from, partial);
    await flush(partial);
    await fs.rename(raw(partial), raw(to));
    await flush(dirname(to));
    if (park !== undefined) {
      makeFolderFor(park);
      if (await succeeds(fs.rename(raw(from), raw(park)))) return;
    }
    const after = statOf(from);
    const isIntact = after?.ino === before.ino && after.ctimeMs === before.ctimeMs;
    await remove(isIntact ? from : to);
    if (!isIntact) throw new Error(`${from} is being written to. Try again.`);
  }
}

/**
 * Gives a file new bytes and leaves it the same file, for its hard links and for programs that have it
 * open. What was appended to it after its first `size` bytes stays at its end.
 */
export async function overwrite(path: string, bytes: Buffer, size: number): Promise<void> {
  const handle = await fs.open(raw(path), 'r+');
  try {
    // No await may come between the last look at its size and the change of that.
    const { fd } = handle;
    const pieces = [bytes];
    let length = bytes.length;
    for (let read = size, more; (more = fstatSync(fd).size - read) > 0; read += more) {
      const piece = Buffer.alloc(more);
      readSync(fd, piece, 0, more, read);
      pieces.push(piece);
      length += more;
    }
    if (bytes.length !== size) ftruncateSync(fd, length);
    const whole = Buffer.concat(pieces);
    for (let at = 0; at < length;) at += writeSync(fd, whole, at, length - at, at);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Moves a file of ours into the tree. Rejects, and moves nothing, if something is there already. */
export async function putIn(from: string, to: string): Promise<void> {
  makeFolderFor(to);
  const isFile = lstatSync(raw(from)).isFile();
  // To a build tool, a file that is older than what a gate built from the staged text looks built.
  // Once it is in the tree it is too late, as the time would hide who has written to it since.
  if (isFile) await succeeds(fs.utimes(raw(from), new Date(), new Date()));
  // Unlike a rename, a hard link never replaces what an editor has just saved.
  const isLinked = isFile && (await succeeds(fs.link(raw(from), raw(to))));
  if (!isLinked) {
    await copy(from, to);
    await flush(to);
  }
  await remove(from);
}

export async function copy(from: string, to: string): Promise<void> {
  if (lstatSync(raw(from)).isSymbolicLink())
    await fs.symlink(await fs.readlink(raw(from), 'buffer'), raw(to));
  else await fs.copyFile(raw(from), raw(to), constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}

export function remove(path: string): Promise<void> {
  return fs.rm(raw(path), { force: true });
}

/** Waits until a file or a folder is on the disk, where the system lets one ask for that. */
export async function flush(path: string): Promise<void> {
  if (lstatSync(raw(path)).isSymbolicLink()) return;
  const handle = await fs.open(raw(path)).catch(() => undefined);
  try {
    await handle?.sync();
  } catch (error) {
    if (!hasErrno(error, 'EPERM', 'EINVAL', 'ENOTSUP', 'EBADF')) throw error;
  } finally {
    await handle?.close();
  }
}

export function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    () => false,
  );
}

export function makeFolderFor(path: string): void {
  mkdirSync(raw(dirname(path)), { recursive: true });
}
