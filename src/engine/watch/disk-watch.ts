import { basename, dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { hasErrno, messageOf, type Cause } from '../../base/codes';
import { birthOf, changedAt, identityOf, statOf, statOfTarget } from '../../base/file-stats';
import { onStreamRestart } from '../../base/folder-watcher';
import { EVENT_LAG_MS, type Notifications } from '../../base/notifications';
import { serialTask } from '../../base/serial-task';
import type { Disposable } from '../../base/watch-file';
import type { GitPhase } from '../../git/work-tree/activity';
import { FileChanges, type DiskChange } from './file-changes';
import { FolderTree } from './folder-tree';
import { KnownFiles } from './known-files';
import { snapshotOf } from './snapshot';
import { Touches, type Touch } from './touches';
import { WorkTrees, type WorkTree } from './work-trees';

/** A save may empty the file, or move it away, before it writes it. */
const HALF_DONE_MS = 40;
/** How often what no watcher reports is looked at: the root, outside rules and failed folders. */
const PATROL_MS = 1000;
/** How long the start waits for the files to be read. The rest are read meanwhile. */
const FIRST_READ_MS = 300;
/** How long the stream of events on macOS may take to start again, with a wide margin. */
const RESTART_MS = 250;
/** macOS drops events in a flood, and Node does not pass on its notice of that. */
const FLOOD_EVENTS = 500;
/** With a wide margin. */
const CLOCK_TICK_MS = 500;

interface DiskWatchPorts {
  /** `at` is when it happened, in milliseconds since the epoch. */
  changed(kind: DiskChange, file: string, at: number): void;
  warn(cause: Cause): void;
}

/** Why a folder is scanned. What is found there happened at `since` or later. */
type Scan =
  | { why: 'touched'; since: number; touch: Touch }
  | { why: 'unheard' | 'no longer ignored'; since: number };

/** Reports the files below a folder that come, go or get new content, but for git's own doing. */
export class DiskWatcher {
  readonly ready: Promise<void>;
  private readonly touches = new Touches(() => this.wake());
  private readonly workTrees: WorkTrees;
  private readonly tree: FolderTree;
  private readonly known: KnownFiles;
  private readonly changes: FileChanges;
  private readonly losses: Disposable;
  private readonly restarts = onStreamRestart(() => this.scanAfterGap());
  private gap: { since: number; timer: NodeJS.Timeout } | undefined;
  private heardSincePatrol = 0;
  /** The folders that have to be scanned, each with the time since which it went unheard. */
  private readonly unheard = new Map<string, number>();
  private failure: { folder: string; error: unknown; isLogged?: boolean } | undefined;
  private rootIdentity: string;
  private readonly rootEcho: string;
  private patrolledAt = Date.now();
  private isPatrolDue = false;
  private patrolTimer: NodeJS.Timeout | undefined;
  private isBusy = false;
  private isDisposed = false;
  private readonly work = serialTask(() => {
    this.isBusy = true;
    return this.catchUp().finally(() => (this.isBusy = false));
  });

  constructor(
    private readonly root: string,
    notifications: Notifications,
    private readonly ports: DiskWatchPorts,
  ) {
    const delivered = (): Promise<void> => notifications.delivered();
    this.rootIdentity = identityOf(statOfTarget(root));
    this.rootEcho = join(root, basename(root));
    this.workTrees = new WorkTrees(root, notifications);
    this.known = new KnownFiles({ delivered, isTouched: (path) => !!this.touches.get(path) });
    this.changes = new FileChanges(this.touches, this.known, {
      delivered,
      changed: (kind, file, at) => ports.changed(kind, file, at),
      gitFailed: (error) => ports.warn({ code: 'GIT_FAILED', reason: messageOf(error) }),
    });
    this.tree = new FolderTree(root, notifications, {
      touched: (path, type) => {
        if (type === 'rename' || !this.wasOnlyRead(path)) this.hear(path);
      },
      ignoredAmong: (folders) => this.workTrees.ignoredAmong(folders, 'folders'),
      opened: (folder, hasGit) => this.workTrees.update(folder, hasGit),
      failed: (folder, error) => {
        this.unheard.set(folder, this.patrolledAt);
        this.failure ??= { folder, error };
      },
    });
    this.losses = notifications.onLoss((since) => this.recoverFromLoss(since));
    this.ready = this.start();
  }

  /** Whether all that was heard of has been reported or left out. */
  get isIdle(): boolean {
    return this.touches.isEmpty && this.unheard.size === 0 && !this.isBusy;
  }

  dispose(): void {
    this.isDisposed = true;
    clearInterval(this.patrolTimer);
    clearTimeout(this.gap?.timer);
    this.touches.clear();
    for (const part of [this.losses, this.restarts, this.tree, this.workTrees, this.known])
      part.dispose();
  }

  private async start(): Promise<void> {
    await this.tree.scan([[this.root, undefined]], (_folder, files) => {
      for (const file of files) this.known.adopt(file, Date.now() + 1);
    });
    if (this.failure) throw new Error(describeFailure(this.failure), { cause: this.failure.error });
    for (const { rules, repository } of this.workTrees.all) {
      await Promise.all([rules.refresh(), rules.refreshTracked(), repository?.activity.sync()]);
      rules.takeChange();
    }
    await Promise.race([this.known.read(), delay(FIRST_READ_MS, undefined, { ref: false })]);
    if (this.isDisposed) return;
    this.patrolledAt = Date.now();
    this.patrolTimer = setInterval(() => this.patrol(), PATROL_MS);
  }

  private hear(path: string): void {
    if (process.platform === 'darwin' && ++this.heardSincePatrol >= FLOOD_EVENTS)
      this.scanAfterGap();
    if (basename(path) === '.git') {
      this.workTrees.update(dirname(path), true);
      return;
    }
    // A watcher hears of its own folder's end by that folder's name. The inode may be used again.
    if (path === this.rootEcho && !statOf(path)) this.unheard.set(this.root, this.patrolledAt);
    const activity = this.workTrees.of(path).repository?.activity;
    // Where events come late, git's lock may have come and gone before the first of them.
    const wasGitBusy = EVENT_LAG_MS > 0 && activity?.wasActiveSince(Date.now() - 2 * EVENT_LAG_MS);
    const phase = activity?.phaseNow() ?? (wasGitBusy ? 'index' : undefined);
    this.touches.add(path, phase, activity?.lockEvents ?? 0);
  }

  /** Windows reports a read as a change, and so any change within a folder as one of the folder. */
  private wasOnlyRead(path: string): boolean {
    const stats = process.platform === 'win32' && statOf(path);
    if (!stats) return false;
    if (stats.isDirectory()) return this.tree.has(path);
    // A second write within a tick of the clock would leave the same time.
    return this.known.isCurrent(path) && Date.now() - stats.ctimeMs > CLOCK_TICK_MS;
  }

  private recoverFromLoss(since: number): void {
    if (!this.unheard.has(this.root))
      this.interrupted(
        `So much changed at once that the system's queue of file events may have overflowed. Scanning ${this.root} again.`,
      );
    for (const { repository } of this.workTrees.all) repository?.activity.doubt(since);
    this.unheard.set(this.root, Math.min(since, this.unheard.get(this.root) ?? since));
    this.patrol();
  }

  /** Such gaps are ordinary, so nobody is warned. */
  private scanAfterGap(): void {
    const since = this.gap?.since ?? Date.now() - RESTART_MS;
    clearTimeout(this.gap?.timer);
    const timer = setTimeout(() => {
      this.gap = undefined;
      this.unheard.set(this.root, Math.min(since, this.unheard.get(this.root) ?? since));
      this.patrol();
    }, RESTART_MS);
    this.gap = { since, timer };
  }

  private patrol(): void {
    this.heardSincePatrol = 0;
    this.isPatrolDue = true;
    this.wake();
  }

  private wake(): void {
    this.work().catch((error: unknown) =>
      this.ports.warn({ code: 'LISTENER_FAILED', reason: messageOf(error) }),
    );
  }

  private interrupted(reason: string): void {
    this.ports.warn({ code: 'WATCH_INTERRUPTED', reason });
  }

  private async catchUp(): Promise<void> {
    await this.ready.catch(() => undefined);
    if (this.touches.peekDue().some(isHalfDone)) await delay(HALF_DONE_MS);
    if (this.isDisposed || !this.followRoot()) {
      this.touches.clear();
      return;
    }
    const isPatrol = this.isPatrolDue;
    this.isPatrolDue = false;
    if (isPatrol) await this.scanUnheard();
    const due = this.touches.takeDue();
    await this.followRules(due, isPatrol);
    await this.scanFolders(due);
    // The scans have touched the files that they found changed.
    const later = this.touches.takeDue();
    await this.followRules(later, false);
    await this.scanFolders(later);
    await this.reportFiles(new Map([...due, ...later]));
  }

  /** Whether the root is there. No hook can run in one that is not. */
  private followRoot(): boolean {
    const [before, now] = [this.rootIdentity, identityOf(statOfTarget(this.root))];
    this.rootIdentity = now;
    if (now === before) return now !== '';
    if (now === '') {
      this.interrupted(
        `${this.root} was moved or deleted. Its watch has stopped until it is back.`,
      );
      return false;
    }
    this.interrupted(`${this.root} ${before ? 'was replaced' : 'is back'}. Scanning it again.`);
    this.unheard.set(this.root, this.patrolledAt);
    this.isPatrolDue = true;
    return true;
  }

  private async scanUnheard(): Promise<void> {
    const { failure } = this;
    const scans = Array.from(this.unheard, ([folder, since]): [string, Scan] => [
      folder,
      { why: 'unheard', since },
    ]);
    if (failure && !failure.isLogged) {
      this.interrupted(`${describeFailure(failure)} It is scanned until it can be watched again.`);
      failure.isLogged = true;
    }
    this.unheard.clear();
    this.workTrees.update(this.root, true);
    await this.scan(scans);
    if (this.unheard.size === 0) this.failure = undefined;
    for (const { repository } of this.workTrees.all) void repository?.activity.sync();
    this.patrolledAt = Date.now();
  }

  /** Watches the folders that git has ceased to ignore, and lets go of those that it now ignores. */
  private async followRules(due: Map<string, Touch>, isPatrol: boolean): Promise<void> {
    for (const path of due.keys())
      if (basename(path) === '.gitignore')
        this.workTrees.of(path).rules.invalidate(changedAt(path));
    const trees = isPatrol ? this.workTrees.all : [...this.workTrees.group(due.keys()).keys()];
    let since = Infinity;
    for (const { rules } of trees) {
      await rules.refresh();
      if (isPatrol) await rules.refreshTracked();
      since = Math.min(since, rules.takeChange() ?? Infinity);
    }
    if (since === Infinity) return;
    const folders = await this.tree.misjudged();
    await this.scan(folders.map((folder) => [folder, { why: 'no longer ignored', since }]));
  }

  /** A folder that comes, goes or is replaced may be the only word of the files in it. */
  private async scanFolders(due: Map<string, Touch>): Promise<void> {
    const folders = [...due].filter(([path]) => this.tree.has(path) || statOf(path)?.isDirectory());
    await this.scan(
      folders.map(([path, touch]) => [path, { why: 'touched', since: touch.at, touch }]),
    );
  }

  private async scan(tops: [string, Scan][]): Promise<void> {
    await this.tree.scan(tops, (folder, files, scan) => {
      for (const file of new Set([...files, ...this.known.filesIn(folder)])) {
        const isOld = scan.why === 'no longer ignored' && wasBornBefore(file, scan.since);
        if (isOld && !this.known.get(file)) this.known.adopt(file, scan.since);
        if (this.touches.get(file) || (this.tree.isWatched(folder) && this.known.isCurrent(file)))
          continue;
        const tree = this.workTrees.of(file);
        const lockEvents = 'touch' in scan ? scan.touch.lockEvents : 0;
        this.touches.add(file, phaseDuring(scan, tree), lockEvents);
      }
    });
    void this.known.read();
  }

  private async reportFiles(due: Map<string, Touch>): Promise<void> {
    const files = new Map<string, Touch>();
    for (const [path, touch] of due) {
      if (this.known.get(path) ?? statOf(path)?.isFile()) files.set(path, touch);
      else this.touches.close(path, touch);
    }
    const ignored = await this.workTrees.ignoredAmong([...files.keys()], 'files');
    for (const [path, touch] of files) {
      if (!ignored.has(path)) continue;
      const isWatched = this.tree.isWatched(dirname(path));
      // It is remembered for the day that it is no longer ignored.
      this.known.set(path, isWatched ? snapshotOf(path, statOf(path), false) : undefined);
      this.touches.close(path, touch);
      files.delete(path);
    }
    for (const [tree, paths] of this.workTrees.group(files.keys()))
      await this.changes.report(
        tree,
        paths.flatMap((path): [string, Touch][] => {
          const touch = files.get(path);
          return touch ? [[path, touch]] : [];
        }),
      );
  }
}

function isHalfDone(path: string): boolean {
  const stats = statOf(path);
  return !stats || (stats.isFile() && stats.size === 0);
}

function wasBornBefore(file: string, time: number): boolean {
  const stats = statOf(file);
  return stats !== undefined && (birthOf(stats) ?? 0) < time;
}

/** What git may have been doing when a file changed that only a scan found. */
function phaseDuring(scan: Scan, { repository, foundAt }: WorkTree): GitPhase | undefined {
  if (repository && foundAt >= scan.since) return 'index';
  if (scan.why === 'touched') return scan.touch.phase;
  return repository?.activity.wasActiveSince(scan.since) ? 'index' : undefined;
}

function describeFailure({ folder, error }: { folder: string; error: unknown }): string {
  const remedy = hasErrno(error, 'ENOSPC', 'EMFILE')
    ? ' Add large folders to .gitignore, or raise fs.inotify.max_user_watches.'
    : '';
  return `Cannot watch ${folder}: ${messageOf(error)}.${remedy}`;
}
