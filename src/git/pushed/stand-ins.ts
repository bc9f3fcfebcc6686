// Gives a private checkout what git does not track and gates need, such as `node_modules` and `.env`.
import { constants, type Stats } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, symlink, utimes } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { hasErrno } from '../../base/codes';
import { statOf, statOfTarget } from '../../base/file-stats';
import { isInside, realPath } from '../../base/paths';

interface Size {
  files: number;
  bytes: number;
}

const MAX_ONE: Size = { files: 2000, bytes: 64 * 1024 * 1024 };
const MAX_ALL: Size = { files: 10_000, bytes: 256 * 1024 * 1024 };
const MAX_LINKS_IN_FOLDER = 10_000;
/** In `node_modules`, these hold further links to a workspace's own packages. */
const HOLDS_LINKS = /^(?:@.+|\.bin)$/;

/**
 * What is small is copied, so that a gate's build leaves the person's alone. A large folder becomes a
 * folder of links to its entries, so that emptying it removes only links.
 */
export class StandIns {
  private readonly left = { ...MAX_ALL };
  private readonly realRoot: string;

  constructor(
    private readonly root: string,
    private readonly copy: string,
    private readonly signal?: AbortSignal,
  ) {
    this.realRoot = realPath(root);
  }

  /** Adds what the checkout lacks of this file or folder of the work tree. */
  async add(path: string): Promise<void> {
    const to = join(this.copy, relative(this.root, path));
    // The commit may lack the folder, or have a link there that leads out of the checkout.
    if (!statOf(dirname(to)) || realPath(dirname(to)) !== dirname(to)) return;
    await this.place(path, to, await this.reserve(path));
  }

  private async place(from: string, to: string, isCopied: boolean): Promise<void> {
    this.signal?.throwIfAborted();
    const [stats, present] = [statOf(from), statOf(to)];
    if (!stats || (present && !(present.isDirectory() && stats.isDirectory()))) return;
    try {
      if (stats.isSymbolicLink()) await link(await this.targetFor(from), to);
      else if (stats.isDirectory()) await this.placeFolder(from, to, isCopied);
      else if (stats.isFile() && isCopied) await copyWithTimes(from, to, stats);
      else await link(from, to);
    } catch (error) {
      // A build may be replacing it. And what we cannot read, a gate could not have read either.
      if (!hasErrno(error, 'ENOENT', 'EACCES')) throw error;
    }
  }

  private async placeFolder(from: string, to: string, isCopied: boolean): Promise<void> {
    const entries = await readdir(from, { withFileTypes: true });
    if (entries.length > MAX_LINKS_IN_FOLDER && !statOf(to)) return link(from, to);
    await mkdir(to, { recursive: true });
    for (const entry of entries) {
      const [inner, next] = [join(from, entry.name), join(to, entry.name)];
      if (isCopied) await this.place(inner, next, true);
      else if (!entry.isDirectory()) await this.place(inner, next, await this.reserve(inner));
      else if (HOLDS_LINKS.test(entry.name) || statOf(next)) await this.place(inner, next, false);
      else await link(inner, next);
    }
  }

  /** A link into the work tree, as npm makes to a workspace's package, must lead into the checkout. */
  private async targetFor(path: string): Promise<string> {
    const target = resolve(realPath(dirname(path)), await readlink(path));
    const top = [this.realRoot, this.root].find((folder) => isInside(folder, target));
    return top === undefined ? target : join(this.copy, relative(top, target));
  }

  /** Whether there is room to copy all of it, which is then taken. */
  private async reserve(path: string): Promise<boolean> {
    const [paths, size] = [[path], { files: 0, bytes: 0 }];
    const fits = (key: keyof Size): boolean => size[key] <= Math.min(MAX_ONE[key], this.left[key]);
    for (const next of paths) {
      const stats = await lstat(next).catch(() => undefined);
      const names = stats?.isDirectory() ? await readdir(next).catch(() => []) : [];
      size.files = paths.length + names.length;
      size.bytes += stats?.isFile() ? stats.size : 0;
      if (!fits('files') || !fits('bytes')) return false;
      paths.push(...names.map((name) => join(next, name)));
    }
    this.left.files -= size.files;
    this.left.bytes -= size.bytes;
    return true;
  }
}

/** Windows lets anyone link to a folder by a junction, and not to a file. */
export function link(target: string, path: string): Promise<void> {
  return process.platform === 'win32' && statOfTarget(target)?.isFile()
    ? copyFile(target, path)
    : symlink(target, path, 'junction');
}

/** With its old times, a build's result is older than the checked-out sources, and so is made again. */
async function copyWithTimes(from: string, to: string, { atime, mtime }: Stats): Promise<void> {
  await copyFile(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  await utimes(to, atime, mtime);
}
