import {
  isLink,
  LINK_CLASH,
  mergeContents,
  mergeModes,
  type Content,
} from '../../base/file-content';
import type { OnClash } from '../../base/merge-lines';
import { isSame, isVersion, type Found } from '../store/content';
import type { Store } from '../store/store';

/** The merged version is kept temporarily. */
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
  if (!isVersion(base) || !isVersion(goal) || !isVersion(now))
    return { clash: 'No copy of it was kept.' };
  if (isLink(now) !== isLink(base) || isLink(goal) !== isLink(base)) return { clash: LINK_CLASH };
  const mode = mergeModes(base, goal, now);
  if (goal.hash === base.hash) return { version: { hash: now.hash, mode } };
  if (now.hash === base.hash || now.hash === goal.hash)
    return { version: { hash: goal.hash, mode } };
  const read = (version: typeof base): Content => ({
    bytes: store.read(version)?.bytes ?? Buffer.of(),
    mode: version.mode,
  });
  const merged = mergeContents(read(base), read(goal), read(now), onClash);
  const version = typeof merged === 'string' ? merged : store.keepTemporarily(merged);
  return typeof version === 'string' ? { clash: version } : { version };
}
