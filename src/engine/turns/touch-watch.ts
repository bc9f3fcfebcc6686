import { statfsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { hasErrno } from '../../base/codes';
import type { Disposable } from '../../base/emitter';
import { entriesOf, identityOf, statOf } from '../../base/file-stats';
import type { Notifications } from '../../base/notifications';
import { pacer } from '../../base/pace';
import { unlessThrown } from '../../base/unless-thrown';
import { isNeverKept, mayBeLeftOut } from '../../changes/snapshot/survey';

/** Past this, asking git is quicker than looking at each. */
const MAX_TOUCHED = 1000;
/** ext4, XFS, Btrfs, ZFS, F2FS, bcachefs, tmpfs and overlayfs. A shared folder tells nothing of another system's writes. */
const LOCAL_DISKS = [
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x01021994, 0x794c7630,
];

/**
 * Says which files below a folder were touched, in far less time than git takes to look at them all. It
 * watches only a local disk on Linux, where each event is in the queue by the time that its write returns.
 */
export class TouchWatch {
  private readonly watchers = new Map<string, Disposable>();
  /** Undefined if there may be more than it has heard of. */
  private touched: Set<string> | undefined;
  /** The folders that are not watched, as no copies may be kept of them. */
  private readonly skipped = new Set<string>();
  /** Those that have come, gone or been replaced since they were last looked at. */
  private readonly unsure = new Set<string>();
  private hasFailed: boolean;
  private rootIdentity = '';
  private readonly losses: Disposable;

  constructor(
    private readonly root: string,
    private readonly notifications: Notifications,
  ) {
    const disk =
      process.platform === 'linux' ? unlessThrown(() => statfsSync(root).type) : undefined;
    this.hasFailed = !LOCAL_DISKS.includes(disk ?? 0);
    this.losses = notifications.onLoss(() => this.loseTrackOf(root));
  }

  /**
   * Runs a search of the whole folder, which finds all that was touched so far, and names the folders that
   * it leaves out. From then on, `take` knows of every change, or says that it does not.
   */
  async around<Result extends { leftOut: string[] }>(
    search: () => Promise<Result>,
  ): Promise<Result> {
    const identity = identityOf(statOf(this.root));
    if (identity !== this.rootIdentity) this.unsure.add(this.root);
    this.rootIdentity = identity;
    const tops = [...this.unsure];
    this.unsure.clear();
    this.touched = new Set();
    for (const top of tops) this.forget(top);
    await this.watchAll(tops);
    const result = await search().catch((error: unknown) => {
      this.touched = undefined;
      throw error;
    });
    const leftOut = new Set(result.leftOut);
    for (let covered; (covered = [...this.skipped].filter((it) => !leftOut.has(it))).length > 0;) {
      for (const folder of covered) this.skipped.delete(folder);
      // They were not watched during the search.
      await this.watchAll(covered, { isCovered: true, leftOut });
    }
    for (const folder of leftOut) {
      if (this.watchers.has(folder)) this.forget(folder);
      this.skipped.add(folder);
    }
    return result;
  }

  /** The files touched since the last call. Undefined if only a search can tell. */
  async take(): Promise<string[] | undefined> {
    if (this.hasFailed) return undefined;
    await this.notifications.delivered();
    const { touched } = this;
    if (!touched || identityOf(statOf(this.root)) !== this.rootIdentity) return undefined;
    this.touched = new Set();
    return [...touched];
  }

  /** As `take`, but it neither waits nor forgets them. */
  peek(): string[] | undefined {
    return this.hasFailed ? undefined : this.touched && [...this.touched];
  }

  dispose(): void {
    this.hasFailed = true;
    this.losses.dispose();
    this.forget(this.root);
  }

  private async watchAll(
    tops: string[],
    { isCovered = false, leftOut = new Set<string>() } = {},
  ): Promise<void> {
    const pace = pacer();
    const queue = tops.filter((top) => statOf(top)?.isDirectory());
    for (const folder of queue) {
      if (this.hasFailed) return;
      const isWanted =
        folder === this.root || (isCovered ? !leftOut.has(folder) : !mayBeLeftOut(folder));
      if (!isWanted) this.skipped.add(folder);
      if (!isWanted || this.watchers.has(folder)) continue;
      this.watch(folder);
      for (const entry of entriesOf(folder).filter(({ name }) => name !== '.git')) {
        if (entry.isDirectory()) queue.push(join(folder, entry.name));
        else if (isCovered) this.touch(join(folder, entry.name));
      }
      await pace();
    }
  }

  private watch(folder: string): void {
    const failed = (error: unknown): void => {
      if (!hasErrno(error, 'ENOENT', 'ENOTDIR', 'EACCES')) this.dispose();
    };
    try {
      const changed = (name: string, type: string): void =>
        this.hear(join(folder, name), type === 'rename');
      this.watchers.set(folder, this.notifications.watch(folder, { changed, failed }));
    } catch (error) {
      failed(error);
    }
  }

  /** Node calls every event on a folder a rename. */
  private hear(path: string, isRename: boolean): void {
    const isFolder = isRename && statOf(path)?.isDirectory() === true;
    if (isFolder && this.skipped.has(path) && isNeverKept(basename(path))) return;
    // Such a name may not be UTF-8, and then is not the file's.
    if (path.includes('\uFFFD')) this.loseTrackOf(join(path, '..'));
    else if (basename(path) === '.git') this.touched = undefined;
    else if (isFolder || this.watchers.has(path) || this.skipped.has(path)) this.loseTrackOf(path);
    else this.touch(path);
  }

  private touch(path: string): void {
    if ((this.touched?.add(path).size ?? 0) > MAX_TOUCHED) this.touched = undefined;
  }

  private loseTrackOf(folder: string): void {
    this.unsure.add(folder);
    this.touched = undefined;
  }

  private forget(top: string): void {
    const isBelow = (folder: string): boolean =>
      folder === top || folder.startsWith(join(top, '/'));
    for (const folder of [...this.skipped].filter(isBelow)) this.skipped.delete(folder);
    if (!this.watchers.has(top)) return;
    for (const [folder, watcher] of this.watchers) {
      if (!isBelow(folder)) continue;
      watcher.dispose();
      this.watchers.delete(folder);
    }
  }
}
