import { dirname } from 'node:path';
import { changedAt, CLOCK_LAG_MS } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import type { Circumstances } from '../authorship/attribute';
import { WriteTimes } from '../authorship/write-times';
import { earlierVersions, type Earlier } from '../snapshot/earlier';
import { observe } from '../store/observe';
import {
  isObservation,
  isPhase,
  isRetraction,
  type Entry,
  type Observation,
} from '../store/timeline';
import { mendFile } from './mend';
import { BEAT_MS, type Past, type Recording } from './recording';
import { followsAnyFile, storeInlineText, type Start } from './start';
import { storyOf, type Story } from './story';

/** A file that changes again each time that it is to be mended is left to its writer. */
const MAX_TRIES = 5;

/** One attempt's part of the timeline. */
export class Span {
  readonly entries: () => Entry[];
  /** Set by the engine of a turn. Any other process reads it from the recording. */
  past: Promise<Past> | undefined;
  /** Each file before the span, once it has been asked for. Undefined where no snapshot covers it. */
  private readonly earlier: Map<string, Earlier | undefined>;

  /** `beforeMending` lets another run mend the file first. `sample` brings the runs' phases up to date. */
  constructor(
    readonly recording: Recording,
    readonly start: Start,
    readonly beforeMending?: (path: string) => Promise<void>,
    private readonly sample?: () => void,
  ) {
    const entries = start.migrated?.entries;
    this.entries = entries ? () => entries : recording.store.timeline.reader(start.startedAt);
    this.earlier = new Map(start.files);
  }

  /** Whether a change to this real path would be looked into. */
  follows(path: string): boolean {
    return followsAnyFile(this.start) || this.earlier.has(path);
  }

  /** Whether the file was there before the run. Known only once it is being mended. */
  existed(path: string): boolean {
    return !!this.earlier.get(path)?.found;
  }

  /**
   * Tells each file's story up to what `look` finds now. Where a write has wiped another's, the file on
   * disk is given both. `look` gives nothing for a file that is to be left for later.
   */
  async mend(
    paths: string[],
    look: (path: string) => Promise<Observation | undefined>,
  ): Promise<Story[]> {
    const { recording, start } = this;
    await this.findEarlier(paths);
    const past = start.kind === 'turn' ? await (this.past ?? recording.readPast()) : undefined;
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
      // A run that has written since the last beat would still seem to be quiet.
      if (current.length > 0) this.sample?.();
      const storyUpTo = this.readTimeline(past);
      left = [];
      for (const last of current) {
        const story = storyUpTo(last);
        stories.set(last.path, story);
        if (await mendFile(this, story)) left.push(last.path);
        await pace();
      }
    }
    return [...stories.values()];
  }

  /** As `mend`, while the run goes on. A file that is being written is left for later. */
  mendNow(
    paths: string[],
    look = (path: string) => observe(this.recording.store, path),
  ): Promise<Story[]> {
    return this.mend(paths, (path) => {
      const seen = look(path);
      this.recording.store.timeline.add([seen]);
      return Promise.resolve(seen.isPartial ? undefined : seen);
    });
  }

  private async findEarlier(paths: string[]): Promise<void> {
    const { snapshot } = this.start;
    for (const path of paths) {
      const before = this.earlier.get(path);
      const found = storeInlineText(this.recording.store, this.start, path, before?.found);
      if (before && found) this.earlier.set(path, { ...before, found });
    }
    const unknown = paths.filter((path) => !this.earlier.has(path));
    if (!snapshot || unknown.length === 0) return;
    const found = await earlierVersions(this.recording.store, snapshot, unknown);
    for (const path of unknown) this.earlier.set(path, found.get(path));
  }

  /** Reads it once for many files. The result tells the story of one, up to its `last` observation. */
  private readTimeline(past: Past | undefined): (last: Observation) => Story {
    const entries = this.entries();
    const byPath = new Map<string, Observation[]>();
    for (const seen of entries.filter(isObservation)) {
      if (!byPath.has(seen.path)) byPath.set(seen.path, []);
      byPath.get(seen.path)?.push(seen);
    }
    const allRetractions = entries.filter(isRetraction);
    const known = this.circumstances(entries);
    const isRoutine = this.start.kind === 'routine';
    const dated = (seen: Observation): Observation =>
      datedByFolder(seen, this.start.startedAt - CLOCK_LAG_MS);
    return (last) => {
      const { path } = last;
      const seen = (byPath.get(path) ?? []).filter(({ at }) => at <= last.at).map(dated);
      const retractions = allRetractions.filter(({ retracts }) => retracts === path);
      const before = { earlier: this.earlier.get(path), past: past?.get(path) };
      return storyOf(
        this.recording.store,
        {
          ...before,
          seen,
          last: dated(last),
          retractions,
          isRoutine,
        },
        known,
      );
    };
  }

  private circumstances(entries: Entry[]): Circumstances {
    const { run, isOrphan, hasGaps } = this.recording;
    const { kind, hasEditor, startedAt } = this.start;
    const hasPrograms = kind !== 'tools';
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
    return { run, own, rivals, hasPrograms, hasEditor, startedAt, killedBy };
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
