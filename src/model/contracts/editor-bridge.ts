import type { Cause } from '../../base/codes';
import type { ChatReply, ChatRequest } from '../chat';

export interface EditorProblem {
  file: string;
  /** From 1. */
  line: number;
  /** From 1. */
  column: number;
  severity: 'error' | 'warning' | 'information';
  message: string;
  source?: string;
}

export interface EditorProblems {
  problems: EditorProblem[];
  total: number;
}

/** With what tells it from an earlier problem. Both numbers come from `markOf`. */
export interface CheckedProblem extends EditorProblem {
  /** For its source and its message. */
  kind: number;
  /** For the text of its line. */
  lineMark: number;
}

export interface FileCheck {
  files: string[];
  /** The documents that are open in this folder are checked too. */
  openIn?: string;
  /** The files have not just changed, so an open one needs no wait. */
  isBefore?: boolean;
  withinMs: number;
}

/** `hash` names the content that was checked. It is absent if no language server is known to have seen that. */
export type CheckedFile = { file: string } & (
  { problems: CheckedProblem[]; hash?: string } | { unchecked: string }
);

/** The editor's share of the time that a hook has left, so that the hook can still say what was not checked. */
export function timeToCheck(leftMs: number): number {
  return Math.min(Math.max(leftMs, 0) * 0.8, 120_000);
}

export type EditorChatRequest = ChatRequest & { model?: string };

/** A failure is data, as an error would lose its code on the way to the worker. */
export type EditorChatResult = ChatReply | Cause;

/** What only an editor knows. A worker asks the engine, and the engine asks its host. */
export interface EditorBridge {
  /** Of these files, or with none, of the whole folder. Errors come first. */
  problems(folder: string, files: string[]): EditorProblems;
  /** The errors and warnings of files as they are on the disk, once language servers have caught up. It opens no tab. */
  checkFiles(check: FileCheck): Promise<CheckedFile[]>;
  unsavedFiles(): string[];
  /** A hook has changed these files. Returns those that are open, each of which then asks to catch up. */
  rewritten(paths: string[]): string[];
  chat(request: EditorChatRequest, signal: AbortSignal): Promise<EditorChatResult>;
}
