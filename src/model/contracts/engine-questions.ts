// What a host may not work out itself, and any engine can answer. Only `testHook` runs a hook.
import type { Cause } from '../../base/codes';
import type { Decision } from '../answers/answer';
import type { CallerName, Reach } from '../callers';
import type { EventFields, HookEvent } from '../events/event';
import type { ShellCommand } from '../events/shell-command';
import type { KnownOfGitEvent } from '../events/workspace-inputs';
import type { Problem } from '../hooks/diagnostic';
import type { Access, ShellName } from '../hooks/actions';
import type { Hook, HookSource } from '../hooks/hook';
import type { PastCall, Replay } from '../hooks/replay';
import type { TestResult } from '../hooks/test-result';
import type {
  CatchUp,
  OpenDocument,
  FileVersions,
  RunChanges,
  UndoOptions,
  UndoPreview,
  UndoRequest,
  UndoResult,
} from '../runs/changes';
import type { RunFilter } from '../runs/filter';
import type { RunRecord, RunSummary } from '../runs/record';
import type { Activity } from '../stats/timeline';
import type { Trigger } from '../triggers';
import type { EngineConfig } from './engine-config';
import type { Turn, TurnDetails, TurnFilter } from '../runs/turn';
import type { TurnList, TurnPage, TurnPageRequest, TurnSearch } from '../runs/turn-pages';

export type QuestionApi = PatternApi & SetupApi & TrialApi & HistoryApi & ChangesApi & LibraryApi;

/** A user's regexes and globs, which a host never evaluates. */
export interface PatternApi {
  check(patterns: Patterns): Problem[];
  matching(matcher: string, subjects: string[]): string[];
  /** Those of a folder's files that a hook's filters on files let through, in the same order. */
  filesMatching(hook: Hook, folder: string, files: string[]): string[];
}

/** The repository, the callers and the runners around the hooks. */
export interface SetupApi {
  describeRepository(
    trigger: Trigger,
    root: string,
    at?: { given?: KnownOfGitEvent; revision?: string },
  ): Promise<EventFields>;
  broughtByGit(inquiry: OriginInquiry): Promise<string[]>;
  /** What the index has for a file that a sparse checkout leaves out, or why that cannot be read. */
  leftOutContent(folder: string, path: string): Promise<Uint8Array | string | undefined>;
  /** Undefined while the file is changing. */
  lastWriter(inquiry: WriterInquiry): Promise<Writer | undefined>;
  /** Changes a caller's own hook file, and says what it did. */
  connect(request: ConnectRequest): Promise<string[]>;
  /**
   * Which of husky, lefthook and pre-commit git calls in this clone, or did until now. Of the hooks of
   * git's that they are to `keep`, `kept` has those that do go on running.
   */
  otherGitTools(
    workspace: string,
    action: 'find' | 'disconnect',
    keep: string[],
  ): Promise<{ tools: string[]; kept: string[] }>;
  /** A message for each folder whose hooks on an agent's trigger, or on a git gate, nothing would call. */
  unconnected(config: EngineConfig): Promise<string[]>;
  /** The same by hook key, and the gates that lack their script. A global hook counts if it is idle in any folder. */
  idleHooks(config: EngineConfig): Promise<Map<string, IdleHook>>;
  /** Resolves once the unstaged work that killed commits left aside is back. */
  workIsBack(): Promise<void>;
  /** Whether git and the runners can be used. */
  checkHealth(config: EngineConfig): Promise<Finding[]>;
  /** By name, the remedy for each runner whose program is not installed. */
  missingRunners(config: EngineConfig): Map<string, string>;
}

/** What the hooks in force would do. Nothing of it is recorded. */
export interface TrialApi {
  redact(texts: string[]): string[];
  explain(events: HookEvent[]): Promise<Explanation[]>;
  /** Tries one of a hook's `tests` on it. */
  testHook(key: string, index: number, folder: string): Promise<TestResult>;
  /** Shows recorded calls to the rules and guards. */
  replayCalls(calls: PastCall[], folder: string): Promise<Replay[]>;
}

export interface HistoryApi {
  /**
   * The latest runs of these folders that the filter lets through, newest first. Up to `limit` are
   * routine and up to `limit` are not, so that passing gates crowd nothing out.
   */
  pastRuns(folders: string[], limit: number, filter?: RunFilter): Promise<RunSummary[]>;
  pastRun(folder: string, id: string): RunRecord | undefined;
  /** The next runs in a file of the history from this byte on, without most of this engine's own. */
  appendedRuns(path: string, start: number): AppendedRuns;
  /** The figures and the timeline of the runs that ended then or later, with advice on the settings. */
  activity(since?: number): Promise<Activity>;
  /** The end of a running attempt's output, redacted. It is empty for any other run. */
  liveOutput(id: string): Promise<string>;
}

