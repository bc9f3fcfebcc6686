// The moves are noted first, so that after a kill whoever comes next can tell which of them were made.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../base/codes';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { pacer } from '../../base/pace';
import type { FileNote } from '../../model/runs/changes';
import { isSame, markOf } from '../store/content';
import type { RunFolder } from '../store/kept-run';
import { readJson, remove, writePrivate } from '../store/private-files';
import { draftFor, putInPlace, writeDraft } from '../store/replace';
import { misspelledPart } from '../store/spelling';
import { statOfMoved, type Move } from './plan';

const MOVES_FILE = 'moves.json';

interface Note {
  /** Whether every draft has been written. Before that, no file has been touched. */
  isReady: boolean;
  moves: (Move & { draft?: string })[];
}

export interface CarryingOut {
  /** The folders that are to go, if they are left empty. */
  folders: string[];
  /** Hears of each file and its draft, before any takes its place. */
  ready(files: { path: string; draft?: string }[]): void;
}

/** Throws, having changed nothing, if a draft cannot be written. Returns the files that it had to leave. */
export async function carryOut(
  run: RunFolder,
  planned: Move[],
  options: CarryingOut,
): Promise<FileNote[]> {
  const moves = planned.map((move) => {
    // A draft in a folder that is spelled otherwise would keep that folder from going.
    const place = (move.hasTwin ? misspelledPart(move.path) : undefined) ?? move.path;
    return { ...move, draft: move.to && !isIdle(move) ? draftFor(place) : undefined };
  });
  const note = (isReady: boolean): void =>
    writePrivate(join(run.path, MOVES_FILE), JSON.stringify({ isReady, moves } satisfies Note));
  const left: FileNote[] = [];
  const pace = pacer();
  note(false);
  try {
    for (const { draft, to } of moves) {
      if (draft !== undefined && to) await writeDraft(run.store, to, draft);
      await pace();
    }
    const real = moves.filter((move) => !isIdle(move));
    options.ready(real);
    note(true);
    // A file may have to make way for a folder, or a folder for a file.
    for (const move of real.toSorted((a, b) => Number(!!a.to) - Number(!!b.to))) {
      const reason = make(move, options.folders);
      if (reason !== undefined) left.push({ path: move.path, reason });
      await pace();
    }
  } finally {
    settle(run, new Set(left.map(({ path }) => path)));
  }
  return left;
}

/** Stores which of the noted moves were made, and removes the drafts of the others. */
export function settle(run: RunFolder, refused = new Set<string>()): void {
  const file = join(run.path, MOVES_FILE);
  const note = readJson(file) as Note | undefined;
  const kept = note && run.read();
  if (!note || !kept) return;
  const wasMade = (move: Note['moves'][number]): boolean => {
    if (isIdle(move)) return true;
    if (move.draft === undefined) return stampAt(move) === '';
    return !statOf(move.draft) && stampAt(move) !== move.stamp;
  };
  if (note.isReady) {
    const made = new Map(
      note.moves
        .filter((move) => !refused.has(move.path) && wasMade(move))
        .map((move) => [move.path, move.edits]),
    );
    run.write({
      ...kept,
      files: kept.files.map((each) => ({ ...each, edits: made.get(each.path) ?? each.edits })),
    });
    // Once the drafts are gone, they no longer tell.
    writePrivate(file, JSON.stringify({ ...note, isReady: false }));
  }
  for (const { draft } of note.moves)
    if (draft !== undefined && statOf(draft)) fs.unlinkSync(nativePath(draft));
  remove(file);
}

export function isUnsettled(run: RunFolder): boolean {
  return fs.existsSync(join(run.path, MOVES_FILE));
}

export function isIdle({ from, to }: Move): boolean {
  return isSame(from, to);
}

/** Says why not, if the move could not be made. */
function make(move: Note['moves'][number], folders: string[]): string | undefined {
  const { path, draft, stamp } = move;
  if (stampAt(move) !== stamp) return 'It changed just now. Try again.';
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

function stampAt(move: Move): string {
  return markOf(statOfMoved(move));
}

function removeIfEmpty(folder: string): boolean {
  try {
    fs.rmdirSync(nativePath(folder));
    return true;
  } catch {
    return false;
  }
}
