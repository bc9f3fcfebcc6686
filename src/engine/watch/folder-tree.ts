import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasErrno } from '../../base/codes';
import { statOf } from '../../base/file-stats';
import type { Notifications } from '../../base/notifications';
import type { Disposable } from '../../base/watch-file';

const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';
const GONE_OR_PRIVATE = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM'];

interface FolderTreePorts {
  touched(path: string, type: 'rename' | 'change'): void;
  ignoredAmong(folders: string[]): Promise<Set<string>>;
  /** Called before anything inside this folder is touched or asked about. */
  opened(folder: string, hasGit: boolean): void;
  /** Changes in this folder go unheard until it is scanned again. */
  failed(folder: string, error: unknown): void;
}

interface Folder {
  /** The folders in it, with those that are ignored. */
  children: Set<string>;
  watcher?: Disposable;
}

/** Is given each folder's files, or none if it is no longer watched, and why it was scanned. */
type Visitor<Why> = (folder: string, files: string[], why: Why) => void;

/**
 * The folders below a root that git does not ignore, each watched. On Linux, Node's recursive mode
 * watches every file, `node_modules` included, and chokidar drops a change that closely follows another.
 */
export class FolderTree {
  private readonly folders = new Map<string, Folder>();
  private isDisposed = false;

  constructor(
    private readonly root: string,
    private readonly notifications: Notifications,
    private readonly ports: FolderTreePorts,
  ) {}

  isWatched(path: string): boolean {
    return this.folders.has(path);
  }

  /** Whether it was a folder when last seen, watched or ignored. */
  has(path: string): boolean {
    return this.folders.get(dirname(path))?.children.has(path) ?? false;
  }

  /** The folders that are watched and should not be, and the reverse. */
  async misjudged(): Promise<string[]> {
    const all = [...this.folders.values()].flatMap(({ children }) => [...children]);
    const ignored = await this.ports.ignoredAmong(all);
    return all.filter((folder) => ignored.has(folder) === this.folders.has(folder));
  }

  /** Makes the tree agree with the disk at these paths and below. git is asked once for each level. */
  async scan<Why>(tops: [string, Why][], visit: Visitor<Why>): Promise<void> {
    const seen = new Set<string>();
    for (let level = tops; level.length > 0;) {
      const present = new Set(level.map(([path]) => path).filter((path) => this.isChild(path)));
      const ignored = await this.ports.ignoredAmong([...present]);
      const next: [string, Why][] = [];
      for (const [path, why] of level) {
        if (this.isDisposed) return;
        const siblings = this.folders.get(dirname(path))?.children;
        if (seen.has(path) || (!siblings && path !== this.root)) continue;
        seen.add(path);
        if (present.has(path)) siblings?.add(path);
        else siblings?.delete(path);
        if (path !== this.root && (!present.has(path) || ignored.has(path))) {
          this.remove(path, (folder) => visit(folder, [], why));
          continue;
        }
        const listing = await this.open(path);
        if (!listing) continue;
        for (const child of listing.folders) next.push([child, why]);
        visit(path, listing.files, why);
      }
      level = next;
    }
  }

  dispose(): void {
    this.isDisposed = true;
    for (const { watcher } of this.folders.values()) watcher?.dispose();
    this.folders.clear();
  }

  private isChild(path: string): boolean {
    return path !== this.root && (statOf(path)?.isDirectory() ?? false);
  }

  /** Watches first and lists then, so that no file falls in between. The folders include those gone. */
  private async open(path: string): Promise<{ files: string[]; folders: Set<string> } | undefined> {
    const folder = this.folders.get(path) ?? { children: new Set<string>() };
    this.folders.set(path, folder);
    // The old watcher may be on a folder that this one has replaced.
    const { watcher: old } = folder;
    // On macOS a watcher follows a path, and opening one would call for yet another scan.
    if (!old || process.platform !== 'darwin') {
      folder.watcher = this.watch(path);
      old?.dispose();
    }
    // Before any event is heard, as a new worktree or clone is being filled by now.
    this.ports.opened(path, statOf(join(path, '.git')) !== undefined);
    let entries: Dirent[] = [];
    try {
      entries = await readdir(path, { withFileTypes: true });
    } catch (error) {
      if (!hasErrno(error, ...GONE_OR_PRIVATE)) this.ports.failed(path, error);
      if (!hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    }
    if (this.isDisposed) return undefined;
    const listing = { files: [] as string[], folders: new Set(folder.children) };
    for (const entry of entries.filter(({ name }) => name !== '.git')) {
      if (entry.isDirectory()) listing.folders.add(join(path, entry.name));
      else if (entry.isFile()) listing.files.push(join(path, entry.name));
    }
    return listing;
  }

  private remove(path: string, removed: (folder: string) => void): void {
    const folder = this.folders.get(path);
    if (!folder) return;
    this.folders.delete(path);
    folder.watcher?.dispose();
    removed(path);
    for (const child of folder.children) this.remove(child, removed);
    this.ports.opened(path, false);
  }

  private watch(folder: string): Disposable | undefined {
    if (IS_RECURSIVE && folder !== this.root) return undefined;
    try {
      return this.notifications.watch(folder, {
        isRecursive: IS_RECURSIVE,
        changed: (name, type) => {
          const path = join(folder, name);
          // A recursive watcher hears of ignored folders too.
          if (this.folders.has(dirname(path))) this.ports.touched(path, type);
        },
        failed: (error) => {
          const watched = this.folders.get(folder);
          watched?.watcher?.dispose();
          if (watched) watched.watcher = undefined;
          this.ports.failed(folder, error);
        },
      });
    } catch (error) {
      if (folder === this.root || !hasErrno(error, ...GONE_OR_PRIVATE))
        this.ports.failed(folder, error);
      return undefined;
    }
  }
}
