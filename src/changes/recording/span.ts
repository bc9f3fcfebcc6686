import { dirname } from 'node:path';
import { changedAt, CLOCK_LAG_MS } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { earlierVersions, type Earlier } from '../snapshot/earlier';
import { isVersion } from '../store/content';
import { observe } from '../store/observe';
import { isObservation, isPhase, type Entry, type Observation } from '../store/timeline';
import type { Circumstances } from './attribute';
import { mend } from './mend';
import type { Past } from './past';
import { BEAT_MS, type Recording, type Start } from './recording';
import { storyOf, type Story } from './story';
import { WriteTimes } from './write-times';

/** A file that changes again each time that it is to be mended is left to its writer. */
const MAX_TRIES = 5;

/** One attempt's part of the timeline. */
export class Span {
  readonly entries: () => Entry[];
  /** Set by the engine of a turn. Any other process reads it from the recording. */
  past: Promise<Past> | undefined;
  /** Each file before the span, once it has been asked for. Undefined where no snapshot covers it. */
  private readonly earlier: Map<string, Earlier | undefined>;

  /** `beforeMending` lets another run mend the file first. */
  constructor(
    readonly recording: Recording,
    readonly start: Start,
    private readonly beforeMending?: (path: string) => Promise<void>,
  ) {
    const { entries } = start;
    this.entries = entries ? () => entries : recording.store.timeline.reader(start.startedAt);
    this.earlier = new Map(start.files);
  }

  /** Whether a change to this real path would be looked into. */
  follows(path: string): boolean {
    return this.followsAnyFile || this.earlier.has(path);
  }

  /** If not, it follows only the files of its start. */
  get followsAnyFile(): boolean {
    const { isRoutine, isTurn, snapshot } = this.start;
    return !isRoutine && (!isTurn || snapshot !== undefined);
  }

  /** Whether the file was there before the run. Known only once it is being reconciled. */
  existed(path: string): boolean {
    return !!this.earlier.get(path)?.found;
  }

  /**
   * Tells each file's story up to what `look` finds now. Where a write has wiped another's, the file is
   * given both. `look` gives nothing for a file that is to be left for later.
   */
  async reconcile(
    paths: string[],
    look: (path: string) => Promise<Observation | undefined>,
  ): Promise<Story[]> {
    const { recording, start } = this;
    await this.findEarlier(paths);
    const past = start.isTurn ? await (this.past ?? recording.readPast()) : undefined;
    const stories = new Map<string, Story>();
    const pace = pacer();
    let left = paths;
    for (let tries = 0; left.length > 0 && tries < MAX_TRIES; tries++) {
      const current: Observation[] = [];
      for (const path of left) {
        const last = await look(path);
        if (last) current.push(last);
        await pace();
      }
      const storyUpTo = this.readTimeline(past);
      left = [];
      for (const last of current) {
        const story = storyUpTo(last);
        stories.set(last.path, story);
        if (await mend(recording.store, start, story, this.beforeMending)) left.push(last.path);
        await pace();
      }
    }
    return [...stories.values()];
  }

  /** As `reconcile`, while the run goes on. A file that is being written is left for later. */
  reconcileNow(
    paths: string[],
    look = (path: string) => observe(this.recording.store, path),
  ): Promise<Story[]> {
    return this.reconcile(paths, (path) => {
      const seen = look(path);
      this.recording.store.timeline.add([seen]);
      return Promise.resolve(seen.isPartial ? undefined : seen);
    });
  }

  private async findEarlier(paths: string[]): Promise<void> {
    const { snapshot } = this.start;
    for (const path of paths) this.storeInlineText(path);
    const unknown = paths.filter((path) => !this.earlier.has(path));
    if (!snapshot || unknown.length === 0) return;
    const found = await earlierVersions(this.recording.store, snapshot, unknown);
    for (const path of unknown) this.earlier.set(path, found.get(path));
  }

  /** A small file's earlier text lies in the start itself until it is needed. */
  private storeInlineText(path: string): void {
    const [text, before] = [this.start.texts?.[path], this.earlier.get(path)];
    if (text === undefined || !before?.found || !isVersion(before.found)) return;
    const content = { bytes: Buffer.from(text, 'base64'), mode: before.found.mode };
    this.earlier.set(path, { ...before, found: this.recording.store.keepTemporarily(content) });
  }

  /** Reads it once for many files. The result tells the story of one, up to its `last` observation. */
  private readTimeline(past: Past | undefined): (last: Observation) => Story {
    const entries = this.entries();
    const byPath = new Map<string, Observation[]>();
    for (const seen of entries.filter(isObservation)) {
      if (!byPath.has(seen.path)) byPath.set(seen.path, []);
      byPath.get(seen.path)?.push(seen);
    }
    const known = this.circumstances(entries);
    const dated = (seen: Observation): Observation =>
      datedByFolder(seen, this.start.startedAt - CLOCK_LAG_MS);
    return (last) => {
      const { path } = last;
      const seen = (byPath.get(path) ?? []).filter(({ at }) => at <= last.at).map(dated);
      const before = { earlier: this.earlier.get(path), past: past?.get(path) };
      return storyOf(this.recording.store, { ...before, seen, last: dated(last) }, known);
    };
  }

  private circumstances(entries: Entry[]): Circumstances {
    const { run, isOrphan, hasGaps } = this.recording;
    const { hasPrograms, hasEditor, isRoutine = false, startedAt } = this.start;
    const lastSeenAt = isOrphan ? this.recording.lastSeenAt : Infinity;
    let phases = entries.filter(isPhase);
    // With entries missing, nothing vouches that the run was ever idle.
    if (hasGaps) {
      const always = { run, hook: '', state: 'unannounced', isOn: true, at: startedAt } as const;
      phases = [...phases.filter((phase) => phase.run !== run), always];
    }
    const times = WriteTimes.allOf(phases, lastSeenAt);
    const own = times.get(run);
    const rivals = [...times.values()].filter((each) => each !== own);
    const killedBy = lastSeenAt + 2 * BEAT_MS;
    return { run, own, rivals, hasPrograms, hasEditor, isRoutine, startedAt, killedBy };
  }
}

/** A file that has not changed since `start` may have come with a folder above it. */
function datedByFolder(observation: Observation, start: number): Observation {
  let { path, changedAt: at } = observation;
  while (at < start && dirname(path) !== path) {
    path = dirname(path);
    at = changedAt(path);
  }
  return at < start ? observation : { ...observation, changedAt: at };
}
