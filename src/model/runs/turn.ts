// A turn is all that a connected agent does from a prompt until it stops.
import type { DialectName } from '../agents';
import type { GateReport } from './gate-report';

/** How many files a call names. */
export const MAX_CALL_FILES = 100;

/** All its text is redacted, and its paths are absolute. */
export interface Turn {
  id: string;
  agent: DialectName;
  session: string;
  workspaceFolder: string;
  /** The start of the prompt. It is empty if the agent reported none. */
  prompt: string;
  /** In milliseconds since the epoch. */
  startedAt: number;
  endedAt?: number;
  /** An `open` turn is under way, or its agent never said that it stopped. */
  state: 'open' | 'stopped' | 'interrupted';
  /** How many calls the agent made, with those that were blocked. */
  calls: number;
  blocked: number;
  /** The first thousand. */
  changedFiles: string[];
  /** Files with a change that may be someone else's. */
  doubtfulFiles?: string[];
  /** Set if it changed files, and all of them are undone. */
  isUndone?: true;
  /** Why some changes cannot be undone. */
  cannotUndo?: string;
}

export interface TurnCall {
  /** The call's `tool_use_id`, which the records of its hooks have as `call`. */
  id: string;
  at: number;
  tool: string;
  /** The command, the path or another main argument, as the agent gave it. */
  toolInput?: Record<string, unknown>;
  /** Absent if no gate objected. */
  decision?: 'ask' | 'block';
  reason?: string;
  /** Those that ran before it and after it, in order. */
  gates: Pick<GateReport, 'run' | 'hook' | 'state'>[];
  /** The first hundred. */
  changedFiles: string[];
}

/** A branch, `HEAD` or an entry of the stash that a turn moved. Without `from` it is new, and without `to` it is gone. */
export interface RefMove {
  name: string;
  from?: string;
  to?: string;
  /** The git command that puts it back. They are to be run in order. */
  command: string;
}

export interface TurnDetails extends Turn {
  callList: TurnCall[];
  refs: RefMove[];
}

export interface TurnFilter {
  session?: string;
  /** Turns that began then or later. */
  since?: number;
  /** Only this many, the latest. */
  limit?: number;
}
