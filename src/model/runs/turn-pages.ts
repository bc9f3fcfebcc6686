// Turns as an editor's list asks for them. Each answer has a bound, whatever the agent did.
import type { FileChange } from './changes';
import type { RunFilter } from './filter';
import type { RefMove, Turn, TurnCall } from './turn';

export type TurnSearch = Pick<RunFilter, 'text' | 'session'>;

/** Enough of a turn for its row. */
export interface TurnSummary extends Omit<Turn, 'changedFiles' | 'doubtfulFiles' | 'isUndone'> {
  /** Differs after any change to the turn. */
  version: string;
  /** With those in doubt. */
  fileCount: number;
  doubtfulCount: number;
  undone?: 'all' | 'some';
  /** How many of its calls a gate failed on. */
  failed: number;
  hasMovedRefs: boolean;
}

export interface TurnList {
  /** Newest first. */
  turns: TurnSummary[];
  /** How many older ones there are. */
  left: number;
}

export interface TurnPageRequest {
  /** How many of the latest calls. As many earlier ones may join them, which stand out or are `wanted`. */
  calls: number;
  files: number;
  /** If any calls hold this text, the others are left out unless they are `wanted`. */
  text?: string;
  wanted?: string[];
  /** `refs` are then those of the later turns of its session too. */
  andLater?: boolean;
}

export interface TurnPage {
  /** Differs after any change to its files. */
  version: string;
  /** Newest first. Each names only its first few files. */
  calls: (TurnCall & { fileCount: number })[];
  callsLeft: number;
  files: FileChange[];
  filesLeft: number;
  refs: RefMove[];
}
