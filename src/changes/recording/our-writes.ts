import { pacer } from '../../base/pace';
import { ownPath } from '../store/content';
import { observe, statAt } from '../store/observe';
import type { Store } from '../store/store';
import type { Report } from '../store/timeline';
import { Recording } from './recording';

/**
 * Runs `work`, whose writes to these real paths no run may take for its own. A run may overwrite a file
 * as soon as it is there, so `work` names the file that it is `placing` at a path, if that is a person's text.
 */
export async function ourWrites<T>(
  places: [store: Store, paths: string[]][],
  work: (placing: (path: string, source: string) => void) => Promise<T>,
): Promise<T> {
  const all = places.map(([store, paths]) => ({ store, paths: new Set(paths) }));
  const placed = new Set<string>();
  const isRecorded = ({ store }: { store: Store }): boolean => Recording.allIn(store).length > 0;
  const note = async (stage: Report['stage']): Promise<void> => {
    const pace = pacer();
    for (const { store, paths } of all.filter(isRecorded)) {
      for (const path of paths) {
        if (placed.has(path)) continue;
        store.timeline.add([observe(store, path, { writer: 'us', stage })]);
        await pace();
      }
    }
  };
  const placing = (given: string, source: string): void => {
    for (const { store, paths } of all.filter(isRecorded)) {
      const path = ownPath(given);
      // If something has taken the place, `work` will try again with that merged in.
      if (!paths.has(path) || statAt(path)) continue;
      placed.add(path);
      const seen = observe(store, source, { writer: 'us', stage: 'changed' });
      store.timeline.add([{ ...seen, path, changedAt: seen.at }]);
    }
  };
  await note('begun');
  try {
    return await work(placing);
  } finally {
    await note('changed');
  }
}