/** What a run or a turn did to files. */
export interface ChangesApi {
  /** The latest turns of these folders, for an editor's rows. */
  turnList(folders: string[], limit: number, search?: TurnSearch): Promise<TurnList>;
  turnPage(folder: string, id: string, request: TurnPageRequest): TurnPage | undefined;
  changes(folder: string, id: string): Promise<RunChanges>;
  /** With `isOneOfMany`, a long file is not shown. */
  fileVersions(
    folder: string,
    id: string,
    path: string,
    isOneOfMany?: boolean,
  ): Promise<FileVersions>;
  previewUndo(folder: string, id: string, request: UndoRequest): Promise<UndoPreview>;
  /** A file with unsaved edits in this host's editor counts as a clash. */
  undo(folder: string, id: string, request: UndoRequest): Promise<UndoResult>;
  /** Resolves once the save may go ahead. Until `personWrote` names the file, no hook's program writes. */
  beforeSave(path: string): Promise<void>;
  /** What a document needs, to have the changes that the host was told of. */
  catchUp(document: OpenDocument): Promise<CatchUp | undefined>;
  /** Without a version, the document is closed. */
  caughtUp(path: string, version?: string, isForSave?: boolean): void;
}

/** As the command line: a call that is under way is counted in, and newer patterns are redacted too. */
export interface LibraryApi {
  listTurns(folder: string, filter: TurnFilter): Promise<Turn[]>;
  showTurn(folder: string, id: string): Promise<TurnDetails | undefined>;
  diff(
    folder: string,
    id: string,
    options: UndoOptions,
  ): Promise<{ diff: string } | { unavailable: Cause }>;
  undoOrRedo(
    folder: string,
    id: string,
    direction: UndoRequest['direction'],
    options: UndoOptions,
  ): Promise<UndoResult>;
}

export interface ConnectRequest {
  caller: CallerName;
  action: 'install' | 'uninstall';
  reach?: Reach;
  workspace: string;
  stateRoot: string;
}

/** The parts of a hook file that only the engine may compile. */
export interface Patterns {
  secretPatterns: string[];
  hooks: Pick<Hook, 'files' | 'matcher' | 'when' | 'reads' | 'writes' | 'except'>[];
}

/** Asks which of the parts that are new in a file came from git. */
export interface OriginInquiry {
  path: string;
  bytes: Uint8Array;
  /** Of a hook file. Any other file is one part. */
  format?: HookSource['format'];
  parts: string[];
  /** When the host last saw a change. */
  since: number;
}

/** Asks who took a part out of a file, or put it in. */
export interface WriterInquiry extends Pick<OriginInquiry, 'path' | 'format' | 'since'> {
  /** Undefined if there is no file. */
  bytes: Uint8Array | undefined;
  /** Of a hook file, or else the hash of a whole file. */
  part: string;
}

/** `git` stands for all that git does but a checkout. */
export type Writer = 'person' | 'checkout' | 'git';

/** A hook that nothing would call, or a gate that cannot do its work. */
export type IdleHook =
  | { state: 'not connected'; caller: 'agent' | 'git'; folder: string }
  | { state: 'off in the agent' | 'no script'; reason: string };

/** What one hook would do on one event. Its text is redacted. */
export interface Explanation {
  /** Set for an inherited hook. */
  origin?: Hook['origin'];
  /** Tells two versions of one hook apart. */
  key: string;
  hook: string;
  hookFile: string;
  file?: string;
  wouldRun: boolean;
  /** Why not. */
  reason?: string;
  /** If it has any: that it stages its fixes, runs side by side, only warns, or can be undone. */
  habits?: string[];
  /** What would run each of its commands that is a string, on this machine. */
  shells?: ShellName[];
  /** On a tool's event, if that is the hook's trigger: what the call would run, read and write. */
  commands?: ShellCommand[];
  reads?: string[];
  writes?: string[];
  unreadable?: string;
  /** If it would run: how each of its `commands`, `reads` and `writes` took the call. */
  filters?: string[];
  /** What a `decision` or a `guard` would answer. */
  answer?: { decision: Decision | 'rewrite' | 'pass'; reason?: string };
  /** Each prompt exactly as its runner would get it, or why it could not be rendered. */
  prompts: { step: number; runner?: string; access: Access; prompt?: string; problem?: string }[];
}

/** One result of `doctor`. Its text is redacted. */
export interface Finding {
  subject: string;
  status: 'ok' | 'note' | 'problem';
  message: string;
}

export interface AppendedRuns {
  /** Oldest first. */
  runs: RunSummary[];
  /** The byte to go on from. */
  end: number;
}
