// A watcher sees an undo as any other change, and would have the hook make its edit again at once.
// It may be in another process, so what an undo wrote is noted in the state folder.
import { join } from 'node:path';
import { statOf } from '../../base/file-stats';
import { unlessThrown } from '../../base/unless-thrown';
import { stampAcrossRenames, ownPath } from '../store/content';
import { readJson, writePrivate } from '../store/private-files';
import type { Store } from '../store/store';

const FILE = 'restored.json';
/** A missing file has no stamp to tell it by, so the note holds for it only this long. */
const REMOVAL_MS = 10_000;

type Restored = [hookKey: string, path: string, stamp: string, at: number][];

const MAX_NOTED = 10_000;

export function noteRestored(
  store: Store,
  hookKey: string,
  files: { path: string; draft?: string }[],
): void {
  const added: Restored = files.map(({ path, draft }) => [
    hookKey,
    path,
    draft === undefined ? '' : stampAcrossRenames(statOf(draft)),
    Date.now(),
  ]);
  writePrivate(
    join(store.folder, FILE),
    JSON.stringify([...read(store).slice(-MAX_NOTED), ...added]),
  );
}

/** Whether each of these files is as an undo or a redo of this hook's run left it. */
export function wereRestored(store: Store, hookKey: string, paths: string[]): boolean {
  const notes = new Map(
    read(store).flatMap(([key, path, ...note]) => (key === hookKey ? [[path, note]] : [])),
  );
  return (
    notes.size > 0 &&
    paths.map(ownPath).every((path) => {
      const [stamp, at = 0] = notes.get(path) ?? [];
      if (stamp !== stampAcrossRenames(statOf(path))) return false;
      return stamp !== '' || Date.now() - at < REMOVAL_MS;
    })
  );
}

function read(store: Store): Restored {
  const file = join(store.folder, FILE);
  return (statOf(file) && (unlessThrown(() => readJson(file)) as Restored | undefined)) ?? [];
}
