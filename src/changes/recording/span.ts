import { dirname, join } from 'node:path';
import { birthOf, changedAt, CLOCK_LAG_MS, statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import { writtenByGit } from '../../git/work-tree/authorship';
import { locate } from '../../git/work-tree/location';
import { isSame, stampOf } from '../store/content';
import { noteOnTimeline, observe, statAt } from '../store/observe';
import { remove } from '../store/private-files';
import { draftFor, putInPlace, writeDraft } from '../store/replace';
import { earlierVersions, type Earlier } from '../snapshot/earlier';
import type { Entry, Observation } from '../store/timeline';
import type { Circumstances } from './attribute';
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
  /** By path, for those that were asked for. Undefined where no snapshot covers it. */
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
    return !this.isOnlyInFiles || this.earlier.has(path);
  }

  /** Whether only the files of its start are followed. */
  get isOnlyInFiles(): boolean {
    const { isRoutine, isTurn, snapshot } = this.start;
    return isRoutine === true || (isTurn === true && !snapshot);
  }

  /** Whether the file was there before the run. Known only while it is being settled. */
  existed(path: string): boolean {
    return !!this.earlier.get(path)?.found;
  }

  /**
   * Tells each file's story up to what `look` finds now. Where a write has wiped another's, the file is
   * given both. `look` gives nothing for a file that is to be left for later.
   */
  async settle(
    paths: string[],
    look: (path: string) => Promise<Observation | undefined>,
  ): Promise<Story[]> {
    await this.findEarlier(paths);
    const past = this.start.isTurn ? await (this.past ?? this.recording.readPast()) : undefined;
    const stories = new Map<string, Story>();
    const pace = pacer();
    let left = paths;
    for (let tries = 0; left.length > 0 && tries < MAX_TRIES; tries++) {
      const looks: Observation[] = [];
      for (const path of left) {
        looks.push(...[(await look(path)) ?? []].flat());
        await pace();
      }
      const tell = this.teller(past);
      left = [];
      for (const last of looks) {
        const story = tell(last);
        stories.set(last.path, story);
        if (await this.mend(story)) left.push(last.path);
        await pace();
      }
    }
    return [...stories.values()];
  }

  /** As `settle`, while the run goes on. A file that is being written is left for later. */
  settleNow(
    paths: string[],
    see = (path: string) => observe(this.recording.store, path),
  ): Promise<Story[]> {
    return this.settle(paths, (path) => {
      const seen = see(path);
      this.recording.store.timeline.add([seen]);
      return Promise.resolve(seen.isPartial ? undefined : seen);
    });
  }

  private async findEarlier(paths: string[]): Promise<void> {
    const { snapshot, texts } = this.start;
    for (const path of paths) {
      const [text, before] = [texts?.[path], this.earlier.get(path)];
      if (text === undefined || !before?.found || typeof before.found === 'string') continue;
      const content = { bytes: Buffer.from(text, 'base64'), mode: before.found.mode };
      this.earlier.set(path, { ...before, found: this.recording.store.hold(content) });
    }
    const fresh = paths.filter((path) => !this.earlier.has(path));
    if (!snapshot || fresh.length === 0) return;
    const found = await earlierVersions(this.recording.store, snapshot, fresh);
    for (const path of fresh) this.earlier.set(path, found.get(path));
  }

  private teller(past: Past | undefined): (last: Observation) => Story {
    const entries = this.entries();
    const byPath = new Map<string, Observation[]>();
    const dated = (seen: Observation): Observation =>
      datedByFolder(seen, this.start.startedAt - CLOCK_LAG_MS);
    for (const entry of entries.filter((each) => 'path' in each))
      if (!byPath.get(entry.path)?.push(entry)) byPath.set(entry.path, [entry]);
    const known = this.circumstances(entries);
    return (last) => {
      const seen = (byPath.get(last.path) ?? []).filter(({ at }) => at <= last.at).map(dated);
      return storyOf(
        this.recording.store,
        this.earlier.get(last.path),
        [seen, dated(last)],
        known,
        past?.get(last.path),
      );
    };
  }

  private circumstances(entries: Entry[]): Circumstances {
    const { run, isOrphan, hasGaps } = this.recording;
    const { hasPrograms, hasEditor, isRoutine = false, startedAt } = this.start;
    const lastSeenAt = isOrphan ? this.recording.lastSeenAt : Infinity;
    let phases = entries.filter((entry) => 'state' in entry);
    // Then nothing vouches that the run was ever idle.
    if (hasGaps) {
      const always = { run, hook: '', state: 'unannounced', isOn: true, at: startedAt } as const;
      phases = [...phases.filter((phase) => phase.run !== run), always];
    }
    const times = WriteTimes.allOf(phases, lastSeenAt);
    const rivals = [...times].flatMap(([other, each]) => (other === run ? [] : each));
    const killedBy = lastSeenAt + 2 * BEAT_MS;
    return {
      run,
      own: times.get(run),
      rivals,
      hasPrograms,
      hasEditor,
      isRoutine,
      startedAt,
      killedBy,
    };
  }

  /** Returns whether the story has gone on, and must be told again. */
  private async mend({ last, steps }: Story): Promise<boolean> {
    const { store } = this.recording;
    const { isRoutine, startedAt } = this.start;
    const { path } = last;
    const step = steps.at(-1);
    if (!step || typeof step.due === 'string') return false;
    const isDue = !isSame(step.due, last.found);
    // git is not asked about a run that may write anywhere, as that may have run git itself.
    const mayBeGits = isRoutine ? step.by === 'run' || isDue : step.by === 'program' && isDue;
    if (mayBeGits && (await wasWrittenByGit(last))) {
      if (isCurrent(last)) store.timeline.add([{ ...last, writer: 'git', stage: 'changed' }]);
      return true;
    }
    // A routine run is not there to remove its file, so somebody else has.
    if (!isDue || (isRoutine && last.found === null)) return false;
    await this.beforeMending?.(path);
    const draft = step.due ? draftFor(path) : undefined;
    try {
      if (step.due && draft) await writeDraft(store, step.due, draft);
      if (!isCurrent(last)) return true;
      store.timeline.add([last]);
      putInPlace(draft, path);
      noteOnTimeline(store, [path], { writer: 'merge', stage: 'changed', knowsSince: startedAt });
      return true;
    } finally {
      if (draft) remove(draft);
    }
  }
}

function isCurrent({ path, stamp }: Observation): boolean {
  return stampOf(path, statAt(path)) === stamp;
}

/** git makes each file anew, and writes its index afterwards. */
async function wasWrittenByGit({ path, found, changedAt: at }: Observation): Promise<boolean> {
  const [stats, location] = [statOf(path), locate(dirname(path))];
  if (!location || (stats && (birthOf(stats) ?? at) < at - 1000)) return false;
  const timeOf = (name: string): number => statOf(join(location.gitFolder, name))?.ctimeMs ?? 0;
  if (timeOf('index.lock') === 0 && timeOf('index') < at) return false;
  const suspect = { path, exists: found !== null, phase: 'index', lockEvents: 0 } as const;
  return (await writtenByGit(location, [suspect], 0).catch(() => new Set())).size > 0;
}

/** A file that has not changed since `start` may have come with a folder above it. */
function datedByFolder(observation: Observation, start: number): Observation {
  let { path, changedAt: at } = observation;
  while (at < start && dirname(path) !== path) at = changedAt((path = dirname(path)));
  return at < start ? observation : { ...observation, changedAt: at };
}
