// Works out what a file is to hold when it goes back, from all the versions that it had while it was aside.
import { join } from 'node:path';
import { diffChars } from 'diff';
import type { Content } from '../../base/file-content';
import { withoutLayout } from '../../base/layout';
import { isOpenForWriting } from '../../base/open-files';
import { realPath } from '../../base/paths';
import { changesKept } from './changes-kept';
import { joinEdit, joinSave, keepBoth, mergeableAt, startsWith } from './join-edit';
import type { AsideFile, Shelf } from './shelf';

const COMPARE_MS = 1000;

export interface Joined {
  /** Whether the person's own file goes back. If not, the last of `taken` takes its place. */
  hasOwn: boolean;
  /** What the own file is to hold, if that is not what it held when it had `ownSize` bytes. */
  content?: Content;
  ownSize: number;
  /** The edits that the result has. */
  taken: string[];
  hasFix: boolean;
}

/**
 * Adds the edits, oldest first, and then the fix. Of two edits that clash, the later one counts. But what the person
 * typed into the staged text, after their editor had loaded that, must not vanish from it. There both texts stay.
 */
export function joinVersions(
  shelf: Shelf,
  { name, isTyped, isLate }: AsideFile,
  { edits, fix, newestWins }: { edits: string[]; fix?: string; newestWins: boolean },
): Joined {
  let taken: string[] = [];
  if (edits.length === 0 && fix === undefined)
    return { hasOwn: true, ownSize: 0, taken, hasFix: false };
  const base = mergeableAt(join(shelf.staged, name));
  const whole = (path: string): Content | undefined => {
    const found = mergeableAt(path);
    if (!found || !base) return found;
    // Asking every process takes too long for each fix of an ordinary commit.
    const isSuspect = edits.length > 0 || found.bytes.length < base.bytes.length;
    return isSuspect && isHalfWritten(path, found, base) ? undefined : found;
  };
  const own = whole(shelf.ownFile(name));
  const ownSize = own?.bytes.length ?? 0;
  let content = own;
  // The edits that `content` was made from, oldest first.
  let earlier: Content[] = [];
  for (const path of edits) {
    const edit = whole(path);
    if (base && own && content && edit) {
      // Against the staged text, the lines that it has from an earlier save would count as new once more.
      const start =
        isTyped && [own, ...earlier].findLast((it) => changesKept(base, it, edit) === 'all');
      let withAll =
        start && start !== content ? keepBoth(start, content, edit) : joinSave(base, content, edit);
      if (!withAll && isTyped) {
        // The own file of one that was staged whole is the first save.
        const previous = earlier.at(-1) ?? (isLate ? own : undefined);
        const goesOn = previous && continuationOf(base, previous, edit);
        if (!goesOn) withAll = keepBoth(base, content, edit);
        else if (previous !== own) withAll = keepBoth(previous, content, edit);
        // It stays on the shelf, in case that text was not deleted but only hidden by a reload.
        if (withAll && goesOn?.deletes) taken.pop();
      }
      const merged = withAll ?? joinSave(base, own, edit);
      if (merged) {
        if (!withAll) [taken, earlier] = [[], []];
        content = merged;
        taken.push(path);
        earlier.push(edit);
        continue;
      }
    }
    if (newestWins && path === edits.at(-1))
      return { hasOwn: false, ownSize, taken: [path], hasFix: false };
  }
  const fixed = fix === undefined ? undefined : joinEdit(base, content, mergeableAt(fix));
  content = fixed ?? content;
  const hasFix = fixed !== undefined;
  return { hasOwn: true, content: content === own ? undefined : content, ownSize, taken, hasFix };
}

/** A merge would take the part that is still to come for deleted. A log that only grows has no such part. */
function isHalfWritten(path: string, { bytes }: Content, base: Content): boolean {
  if (startsWith(bytes, base.bytes)) return false;
  return process.platform === 'linux' ? isOpenForWriting(realPath(path)) : bytes.length === 0;
}

/** Whether `edit` was more likely typed into `previous` than into `base`, and if so, whether any of that was deleted. */
function continuationOf(
  base: Content,
  previous: Content,
  edit: Content,
): { deletes: boolean } | undefined {
  // A fixer may have been over any of them.
  const typed = ({ bytes }: Content): string => withoutLayout(bytes.toString('latin1'));
  const changes = (from: Content): { added: number; removed: number } | undefined => {
    const parts = diffChars(typed(from), typed(edit), { timeout: COMPARE_MS });
    const count = (kind: 'added' | 'removed'): number =>
      parts?.reduce((sum, part) => sum + (part[kind] ? part.value.length : 0), 0) ?? 0;
    return parts && { added: count('added'), removed: count('removed') };
  };
  const [near, far] = [changes(previous), changes(base)];
  if (!near || (far && far.added + far.removed <= near.added + near.removed)) return undefined;
  const deletes = near.removed > 0;
  // A new line that is much like the last one is no sign that this was deleted.
  return deletes && changesKept(base, previous, edit) === 'none' ? undefined : { deletes };
}
