import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from '../../base/codes';
import { oneAtATime } from '../../base/one-at-a-time';
import { unlessThrown } from '../../base/unless-thrown';
import { stampOf } from '../../changes/store/content';
import { fileTracesOf } from '../../changes/store/file-traces';
import { RunFolder } from '../../changes/store/kept-run';
import { observe, statAt } from '../../changes/store/observe';
import { conclude, type Concluding } from '../../changes/recording/conclude';
import { Lookout } from '../../changes/recording/lookout';
import { isWriting } from '../../changes/recording/process-counts';
import type { Recording } from '../../changes/recording/recording';
import type { Start } from '../../changes/recording/start';
import { Span } from '../../changes/recording/span';
import type { Story } from '../../changes/recording/story';
import type { Observation } from '../../changes/store/timeline';
import type { Program } from '../../model/contracts/engine-worker';
import type { FileTraces } from '../../model/runs/live-run';

/** A file that has not changed for this long is merged while the run goes on. */
const REST_MS = 250;
/** How long each waits for a write that has begun. A save replaces half a file, but a commit would merge with it. */
const WAIT_MS = { save: 50, commit: 1000 };
const STEP_MS = 5;

export interface AttemptPorts {
  isBeingSaved(path: string): boolean;
  /** Puts on the timeline what each run's programs have done since the last beat. */
  sample(): void;
  /** Those that began earlier in the same folder, oldest first. */
  earlier(): RecordedAttempt[];
  /** These files now hold what they should. */
  mended(stories: Story[]): void;
  /** As the lookout's `touched`. */
  search?: () => string[] | undefined;
}

/** Follows the files of one attempt while it runs, and keeps what it changes. Only `conclude` throws. */
export class RecordedAttempt {
  program: Program | undefined;
  readonly span: Span;
  private readonly lookout: Lookout;
  /** The files that have changed. Each is mended `at` a time, if it still has that stamp. */
  private readonly unmended = new Map<string, { at: number; stamp: string }>();
  private readonly queued = oneAtATime();
  private holds = 0;
  private hasEnded = false;

  constructor(
    [recording, start]: [Recording, Start],
    private readonly ports: AttemptPorts,
  ) {
    this.span = new Span(
      recording,
      start,
      (path) => this.deferToEarlier(path),
      () => ports.sample(),
    );
    this.lookout = new Lookout(
      start,
      (path, unchangedAt) => {
        recording.store.timeline.add([{ ...this.observe(path), unchangedAt }]);
        this.heardOf(path, REST_MS);
      },
      ports.search,
    );
  }

  /** The file has changed, and its writer has finished if nothing more happens for this long. */
  heardOf(path: string, restMs = 0): void {
    if (this.span.follows(path))
      this.unmended.set(path, { at: Date.now() + restMs, stamp: stampOf(path, statAt(path)) });
  }

  beat(): void {
    const now = Date.now();
    this.span.recording.showLife(now);
    this.lookout.beat();
    const due: string[] = [];
    for (const [path, { at, stamp }] of this.unmended) {
      if (at > now || this.ports.isBeingSaved(path)) continue;
      if (stampOf(path, statAt(path)) === stamp) due.push(path);
      else this.heardOf(path, REST_MS);
    }
    if (due.length > 0) void this.mend(due);
  }

  /** Mends files that the editor or a commit is about to replace, and keeps the program from writing `until` it has. */
  async makeWay(who: keyof typeof WAIT_MS, paths: string[], until: Promise<void>): Promise<void> {
    const isHalfWritten = (): boolean => paths.some((path) => this.isHalfWritten(path, who));
    let release = this.holdStill();
    for (let tries = WAIT_MS[who] / STEP_MS; tries > 0 && isHalfWritten(); tries--) {
      release();
      await delay(STEP_MS);
      release = this.holdStill();
    }
    void until.then(release);
    await this.mend(paths);
  }

  /** `announced` are the files that the run said it had changed. */
  async end(workspace: string, announced: string[] | undefined): Promise<FileTraces> {
    const { store, run } = this.span.recording;
    try {
      await this.conclude();
      return fileTracesOf(new RunFolder(store, run).read(), workspace, announced);
    } catch (error) {
      const cannotUndo = `Its changes could not be stored yet: ${messageOf(error)}. Free some space, or make the state folder writable, and "agent-hooks undo ${run}" takes them back.`;
      return { changedFiles: announced, cannotUndo };
    }
  }

  /** If it fails, the recording is left for another try. */
  conclude(concluding?: Concluding): Promise<void> {
    const { recording } = this.span;
    recording.showLife(Date.now());
    return this.queued(() => {
      this.hasEnded = true;
      return conclude(this.span, {
        ...concluding,
        mended: (stories) => {
          this.ports.mended(stories);
          concluding?.mended?.(stories);
        },
      });
    }).catch((error: unknown) => {
      recording.leave();
      throw error;
    });
  }

  /** Resolves once these files hold what they should, unless they are being written. */
  mend(paths: string[]): Promise<void> {
    for (const path of paths) this.unmended.delete(path);
    return this.queued(async () => {
      // What fails here is tried again when the attempt ends, which reports it.
      if (!this.hasEnded)
        this.ports.mended(
          await this.span.mendNow(paths, (path) => this.observe(path)).catch(() => []),
        );
    });
  }

  /** An earlier run knows more of the file's versions, so it has the first word. */
  private async deferToEarlier(path: string): Promise<void> {
    await this.ports
      .earlier()
      .find(({ span }) => span.follows(path))
      ?.mend([path]);
  }

  private observe(path: string): Observation {
    const isOpen = this.program !== undefined && isWriting(this.program.pid, path);
    return { ...observe(this.span.recording.store, path), ...(isOpen && { isPartial: true }) };
  }

  /** A file that is being emptied shows its new size before its new time, so a commit does not go by that. */
  private isHalfWritten(path: string, who: keyof typeof WAIT_MS): boolean {
    const { isPartial = false, found, changedAt } = this.observe(path);
    const isRecent = Date.now() - changedAt < WAIT_MS.save;
    return isPartial && (isRecent || (who === 'commit' && found !== null));
  }

  /** The watchdog goes on, so that the program still dies with us. */
  private holdStill(): () => void {
    const { program } = this;
    if (!program) return () => undefined;
    const signal = (pid: number, name: NodeJS.Signals): unknown =>
      unlessThrown(() => process.kill(pid, name));
    this.holds++;
    signal(-program.pid, 'SIGSTOP');
    signal(program.watchdog, 'SIGCONT');
    return () => {
      if (--this.holds === 0 || this.program !== program) signal(-program.pid, 'SIGCONT');
    };
  }
}
