// What passes between a host and its engine, but for calls and questions, which have files of their own.
import type { Cause } from '../../base/codes';
import type { HookEvent } from '../events/event';
import type { HookSource } from '../hooks/hook';
import type { AwaitedSave } from '../runs/changes';
import type { GateReport } from '../runs/gate-report';
import type { LiveRun, Outcome, Progress } from '../runs/live-run';
import type { LogEntry } from '../runs/log';
import type { RunRecord } from '../runs/record';
import type { Trigger } from '../triggers';
import type {
  CheckedFile,
  EditorBridge,
  EditorChatRequest,
  EditorChatResult,
  EditorProblem,
  EditorProblems,
  FileCheck,
} from './editor-bridge';
import type { EngineConfig } from './engine-config';
import type { QuestionApi } from './engine-questions';
import type { SessionState, GateApi } from './gate-calls';
import type { PackedRuns } from './packed-runs';

export interface RunRequest {
  event: HookEvent;
  /** Run the hook with this key now, whatever its filters say, and no other. */
  only?: string;
  /** Run only the hooks of files with this scope. */
  scope?: HookSource['scope'];
  /** The caller's, for the hooks to inherit. */
  env?: NodeJS.ProcessEnv;
}

/** What a new engine takes over from those before it. */
export interface Inheritance {
  runs: LiveRun[];
  /** The keys of the hooks that are to run alone. */
  suspects: string[];
  sessions: Map<string, SessionState>;
  /** Of the runs that ended while no engine could start. */
  unstored: RunRecord[];
}

/** A listener that lives in the engine, because it runs git. */
export type Watch = { key: string; folder: string; trigger: Trigger } & (
  | { kind: 'disk' }
  | {
      kind: 'reflog';
      root: string;
      /** When the host began to listen. */
      since: number;
      /** How far an earlier engine got. */
      cursor?: string[];
    }
);

export type Update =
  /** Between engine and host, many runs travel in `packed` instead. */
  | { type: 'accepted'; event?: string; runs: LiveRun[]; packed?: PackedRuns[]; joined?: string[] }
  | { type: 'progress'; id: string; progress: Progress }
  /** More files for a batch that is waiting. */
  | { type: 'joined'; id: string; files: string[] }
  | { type: 'ended'; record: RunRecord; problems?: EditorProblem[] }
  | { type: 'log'; entry: LogEntry }
  /** For a call of the host's own. */
  | { type: 'gate'; gate: GateReport }
  /** A call came over the socket, from a launcher of this version. */
  | { type: 'called'; version: string }
  /** A call's background runs were in the queue this long after it came. */
  | { type: 'enqueued'; ms: number }
  /** Without a state, the session is over. */
  | { type: 'session'; key: string; state?: SessionState }
  | { type: 'cursor'; watch: string; cursor: string[] }
  /** The folders in which a hook of another host may be writing. */
  | { type: 'recordedElsewhere'; folders: string[] }
  /** There is news of this turn. An agent `isWriting` in the folder while a call that may write is under way. */
  | {
      type: 'turn';
      folder: string;
      id: string;
      isWriting: boolean;
      /** The writing agent's process is known, so its death would end the call. */
      knowsWriter: boolean;
    }
  /** A suspect ran alone and the engine lived. */
  | { type: 'cleared'; hook: string };

/** How long an engine that is to end may take to wind down. While it moves unstaged work, it gets more. */
export const PUT_BACK_MS = 5000;

/** For the supervisor: an engine's life, from its start to its successor's. */
export interface LifecycleApi {
  ping(): void;
  /** Must come before anything but `ping`, the `PatternApi` and the `SetupApi`. */
  configure(config: EngineConfig): void;
  adopt(inheritance: Inheritance): void;
  /** Reports all progress, and leaves the background runs to the next engine. Attempts under way go on. */
  handOver(): void;
  /** Comes before a planned end. Stops the calls, and resolves once no unstaged work is aside and all runs' changes are kept. */
  windDown(): Promise<void>;
  /** Whether unstaged work is on its way, so that an end now would leave files missing. */
  isMovingWork(): boolean;
  /** After `handOver`. */
  awaitAttempt(id: string): Promise<Outcome>;
}

/** For background runs, and the watches that cause some. */
export interface RunApi {
  /** Enqueues the events' runs. Returns the `uuid` of each that it could not match. */
  post(requests: RunRequest[]): string[];
  /** One run, or all. */
  cancel(cause: Cause, id?: string): void;
  /** So that no run that is under way takes these changes for its own, or wipes them. */
  personWrote(paths: string[], save?: AwaitedSave): void;
  startWatch(watch: Watch): Promise<void>;
  stopWatch(key: string): void;
}

export type EngineApi = LifecycleApi & RunApi & GateApi & QuestionApi;

export interface HostApi {
  /** Applied whole, so that the host never sees an event accepted without its runs. */
  update(updates: Update[]): void;
  /** A worker's thread would not end, and only a new process can free what it holds. This one takes no more calls. */
  stuck(): void;
  /** The outcome of an attempt that an earlier engine began. */
  awaitAttempt(id: string): Promise<Outcome>;
  stopAttempt(id: string, cause: Cause): void;
  problems(folder: string, files: string[]): EditorProblems | undefined;
  checkFiles(check: FileCheck): Promise<CheckedFile[]> | undefined;
  /** Whether a module or a prompt file may be used with this content. The host looks at it anew. */
  isApproved(path: string, hash: string): Promise<boolean>;
  unsavedFiles(): string[];
  rewritten: EditorBridge['rewritten'];
  chat(id: string, request: EditorChatRequest): Promise<EditorChatResult>;
  cancelChat(id: string): void;
}
