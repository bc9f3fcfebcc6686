// The replacements go into a journal first, so that after a kill whoever comes next can tell which of them were made.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../base/codes';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { waitForLock } from '../../base/lock';
import { pacer } from '../../base/pace';
import type { FileNote } from '../../model/runs/changes';
import { isSame, stampAcrossRenames } from '../store/content';
import type { RunFolder } from '../store/kept-run';
import { readJson, remove, writePrivate } from '../store/private-files';
import { draftFor, putInPlace, writeDraft } from '../store/replace';
import { misspelledPart } from '../store/spelling';
import { statAsSpelled, type Replacement } from './plan';

const JOURNAL_FILE = 'moves.json';

type Drafted = Replacement & { draft?: string };

interface Journal {
  /** Whether every draft has been written. Before that, no file has been touched. */
  isReady: boolean;
  moves: Drafted[];
}

interface CarryingOut {
  /** The folders that are to go, if they are left empty. */
  folders: string[];
  /** Hears of each file and its draft, before any takes its place. */
  ready(files: { path: string; draft?: string }[]): void;
}

/** Throws, having changed nothing, if a draft cannot be written. Returns the files that it had to leave. */
export async function carryOut(
  run: RunFolder,
  planned: Replacement[],
  options: CarryingOut,
): Promise<FileNote[]> {
  const drafted = planned.map(withDraft);
  const writeJournal = (isReady: boolean): void =>
    writePrivate(
      join(run.path, JOURNAL_FILE),
      JSON.stringify({ isReady, moves: drafted } satisfies Journal),
    );
  const left: FileNote[] = [];
  const pace = pacer();
  writeJournal(false);
  try {
    for (const { draft, to } of drafted) {
      if (draft !== undefined && to) await writeDraft(run.store, to, draft);
      await pace();
    }
    const real = drafted.filter((each) => !changesNothing(each));
    options.ready(real);
    writeJournal(true);
    // Removals come first, as a file may have to make way for a folder, or a folder for a file.
    for (const replacement of real.toSorted((a, b) => Number(!!a.to) - Number(!!b.to))) {
      const reason = make(replacement, options.folders);
      if (reason !== undefined) left.push({ path: replacement.path, reason });
      await pace();
    }
  } finally {
    closeJournal(run, new Set(left.map(({ path }) => path)));
  }
  return left;
}

/** Runs `work` while no other process undoes anything in this folder, and after closing a killed undo's journal. */
export async function whileLocked<T>(run: RunFolder, work: () => Promise<T>): Promise<T> {
  const release = await waitForLock(run.store.runs);
  try {
    closeJournal(run);
    return await work();
  } finally {
    release();
  }
}

/** Stores which of the journal's replacements were made, and removes the drafts of the others. */
function closeJournal(run: RunFolder, refused = new Set<string>()): void {
  const file = join(run.path, JOURNAL_FILE);
  const journal = readJson(file) as Journal | undefined;
  const kept = journal && run.read();
  if (!journal || !kept) return;
  if (journal.isReady) {
    const made = journal.moves.filter((each) => !refused.has(each.path) && wasMade(each));
    const editsAt = new Map(made.map(({ path, edits }) => [path, edits]));
    run.write({
      ...kept,
      files: kept.files.map((each) => ({ ...each, edits: editsAt.get(each.path) ?? each.edits })),
    });
    // Once the drafts are gone, they no longer tell.
    writePrivate(file, JSON.stringify({ ...journal, isReady: false }));
  }
  for (const { draft } of journal.moves)
    if (draft !== undefined && statOf(draft)) fs.unlinkSync(nativePath(draft));
  remove(file);
}

export function hasOpenJournal(run: RunFolder): boolean {
  return fs.existsSync(join(run.path, JOURNAL_FILE));
}

export function changesNothing({ from, to }: Replacement): boolean {
  return isSame(from, to);
}

function withDraft(replacement: Replacement): Drafted {
  const { path, to, hasTwin } = replacement;
  // A draft in a folder that is spelled otherwise would keep that folder from going.
  const place = (hasTwin ? misspelledPart(path) : undefined) ?? path;
  const needsDraft = to && !changesNothing(replacement);
  return { ...replacement, draft: needsDraft ? draftFor(place) : undefined };
}

function wasMade(replacement: Drafted): boolean {
  const { draft, stamp } = replacement;
  if (changesNothing(replacement)) return true;
  if (draft === undefined) return stampAt(replacement) === '';
  return !statOf(draft) && stampAt(replacement) !== stamp;
}

/** Says why not, if the replacement could not be made. */
function make(replacement: Drafted, folders: string[]): string | undefined {
  const { path, draft, stamp } = replacement;
  if (stampAt(replacement) !== stamp) return 'It changed just now. Try again.';
  try {
    putInPlace(draft, path);
    // Empty folders are not kept, and without these two git knows no repository.
    if (draft !== undefined && path.endsWith(join('/.git', 'HEAD')))
      for (const name of ['objects', 'refs'])
        fs.mkdirSync(nativePath(join(dirname(path), name)), { recursive: true });
    if (draft === undefined)
      for (let up = dirname(path); folders.includes(up) && removeIfEmpty(up);) up = dirname(up);
    return undefined;
  } catch (error) {
    return `It could not be written: ${messageOf(error)}.`;
  }
}

function stampAt(replacement: Replacement): string {
  return stampAcrossRenames(statAsSpelled(replacement));
}

function removeIfEmpty(folder: string): boolean {
  try {
    fs.rmdirSync(nativePath(folder));
    return true;
  } catch {
    return false;
  }
}
