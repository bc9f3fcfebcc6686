import { readdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import type { FileNote, UndoRequest } from '../../model/runs/changes';
import { merge } from '../merging/merge';
import {
  isBehindLink,
  isSame,
  isVersion,
  stampAcrossRenames,
  statOfFile,
  type Version,
} from '../store/content';
import { isCertain, type Edit, type KeptFile } from '../store/kept-run';
import { statAt } from '../store/observe';
import { misspelledPart } from '../store/spelling';
import type { Store } from '../store/store';

const UNSAVED = 'It has unsaved edits in the editor. Save or revert it first.';
const TWIN = 'A file whose name differs only in letter case is in its place.';

/** One file's part in an undo or a redo. Both its versions are kept before it is touched. */
export interface Replacement {
  path: string;
  from: Version;
  to: Version;
  /** Tells whether the file is still as it was when it was read. */
  stamp: string;
  /** Whether the run also changed a path that differs only in letter case. */
  hasTwin?: boolean;
  /** As they are to be stored once the replacement is made. */
  edits: Edit[];
}

export interface Plan {
  replacements: Replacement[];
  left: FileNote[];
  clashes: FileNote[];
}

interface Planning {
  /** The real paths of the files that have unsaved edits in the editor. */
  unsaved: Set<string>;
  twins: Set<string>;
  /** For the files of several runs: the edits with which each run begins. */
  firsts?: Set<Edit | undefined>;
}

/** Works out what each file is to hold, and changes none. */
export async function planReplacements(
  store: Store,
  files: KeptFile[],
  request: UndoRequest,
  { unsaved, twins, firsts }: Planning,
): Promise<Plan> {
  const plan: Plan = { replacements: [], left: [], clashes: [] };
  const isUndo = request.direction === 'undo';
  const isChosen = (edit: Edit): boolean =>
    !isUndo || request.withDoubtful === true || isCertain(edit);
  const pace = pacer();
  for (const { path, edits, notKept } of files) {
    const pending = edits.filter(({ isUndone = false }) => isUndone !== isUndo);
    if (pending.length === 0) continue;
    const chosen = pending.filter(isChosen);
    const whyLeft = notKept ?? pending.find((edit) => !isChosen(edit))?.doubt;
    if (whyLeft !== undefined) plan.left.push({ path, reason: whyLeft });
    if (notKept !== undefined || chosen.length === 0) continue;

    // To bring a deleted file back takes nothing from its document.
    const isUnsaved = unsaved.has(path) && statAt(path);
    const file = { path, edits, hasTwin: twins.has(path) };
    const planned = isUnsaved ? UNSAVED : await planFile(store, file, chosen, isUndo, firsts);
    if (typeof planned === 'string') {
      plan.clashes.push({ path, reason: planned });
    } else {
      plan.replacements.push(planned);
      if (planned.rest !== undefined) plan.left.push({ path, reason: planned.rest });
    }
    await pace();
  }
  return { ...plan, clashes: [...plan.clashes, ...obstaclesTo(plan.replacements)] };
}

function obstaclesTo(replacements: Replacement[]): FileNote[] {
  const removed = new Set(replacements.flatMap(({ path, to }) => (to ? [] : path)));
  const removedInAnyCase = new Set([...removed].map((path) => path.toLowerCase()));
  return replacements.flatMap(({ path, from, to }) => {
    if (!to) return [];
    const isTaken = !from && statAt(path) && !removedInAnyCase.has(path.toLowerCase());
    const reason = isTaken ? TWIN : obstacleTo(path, removed);
    return reason === undefined ? [] : { path, reason };
  });
}

/** Undefined also if the disk has the file only in other letter case. */
export function statAsSpelled(file: Pick<Replacement, 'path' | 'hasTwin'>): Stats | undefined {
  return file.hasTwin && misspelledPart(file.path) !== undefined ? undefined : statAt(file.path);
}

/** A string says why the file clashes. `rest` says why only its later edits are undone. */
async function planFile(
  store: Store,
  file: Pick<Replacement, 'path' | 'edits' | 'hasTwin'>,
  chosen: Edit[],
  isUndo: boolean,
  firsts?: Set<Edit | undefined>,
): Promise<(Replacement & { rest?: string }) | string> {
  const stats = statAsSpelled(file);
  const from = stats ? await store.keepFile(file.path, stats) : null;
  if (!isVersion(from)) return from;
  let was = from;
  const done = new Map<Edit, Edit>();
  let rest: string | undefined;
  for (const edit of isUndo ? chosen.toReversed() : chosen) {
    const { before, after } = edit.applied ?? edit;
    // People type on where their lines were taken away, and then want those back too.
    const merged = isUndo
      ? merge(store, after, before, was, 'keep new lines')
      : merge(store, before, after, was);
    if ('clash' in merged) {
      const later = [...done.keys()].at(-1);
      // What the person wrote between two changes of one turn is given back, and must not hold up the rest.
      const clashesWithTextBetween =
        isUndo &&
        later &&
        !firsts?.has(later) &&
        'clash' in merge(store, after, before, later.before);
      if (!clashesWithTextBetween) return merged.clash;
      const earlier = before
        ? ` The version from before that is in ${join(store.versions, before.hash)}.`
        : '';
      rest = `It was changed, then written by you, and then changed again. What you wrote is back.${earlier}`;
      break;
    }
    const is = merged.version as Version;
    store.keepLonger(is);
    const transition = isUndo ? { before: is, after: was } : { before: was, after: is };
    // If the person had done it by hand already, there is nothing new to reverse.
    done.set(edit, {
      ...edit,
      isUndone: isUndo,
      applied: isSame(was, is) ? edit.applied : transition,
    });
    was = is;
  }
  const edits = file.edits.map((edit) => done.get(edit) ?? edit);
  return { ...file, from, to: was, stamp: stampAcrossRenames(stats), edits, rest };
}

/** What keeps a file from being written at this path, once the `removed` ones are gone. */
function obstacleTo(path: string, removed: Set<string>): string | undefined {
  if (statOf(path) && !statOfFile(path) && !isBehindLink(path) && !holdsOnly(path, removed))
    return 'A folder of that name has other files in it.';
  for (let up = dirname(path); up !== dirname(up); up = dirname(up)) {
    if (statOf(up)?.isDirectory() === false && !removed.has(up))
      return `${up} is no longer a folder.`;
  }
  return undefined;
}

function holdsOnly(folder: string, paths: Set<string>): boolean {
  if (!statOf(folder)?.isDirectory()) return paths.has(folder);
  return readdirSync(nativePath(folder)).every((name) => holdsOnly(join(folder, name), paths));
}
