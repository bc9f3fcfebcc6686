// A call can outlast its span, and then write from a version that it read before a save. So a span hands the
// next what it saw of the files that others wrote.
import { unlessThrown } from '../../base/unless-thrown';
import type { Step, Story } from './story';
import type { Store } from '../store/store';

const MAX_STEPS = 50;
const MAX_FILES = 1000;

/** By path, the writes of earlier spans, oldest first. */
export type Past = Map<string, Step[]>;

/** Adds these stories, and keeps the versions that the next span may have to read. */
export function addToPast(store: Store, past: Past, stories: Story[]): void {
  for (const { last, before = [], steps } of stories) {
    const all = before.length > 0 ? [...before, ...steps.slice(1)] : steps;
    const hasOthers = all.some(({ by }) => by === 'save' || by === 'program');
    past.delete(last.path);
    if (!hasOthers || past.size >= MAX_FILES) continue;
    // The first is what the call has most likely read.
    const kept = all.filter((_step, at) => at === 0 || at >= all.length - MAX_STEPS);
    unlessThrown(() => {
      for (const found of kept.flatMap((step) => [step.found, step.due]))
        if (typeof found !== 'string') store.keepHeld(found);
      past.set(last.path, kept);
    });
  }
}
