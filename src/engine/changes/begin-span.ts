import { readContent, type Content } from '../../base/file-content';
import { pacer } from '../../base/pace';
import { realPath } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { fileStateOf, statOfFile, type Found } from '../../changes/store/content';
import { KEPT } from '../../changes/store/limits';
import { Recording, type Start } from '../../changes/recording/recording';
import { trimTimeline } from '../../changes/store/retention';
import { SNAPSHOT_MS, takeSnapshot, whyNotKept } from '../../changes/snapshot/snapshot';
import { hashOf, type Store } from '../../changes/store/store';
import { writtenPatterns, type EngineConfig } from '../../model/contracts/engine-config';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import { startsPrograms } from './coverage';

/** To write each of a commit's files to the store would take longer than most fixers do. */
const MAX_INLINE_BYTES = 32 * 1024;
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
  const start = startOf(beginning);
  const limit = AbortSignal.timeout(SNAPSHOT_MS);
  try {
    recording.open();
    if (start.hasPrograms) {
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
  const texts: Record<string, string> = {};
  const start = { ...startOf(beginning), isRoutine: true, texts };
  const keepInlineOrInStore = (path: string, content: Content): Found => {
    if (content.bytes.length > MAX_INLINE_BYTES) return store.keepTemporarily(content);
    texts[path] = content.bytes.toString('base64');
    return { hash: hashOf(content.bytes), mode: content.mode };
  };
  const pace = pacer();
  const keeps: (() => Start['files'][number])[] = [];
  let room = MAX_EVENT_BYTES;
  for (const path of beginning.files) {
    const stats = statOfFile(path);
    if (!stats || stats.size > Math.min(room, KEPT.textBytes)) continue;
    const content = unlessThrown(() => readContent(path, stats));
    if (content)
      keeps.push(() => [path, fileStateOf(path, stats, keepInlineOrInStore(path, content))]);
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

function startOf({ plan, config }: Beginning): Start {
  return {
    hookKey: plan.hook.key,
    // The plan's patterns include the runners' API keys, which are never stored.
    secrets: { ...plan.secrets, patterns: writtenPatterns(config) },
    startedAt: Date.now(),
    files: [],
    hasPrograms: startsPrograms(plan),
    hasEditor: config.hasEditor,
  };
}
