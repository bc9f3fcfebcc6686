import { mergeLines } from '../base/merge-lines';
import { isLink, isSame, type Content } from './content';

/** Makes the change from `base` to `goal` in what the file holds `now`, or says why that cannot be done. */
export function merge(
  base: Content | null,
  goal: Content | null,
  now: Content | null,
): Content | null | string {
  if (isSame(now, base) || isSame(now, goal)) return goal;
  if (!now) return 'It has been deleted since.';
  if (!base) return 'Another file of that name has been created since.';
  if (!goal) return 'It would be deleted, and has changed since.';
  if (isLink(now) !== isLink(base) || isLink(goal) !== isLink(base))
    return 'It has changed since, and is or was a link.';
  const mode = now.mode === base.mode ? goal.mode : now.mode;
  if (goal.bytes.equals(base.bytes)) return { bytes: now.bytes, mode };
  if (now.bytes.equals(base.bytes) || now.bytes.equals(goal.bytes))
    return { bytes: goal.bytes, mode };
  if (isLink(now)) return 'It has changed since, and is or was a link.';
  const bytes = mergeLines(base.bytes, goal.bytes, now.bytes);
  return typeof bytes === 'string' ? bytes : { bytes, mode };
}
