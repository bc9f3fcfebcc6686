import type { Stats } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { birthOf, identityOf, statOf } from '../../base/file-stats';
import { writtenByGit } from '../../git/work-tree/authorship';
import type { KnownFiles } from './known-files';
import { isSameContent, snapshotOf, type Snapshot } from './snapshot';
import type { Touch, Touches } from './touches';
import type { WorkTree } from './work-trees';

export type DiskChange = 'FileCreate' | 'FileChange' | 'FileDelete';

interface FileChangePorts {
  /** `at` is when it happened, in milliseconds since the epoch. */
  changed(kind: DiskChange, file: string, at: number): void;
  gitFailed(error: unknown): void;
  /** Resolves once the changes made before the call have been heard of. */
  delivered(): Promise<void>;
}

/** A stash removes untracked files first and takes the lock then, which is what gives it away. */
const STASH_LOCK_MS = 1000;
const FILES_PER_TURN = 100;

interface TouchedFile {
  path: string;
  touch: Touch;
  now: Snapshot | undefined;
  /** Whether git may have made this change. */
  isSuspect: boolean;
}

/** Turns touched files into changes, leaving out those that git or we made, and those that are none. */
export class FileChanges {
  constructor(
    private readonly touches: Touches,
    private readonly known: KnownFiles,
    private readonly ports: FileChangePorts,
  ) {}

  /** Takes files of one work tree. Those that cannot be told apart yet are postponed. */
  async report({ repository }: WorkTree, files: [string, Touch][]): Promise<void> {
    const lockEvents = repository?.activity.lockEvents ?? 0;
    const state = files.some(([, touch]) => touch.phase)
      ? await repository?.activity.state()
      : undefined;
    repository?.ownWrites.refresh();
    const touchedFiles: TouchedFile[] = [];
    for (const [index, [path, touch]] of files.entries()) {
      if (index % FILES_PER_TURN === FILES_PER_TURN - 1) await nextTurn();
      const stats = statOf(path);
      const isSuspect =
        repository !== undefined &&
        (touch.phase !== undefined || touch.followsGit) &&
        !(touch.phase === 'index' && this.isEditedInPlace(path, stats)) &&
        !(state === 'crashed' && !stats) &&
        !(state && state !== 'at rest' && repository.activity.wasIdleFor(path));
      const mayBeStashed =
        touch.phase === 'stash' &&
        !stats &&
        touch.lockEvents === lockEvents &&
        Date.now() - touch.at < STASH_LOCK_MS;
      if (isSuspect && (state === 'at work' || mayBeStashed)) this.touches.postpone(path);
      else touchedFiles.push({ path, touch, isSuspect, now: snapshotOf(path, stats) });
    }

    const suspects = touchedFiles.filter((file) => file.isSuspect && this.kindOf(file));
    const byGit = await this.findGits(repository, suspects, lockEvents);
    await this.ports.delivered();
    const hasGitMoved = lockEvents !== (repository?.activity.lockEvents ?? 0);
    const haveWeMoved = repository?.ownWrites.refresh();
    for (const file of touchedFiles) {
      const { path, touch, now, isSuspect } = file;
      const latest = this.touches.get(path);
      // What was read may be the later writer's. Between two writes of a person that does no harm.
      if (!latest || (latest !== touch && (isSuspect || latest.phase || latest.followsGit)))
        continue;
      const isOurs = haveWeMoved ? 'too early' : repository?.ownWrites.explains(path, now);
      // A write outside any lock seems to be git's if a `git add` came while git was being asked.
      const isProven = byGit.has(path) && touch.phase !== undefined && touch.phase !== 'stash';
      if (isOurs === 'too early' || (isSuspect && hasGitMoved && !isProven)) {
        this.touches.postpone(path);
        continue;
      }
      const kind = isOurs || byGit.has(path) ? undefined : this.kindOf(file);
      this.known.set(path, now);
      this.touches.close(path, touch);
      if (kind) this.ports.changed(kind, path, now?.ctimeMs ?? touch.at);
    }
  }

  /** git removes a file and makes it anew. */
  private isEditedInPlace(path: string, stats: Stats | undefined): boolean {
    const before = this.known.get(path);
    if (!stats || birthOf(stats) === undefined || !before || 'foundAt' in before) return false;
    return before.identity === identityOf(stats);
  }

  private kindOf({ path, touch, now }: TouchedFile): DiskChange | undefined {
    const before = this.known.get(path);
    if (!now) return before && 'FileDelete';
    if (!before) return 'FileCreate';
    // This is also what lets a formatter that rewrites its own file come to rest.
    const isSame = !('foundAt' in before) && !touch.followsGit && isSameContent(before, now);
    return isSame ? undefined : 'FileChange';
  }

  private async findGits(
    repository: WorkTree['repository'],
    touchedFiles: TouchedFile[],
    lockEventsNow: number,
  ): Promise<Set<string>> {
    if (!repository || touchedFiles.length === 0) return new Set();
    const suspects = touchedFiles.map(({ path, touch, now }) => ({
      ...touch,
      path,
      exists: !!now,
    }));
    return writtenByGit(repository.location, suspects, lockEventsNow).catch((error: unknown) => {
      this.ports.gitFailed(error);
      return new Set();
    });
  }
}
