import { join } from 'node:path';
import { pacer } from '../../base/pace';
import type { Change } from '../staging-area';
import { copy, putIn, statOf, wayTo } from './moves';
import type { AsideFile, Manifest, Shelf } from './shelf';
import { folded, speller } from './spelling';

/** Which of these changes can go aside. It changes nothing. */
export async function planAside(
  root: string,
  changes: Pick<Change, 'name' | 'isStaged'>[],
): Promise<Pick<Manifest, 'files' | 'folders'>> {
  const files: AsideFile[] = [];
  const folders = new Set<string>();
  const spell = speller(root);
  const planned = new Set<string>();
  const pace = pacer();
  // The index can have two names for one file, if the disk ignores letter case. The staged one counts.
  for (const { name, isStaged } of changes.toSorted((a, b) => +b.isStaged - +a.isStaged)) {
    await pace();
    const way = wayTo(root, name);
    if (way !== 'blocked') {
      const stats = statOf(join(root, name));
      const identity = `${stats?.ino ?? name} ${folded(name)}`;
      if (planned.has(identity)) continue;
      planned.add(identity);
      const spelling = stats ? spell(name) : name;
      files.push({ name, isDeleted: !stats, ...(spelling !== name && { spelling }) });
      for (const folder of way) folders.add(folder);
    } else if (isStaged) {
      throw new Error(
        `${name} is staged, but a folder has taken its place, or a file that of its folder. Stage that too, or move it away.`,
      );
    }
  }
  return { files, folders: [...folders] };
}

/**
 * Puts a copy of `text`, or nothing if there is none, in the place of what `vacate` takes out of the tree.
 * That is moved and not copied, so that an edit at the last moment goes with it.
 */
export async function swapIn(
  shelf: Shelf,
  text: string,
  inTree: string,
  vacate: () => Promise<void>,
): Promise<void> {
  const draft = statOf(text) && shelf.draft();
  if (draft) await copy(text, draft);
  await vacate();
  if (draft) await putIn(draft, inTree);
}
