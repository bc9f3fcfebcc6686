import type { Cause } from '../../base/codes';
import type { HookAnswer } from '../../model/answers/answer';
import type { Call } from '../../model/contracts/gate-calls';
import type { GateReport } from '../../model/runs/gate-report';
import type { Gist } from '../../model/runs/refusal';
import type { Trigger } from '../../model/triggers';
import type { Screen } from './gate-display';
import type { HostTarget } from './start-host';

/**
 * The agent or git that waits. A dispatch knows it only through this, so it can run in the client,
 * which the caller started, or in an engine, to which the pipe has brought the call.
 */
export interface Caller {
  /** Names this call, and starts with the id of its process. It stays the same when the pipe falls back on the client. */
  id: string;
  env: NodeJS.ProcessEnv;
  /** Where the guards of the run that started this agent listen, if a run did. */
  runGuards?: string;
  /** Undefined if the folder has been deleted. */
  cwd: string | undefined;
  /** Where the launcher's `node` is, unless that is an editor's own program. */
  nodeFolder: string | undefined;
  /** Shows at once what it is given. */
  screen: Screen;
  /** All of stdin, or undefined if it is over the limit. */
  read(): Promise<string | undefined>;
  /** To stdout. */
  print(text: string): void;
  /** A line to stderr. */
  tell(line: string): void;
  /** From here on, an interrupt of git no longer ends the dispatch, and fires the gates' `stopped`. */
  gatesOf(target: HostTarget, onGate?: (gate: GateReport) => void): Gates;
}

export interface Gates {
  /** Fires when the caller no longer waits. */
  readonly stopped: AbortSignal;
  /** Asks about the events of one call in turn, under one deadline, until one is blocked. */
  answers(trigger: Trigger, calls: Call[]): Promise<HookAnswer[]>;
  /** The answer when the gates cannot be asked. A block is recorded. */
  unavailable(trigger: Trigger, cause: Cause, gist: Gist): Promise<HookAnswer>;
  /** Logs what the agent could not do as asked. */
  note(message: string): void;
  /** If the gates were stopped, this waits a while for them to put back what they had set aside. */
  close(): Promise<void>;
}
