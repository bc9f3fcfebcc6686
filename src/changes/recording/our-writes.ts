import { pacer } from '../../base/pace';
import { observe } from '../observe';
import type { Store } from '../store';
import type { Report } from '../timeline';
import { Recording } from './recording';

/** Runs `work`, whose writes to these real paths no run may take for its own. */
export async function ourWrites<T>(
  store: Store,
  paths: string[],
  work: () => Promise<T>,
): Promise<T> {
  const note = async (stage: Report['stage']): Promise<void> => {
    if (Recording.allIn(store).length === 0) return;
    const pace = pacer();
    for (const path of paths) {
      store.timeline.add([observe(store, path, { writer: 'us', stage })]);
      await pace();
    }
  };
  await note('begun');
  try {
    return await work();
  } finally {
    await note('changed');
  }
}
