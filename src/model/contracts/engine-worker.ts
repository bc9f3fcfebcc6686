// All that passes between the engine and a worker.
import type { MessagePort } from 'node:worker_threads';
import type { Cause } from '../../base/codes';
import type { HookAnswer } from '../answers/answer';
import type { EventFields, HookEvent } from '../events/event';
import type { ProblemsBefore } from '../events/problems-before';
import type { Hook, Secrets } from '../hooks/hook';
import type { RunnerChoices } from '../hooks/runners';
import type { Checkout } from '../runs/checkout';
import type { Outcome, Resume } from '../runs/live-run';
import type { Usage } from '../runs/usage';
import type {
  CheckedFile,
  EditorChatRequest,
  EditorChatResult,
  EditorProblems,
} from './editor-bridge';
import type { AgentGuarding, AgentStart } from './run-guards';

/** How long a process has between SIGTERM and SIGKILL. */
export const STOP_GRACE_MS = 500;

/** How many characters of a running attempt's output can be had. */
export const MAX_LIVE_OUTPUT = 16 * 1024;

export interface AttemptPlan {
  proxy?: EditorProxy;
  hook: Hook;
  event: HookEvent;
  /** The tool's name before the hook's `matcher` chose another, which tells how to read a rewrite. */
  toolName?: string;
  /** The event's files that the hook's filters match. On a tool's event, those of its shell line too. */
  files: string[];
  /** Why a tool's call may have further such files, as a sentence. */
  filesDoubt?: string;
  /** What `${diff}` stands for, if an agent's call or turn was recorded. */
  diff?: string;
  /** What `${diagnostics}` compares with, after an agent's call or turn. */
  problemsBefore?: ProblemsBefore;
  /** The caller's, which takes the place of the engine's. */
  env?: NodeJS.ProcessEnv;
  /**
   * Set when the agent works in another worktree of the folder's repository: the folder's
   * counterpart there. The event's `workspaceFolder` then names it too.
   */
  worktree?: string;
  /** Set when a push's gate runs in a private checkout. `worktree`, the event and the files are then in it. */
  checkout?: Checkout;
  runners: RunnerChoices;
  /** For a judge: the folder that holds its earlier answers. */
  judgements?: string;
  /** As in `LiveRun`. */
  overLimit?: Cause;
  /** The hooks' modules and prompt files, which no model may edit. */
  hookFiles: string[];
  /** This hook's entry in `EngineConfig.approvedFiles`. */
  approvedFiles?: Map<string, string | undefined>;
  secrets: Secrets;
  /** The secret values of the environment and of `.env` files. They must never be stored. */
  knownValues?: string[];
  resume?: Resume;
  /** Whether the engine wants to hear `mayWrite`, `running` and `heard`. */
  tellsWrites?: boolean;
}

export interface AttemptTask extends AttemptPlan {
  port: MessagePort;
  /** Asks for a worker in which no other hook's module has run. */
  needsOwnHeap: boolean;
}

/** What Piscina hands to a worker. */
export interface NumberedTask extends AttemptTask {
  id: number;
}

/** Descriptors for our ends of a command's pipes. */
export interface PipeEnds {
  stdin: number;
  stdout: number;
  stderr: number;
}

/** Answered by the host. Without an editor there are no problems to be had. */
export interface EditorSide {
  problems(folder: string, files: string[]): Promise<EditorProblems | undefined>;
  /** Answers within the attempt's time. */
  checkFiles(files: string[]): Promise<CheckedFile[] | undefined>;
  chat(request: EditorChatRequest): Promise<EditorChatResult>;
}

/** A process group that an attempt has started. */
export interface Program {
  pid: number;
  /** The process in that group which kills it if the worker goes. */
  watchdog: number;
}

export type EditState = 'begun' | 'changed' | 'failed';

export interface EngineSide extends EditorSide {
  /** Told as it happens, so that a run that is terminated still lists its files. */
  editing(file: string, state: EditState): void;
  /** Whether, from `at` on, the attempt may change files without `editing` naming them. */
  mayWrite(isOn: boolean, at: number): void;
  /** Undefined once it has ended. Windows tells of none. */
  running(program: Program | undefined): void;
  /** Its program has printed this much more. */
  heard(bytes: number): void;
  /** All that the prompt with this id has used so far. */
  used(prompt: string, usage: Usage): void;
  /** With where a retry would pick up if the attempt were stopped now. */
  stepStarted(step: number, resume: Resume): void;
  /** Output as it comes, redacted and bounded, in case the worker never gives its outcome. */
  printed(text: string): void;
  /** For the command whose shell has this process id. The worker must close them. */
  openPipes(pid: number): PipeEnds | undefined;
  warn(cause: Cause): void;
  /** Answered by the host, for content that `approvedFiles` does not have. */
  isApproved(path: string, hash: string): Promise<boolean>;
  /** Puts a call of our file tools before the gates, as an agent's would be. */
  gate(fields: EventFields): Promise<HookAnswer>;
  prepareAgent(start: AgentStart): Promise<AgentGuarding>;
  /** What `secret-files` and `secret-output` add to the gates' answer, for an agent that this attempt started. */
  guardAgentCall(fields: EventFields, answer: HookAnswer): Promise<HookAnswer>;
  /** Asks to be terminated. Without an outcome, the attempt has not begun and needs another worker. */
  retire(outcome?: Outcome): void;
}

export interface WorkerSide {
  stop(): void;
  /** The end of the output so far, redacted. */
  outputSoFar(): string;
}

/** Posted when a worker takes up a task, which starts the hook's clock. */
export interface Began {
  type: 'began';
  id: number;
  /** Whether other hooks' modules have run in this worker. */
  isHeapShared: boolean;
}

/** Posted outside any attempt. */
export interface LateError {
  type: 'lateError';
  hook: string | undefined;
  error: string;
}

/** VS Code's `http.proxy` and `http.noProxy`. */
export interface EditorProxy {
  url?: string;
  except: string[];
}
