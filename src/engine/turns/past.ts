// A call can outlast its span, and then write from a version that it read before a save. So a span hands the
// next what it saw of the files that others wrote.
import { unlessThrown } from '../../base/unless-thrown';
import type { Past } from '../../changes/recording/recording';
import type { Story } from '../../changes/recording/story';
import type { Store } from '../../changes/store/store';

const MAX_WRITES = 50;
const MAX_FILES = 1000;

/** Adds these stories, and keeps the versions that the next span may have to read. */
export function addToPast(store: Store, past: Past, stories: Story[]): void {
  for (const { last, past: before, writes } of stories) {
    const all = before.length > 0 ? [...before, ...writes.slice(1)] : writes;
    const hasOthers = all.some(({ by }) => by === 'save' || by === 'program' || by === 'retracted');
    past.delete(last.path);
    if (!hasOthers || past.size >= MAX_FILES) continue;
    // The first is what the call has most likely read.
    const kept = all.filter((_write, index) => index === 0 || index >= all.length - MAX_WRITES);
    unlessThrown(() => {
      for (const version of kept.flatMap(({ found, due }) => [found, due]))
        store.keepLonger(version);
      past.set(last.path, kept);
    });
  }
}
