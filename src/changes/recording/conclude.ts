import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { namesIn } from '../../base/file-stats';
import { waitForLock } from '../../base/lock';
import { pacer } from '../../base/pace';
import { KEPT } from '../limits';
import { remove } from '../private-files';
import { prune } from '../retention';
import { earlierContents } from '../snapshot/earlier-content';
import { touchedSince, type Snapshot } from '../snapshot/snapshot';
import type { KeptFile, KeptRun, Store } from '../store';
import { doubtArrivals } from './arrivals';
import type { Circumstances } from './attribute';
import { EditKeeper } from './edits';
import { foldersOf } from './folders';
import { Recording, type Start } from './recording';
import { CLOCK_LAG_MS, Timeline } from './timeline';
import { datedByFolder, observe, readTrail, type Observation } from './trail';

/** How often an engine shows life and checks what its attempts are doing. */
export const BEAT_MS = 25;

/** Works out what the attempt changed, adds that to what is kept of its run, and ends the recording. */
export async function conclude(recording: Recording): Promise<void> {
  const { store, folder } = recording;
  const start = recording.readStart();
  const run = store.run(recording.run);
  const earlier = run.read();
  // If a process was killed between storing and discarding, the attempt is there already.
  if (start && !earlier?.recordings.includes(folder)) {
    const { files, problem } = await findChanges(recording, start);
    doubtArrivals(run, files, start.startedAt);
    if (files.length > 0 || problem !== undefined) {
      const { made, removed } = foldersOf(files, start.startedAt);
      run.write({
        hookKey: start.hookKey,
        secrets: start.secrets,
        recordings: [...(earlier?.recordings ?? []), folder],
        files: withEarlier(earlier, files),
        folders: {
          made: [...(earlier?.folders.made ?? []), ...made],
          removed: [...(earlier?.folders.removed ?? []), ...removed],
        },
        problem: earlier?.problem ?? problem,
      });
      prune(store);
    } else if (!earlier) {
      store.noteUnchanged(recording.run);
    }
  }
  recording.discard();
  if (start?.snapshot) dropStaleCopies(store, start.snapshot);
}

/** Concludes the recordings of killed engines, or waits for the process that is doing so. */
export async function concludeOrphans(store: Store): Promise<void> {
  const orphans = (): Recording[] => Recording.allIn(store).filter((each) => each.isOrphan);
  if (orphans().length === 0) return;
  const release = await waitForLock(store.recordings);
  try {
    for (const orphan of orphans()) await conclude(orphan);
  } finally {
    release();
  }
}

async function findChanges(
  recording: Recording,
  start: Start,
): Promise<{ files: KeptFile[]; problem?: string }> {
  const { snapshot, startedAt } = start;
  const { paths: touched = [], problem = start.problem } = snapshot
    ? await touchedSince(snapshot)
    : {};
  const { observations, phases } = await completeTrail(recording);
  const byPath = new Map<string, Observation[]>(touched.map((path) => [path, []]));
  for (const observation of observations)
    byPath.set(observation.path, [...(byPath.get(observation.path) ?? []), observation]);
  const earlierAt = snapshot && (await earlierContents(snapshot, [...byPath.keys()]));

  const lastSeenAt = recording.isOrphan ? recording.lastSeenAt : Infinity;
  const timelines = Timeline.allOf(phases, lastSeenAt);
  const circumstances: Circumstances = {
    own: timelines.get(recording.run),
    rivals: [...timelines].flatMap(([run, timeline]) => (run === recording.run ? [] : timeline)),
    hasPrograms: snapshot !== undefined || start.problem !== undefined,
    startedAt,
    killedBy: lastSeenAt + 2 * BEAT_MS,
  };
  const keeper = new EditKeeper(recording.store.run(recording.run), circumstances, KEPT.runBytes);
  const files: KeptFile[] = [];
  const pace = pacer();
  for (const [path, seen] of byPath) {
    const last = observe(recording.folder, path, 'noticed');
    const file = keeper.keep(
      [...seen, last].map((observation) => datedByFolder(observation, startedAt - CLOCK_LAG_MS)),
      earlierAt?.(path),
    );
    if (last.sighting && 'copy' in last.sighting) remove(last.sighting.copy);
    if (file) files.push(file);
    await pace();
  }
  return { files: files.sort((a, b) => (a.path < b.path ? -1 : 1)), problem };
}

/** Another engine's attempt that is still under way has yet to tell what it did last. */
async function completeTrail({ folder, run }: Recording): Promise<ReturnType<typeof readTrail>> {
  const trail = readTrail(folder);
  const latest = new Map(trail.phases.map((phase) => [`${phase.run} ${phase.state}`, phase]));
  if (![...latest.values()].some((phase) => phase.run !== run && phase.isOn)) return trail;
  await delay(2 * BEAT_MS);
  return readTrail(folder);
}

/** A retry goes on from what the attempt before it left. */
function withEarlier(earlier: KeptRun | undefined, files: KeptFile[]): KeptFile[] {
  const all = new Map(earlier?.files.map((file) => [file.path, file]));
  for (const file of files) {
    const { edits = [], notKept = file.notKept } = all.get(file.path) ?? {};
    const [last, next] = [edits.at(-1), file.edits[0]];
    const follows =
      last && next && last.doubt === next.doubt && last.after?.hash === next.before?.hash;
    if (follows) file.edits[0] = { ...next, before: last.before };
    all.set(file.path, {
      ...file,
      notKept,
      edits: [...edits.slice(0, follows ? -1 : undefined), ...file.edits],
    });
  }
  return [...all.values()];
}

/** Leaves the copies that the next snapshot will likely want, and those that another has in use. */
function dropStaleCopies(store: Store, own: Snapshot): void {
  const names = namesIn(own.cache).filter((name) => !name.endsWith('.json'));
  const others = Recording.allIn(store).map((recording) => recording.readStart());
  if (others.includes(undefined)) return;
  const snapshots = [own, ...others.flatMap((start) => start?.snapshot ?? [])];
  const wanted = new Set(snapshots.flatMap(({ files }) => files.map(([, seen]) => seen?.stamp)));
  for (const name of names) if (!wanted.has(name)) remove(join(own.cache, name));
}
