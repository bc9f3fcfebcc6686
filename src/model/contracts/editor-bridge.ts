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

export type EditorChatRequest = ChatRequest & { model?: string };

/** A failure is data, as an error would lose its code on the way to the worker. */
export type EditorChatResult = ChatReply | Cause;

/** What only an editor knows. A worker asks the engine, and the engine asks its host. */
export interface EditorBridge {
  /** Of these files, or with none, of the whole folder. Errors come first. */
  problems(folder: string, files: string[]): EditorProblems;
  unsavedFiles(): string[];
  /** A hook has changed these files. Returns those that are open, each of which then asks to catch up. */
  rewritten(paths: string[]): string[];
  chat(request: EditorChatRequest, signal: AbortSignal): Promise<EditorChatResult>;
}
