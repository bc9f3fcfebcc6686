import { mergeLines, type OnClash } from '../../base/merge-lines';
import { isLink, isSame, type Found } from '../content';
import type { Store } from '../store';

/** The merged version is held in the store. */
export type Merged = { version: Found } | { clash: string };

/** Makes the change from `base` to `goal` in what the file holds `now`. */
export function merge(
  store: Store,
  base: Found,
  goal: Found,
  now: Found,
  onClash?: OnClash,
): Merged {
  if (isSame(now, base) || isSame(now, goal)) return { version: goal };
  if (!now) return { clash: 'It has been deleted since.' };
  if (!base) return { clash: 'Another file of that name has been created since.' };
  if (!goal) return { clash: 'It would be deleted, and has changed since.' };
  if (typeof base === 'string' || typeof goal === 'string' || typeof now === 'string')
    return { clash: 'No copy of it was kept.' };
  const link = { clash: 'It has changed since, and is or was a link.' };
  if (isLink(now) !== isLink(base) || isLink(goal) !== isLink(base)) return link;
  const mode = now.mode === base.mode ? goal.mode : now.mode;
  if (goal.hash === base.hash) return { version: { hash: now.hash, mode } };
  if (now.hash === base.hash || now.hash === goal.hash)
    return { version: { hash: goal.hash, mode } };
  if (isLink(now)) return link;
  const bytesOf = (version: Found): Buffer => store.read(version)?.bytes ?? Buffer.of();
  const bytes = mergeLines(bytesOf(base), bytesOf(goal), bytesOf(now), onClash);
  if (typeof bytes === 'string') return { clash: bytes };
  const version = store.hold({ bytes, mode });
  return typeof version === 'string' ? { clash: version } : { version };
}
