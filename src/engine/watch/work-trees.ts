import { dirname } from 'node:path';
import { identityOf, statOfTarget } from '../../base/file-stats';
import type { Notifications } from '../../base/notifications';
import { GitActivity } from '../../git/work-tree/activity';
import { IgnoreRules } from '../../git/work-tree/ignore-rules';
import { locate, type Location } from '../../git/work-tree/location';
import { OwnWrites } from './own-writes';

export interface WorkTree {
  /** Tells it from one that was made in its place. */
  identity: string;
  /** When it came to be followed. */
  foundAt: number;
  rules: IgnoreRules;
  /** Absent where no repository holds the watched folder. */
  repository?: { location: Location; activity: GitActivity; ownWrites: OwnWrites };
}

/** The work tree that holds a watched folder, and the submodules, worktrees and clones inside it. */
export class WorkTrees {
  private outer: WorkTree;
  private readonly inner = new Map<string, WorkTree>();

  constructor(
    private readonly root: string,
    private readonly notifications: Notifications,
  ) {
    this.outer = this.follow(root, locate(root));
  }

  get all(): WorkTree[] {
    return [this.outer, ...this.inner.values()];
  }

  /** The top of an inner work tree belongs to the one around it. */
  of(path: string): WorkTree {
    if (this.inner.size === 0) return this.outer;
    for (let folder = dirname(path); folder.length > this.root.length; folder = dirname(folder)) {
      const tree = this.inner.get(folder);
      if (tree) return tree;
    }
    return this.outer;
  }

  group(paths: Iterable<string>): Map<WorkTree, string[]> {
    const groups = new Map<WorkTree, string[]>();
    for (const path of paths) {
      const tree = this.of(path);
      const group = groups.get(tree) ?? [];
      groups.set(tree, group);
      group.push(path);
    }
    return groups;
  }

  /** For a folder whose `.git` may have come, gone or been replaced. */
  update(folder: string, hasGit: boolean): void {
    const isRoot = folder === this.root;
    const old = isRoot ? this.outer : this.inner.get(folder);
    const found = hasGit || isRoot ? locate(folder) : undefined;
    const location = isRoot || found?.prefix === '' ? found : undefined;
    if (identityOfRepository(location) === (old?.identity ?? '')) return;
    old?.repository?.activity.dispose();
    if (isRoot) this.outer = this.follow(folder, location);
    else if (location) this.inner.set(folder, this.follow(folder, location));
    else this.inner.delete(folder);
    (this.inner.get(folder) ?? this.of(folder)).rules.invalidate(Date.now());
  }

  async ignoredAmong(paths: string[], kind: 'files' | 'folders'): Promise<Set<string>> {
    const ignored = new Set<string>();
    for (const [{ rules }, group] of this.group(paths))
      for (const path of await rules.ignoredAmong(group, kind)) ignored.add(path);
    return ignored;
  }

  dispose(): void {
    for (const { repository } of this.all) repository?.activity.dispose();
  }

  private follow(folder: string, location: Location | undefined): WorkTree {
    const rules = new IgnoreRules(folder, location);
    const tree = { identity: identityOfRepository(location), foundAt: Date.now(), rules };
    if (!location) return tree;
    const activity = new GitActivity(location.gitFolder, this.notifications);
    void activity.sync();
    return { ...tree, repository: { location, activity, ownWrites: new OwnWrites(location) } };
  }
}

function identityOfRepository(location: Location | undefined): string {
  return location ? `${location.gitFolder} ${identityOf(statOfTarget(location.gitFolder))}` : '';
}
