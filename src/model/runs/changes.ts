// What a run changed in the folder, and taking that back.
import type { Cause } from '../../base/codes';

/** How many files a record names. */
export const MAX_LISTED_FILES = 1000;

export interface FileChange {
  /** Absolute. */
  path: string;
  /** A renamed file is one that was deleted and one that was created. */
  kind: 'created' | 'changed' | 'deleted';
  isUndone: boolean;
  /** Why someone else may have made this change, or a part of it. */
  doubt?: string;
  /** Why it cannot be undone. */
  notKept?: string;
}

/** The files that a run changed or may have changed, or why they are not known. */
export type RunChanges = KnownChanges | { unavailable: Cause };

export interface KnownChanges {
  files: FileChange[];
  /** Why the run may have changed more than these. */
  problem?: string;
}

/** One file before and after a run, redacted; or why it cannot be shown, such as that it is binary. */
export type FileVersions = { before: string; after: string } | { notShown: string };

export interface UndoRequest {
  direction: 'undo' | 'redo';
  /** Only these of the run's files. */
  paths?: string[];
  /** The person has agreed to undo changes that may not be the run's. */
  withDoubtful?: boolean;
  /** For an agent's turn: the later turns of its session too. */
  andLater?: boolean;
}

export interface FileNote {
  path: string;
  reason: string;
}

export type UndoPreview =
  | {
      /** How many files are left to undo, or to redo. */
      fileCount: number;
      laterTurns: number;
      doubts: FileNote[];
      /** Whether anything is left once the changes in doubt are left out. */
      hasCertain: boolean;
      problem?: string;
    }
  | { unavailable: Cause };

/** What the library's user may ask for. */
export interface UndoOptions {
  /** Only these files and folders. A relative path is taken from the workspace. */
  files?: string[];
  /** For `undo`, the changes that someone else may have made too. For `diff`, only those. */
  doubtful?: boolean;
  /** For a turn: the later turns of its session too. */
  andLater?: boolean;
}

export type UndoResult = UndoOutcome | { unavailable: Cause };

export type UndoOutcome =
  /** `left` are the files that are in doubt or were not kept. */
  | { written: string[]; left: FileNote[] }
  /** Nothing was changed, since these files clash with later work or have unsaved edits. */
  | { clashes: FileNote[] };

/** Places are a line and a character, both from 0, in the text as it was before any of the edits. */
export interface DocumentEdit {
  from: [number, number];
  to: [number, number];
  text: string;
}

export interface DocumentEdits {
  edits: DocumentEdit[];
  /** Set if the line ends change. */
  lineEnd?: string;
}

/** Brings an open document in line with one version of its file. After a clash it has no edits. */
export type CatchUp = DocumentEdits & { version: string };

/** An open document, as the editor has it. */
export interface OpenDocument {
  path: string;
  /** Left out for one that can take no edits, such as a notebook. Its unsaved work then wins. */
  text?: string;
  /** The last texts that it may have been reloaded with, latest first. */
  reloads: string[];
  /** False if it has no unsaved text, so that the editor will reload it. */
  takesEdits: boolean;
}

/** A save of a document that the engine is keeping in step, which it must hear of. */
export interface AwaitedSave {
  /** What was saved, if that is known. */
  text?: string;
}
