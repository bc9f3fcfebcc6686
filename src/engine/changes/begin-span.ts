import { readContent } from '../../base/file-content';
import { pacer } from '../../base/pace';
import { realPath } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { fileStateOf, statOfFile } from '../../changes/store/content';
import { KEPT } from '../../changes/store/limits';
import { Recording } from '../../changes/recording/recording';
import { keepInlineOrInStore, type Start } from '../../changes/recording/start';
import { trimTimeline } from '../../changes/recording/retention';
import { SNAPSHOT_MS, takeSnapshot, whyNotKept } from '../../changes/snapshot/snapshot';
import type { Store } from '../../changes/store/store';
import { writtenPatterns, type EngineConfig } from '../../model/contracts/engine-config';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import { startsPrograms } from './coverage';

const MAX_EVENT_BYTES = 2 * KEPT.textBytes;

export interface Beginning {
  store: Store;
  run: string;
  plan: AttemptPlan;
  /** The real paths of the event's files. */
  files: string[];
  config: EngineConfig;
  signal: AbortSignal;
}

/** For a hook that may edit any file. If it cannot keep them first it throws, with the cause and the remedy. */
export async function beginOnFolder(beginning: Beginning): Promise<[Recording, Start]> {
  const { store, plan, config, signal } = beginning;
  const recording = Recording.of(store, beginning.run);
  const start = startOf(startsPrograms(plan) ? 'folder' : 'tools', beginning);
  const limit = AbortSignal.timeout(SNAPSHOT_MS);
  try {
    recording.open();
    if (start.kind === 'folder') {
      start.snapshot = await takeSnapshot(store, {
        root: realPath(plan.event.context.workspaceFolder),
        files: beginning.files,
        leftOut: [realPath(config.stateRoot)],
        folder: recording.folder,
        signal: AbortSignal.any([signal, limit]),
      });
    }
    recording.begin(start);
    return [recording, start];
  } catch (error) {
    recording.discard();
    trimTimeline(store);
    const why = whyNotKept(limit.aborted ? limit.reason : error);
    throw new Error(
      `It did not start, since the files that it may edit could not be kept first. ${why}`,
    );
  }
}

/**
 * For any other hook, which may rewrite its event's files. They are only read here. The result stores
 * them, and is called while the hook's program starts, so that it waits for none of that.
 */
export async function beginOnEvent(
  beginning: Beginning,
): Promise<(() => [Recording, Start]) | undefined> {
  const { store } = beginning;
  const recording = Recording.of(store, beginning.run);
  const start = startOf('routine', beginning);
  const pace = pacer();
  const keeps: (() => Start['files'][number])[] = [];
  let room = MAX_EVENT_BYTES;
  for (const path of beginning.files) {
    const stats = statOfFile(path);
    if (!stats || stats.size > Math.min(room, KEPT.textBytes)) continue;
    const content = unlessThrown(() => readContent(path, stats));
    if (content)
      keeps.push(() => [
        path,
        fileStateOf(path, stats, keepInlineOrInStore(store, start, path, content)),
      ]);
    room -= stats.size;
    await pace();
  }
  if (keeps.length === 0) return undefined;
  return () => {
    // With no state folder to write in, the span is known to this process alone, and merges all the same.
    unlessThrown(() => recording.open());
    start.files = keeps.map((keep) => keep());
    unlessThrown(() => recording.begin(start));
    return [recording, start];
  };
}

function startOf(kind: Start['kind'], { plan, config }: Beginning): Start {
  return {
    kind,
    hookKey: plan.hook.key,
    // The plan's patterns include the runners' API keys, which are never stored.
    secrets: { ...plan.secrets, patterns: writtenPatterns(config) },
    startedAt: Date.now(),
    files: [],
    hasEditor: config.hasEditor,
  };
}
