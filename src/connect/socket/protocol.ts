// All that passes over a folder's two sockets. The host's tells where the engine is, and the engine's
// takes the calls.
import type { Cause } from '../../base/codes';
import { DEADLINE_MS } from '../../gates/decide';
import type { HookAnswer } from '../../model/answers/answer';
import type { Call, GatePolicies } from '../../model/contracts/gate-calls';
import type { GateReport } from '../../model/runs/gate-report';
import type { Trigger } from '../../model/triggers';

/** Part of each socket's name, so programs that differ in it never meet. Raise it with any change below. */
export const PROTOCOL = 5;

/** What `install` gives the agent. */
export const AGENT_TIMEOUT_MS = DEADLINE_MS.agent;
/** Whoever works on a request says `alive` at once, and then this often. */
export const HEARTBEAT_MS = 1000;
/** Who has said nothing for this long is taken to be frozen. A host may have to wait for its engine. */
export const SILENCE_MS = { engine: 10_000, host: 20_000 } as const;

type HostRequest =
  /** Asks for an engine that has the hook files as they are now. */
  | { type: 'find'; trigger?: Trigger }
  /** From another host, which stays connected to learn when the owner goes. */
  | { type: 'claim'; rank: number };

export type HostReply =
  | { type: 'alive' }
  /** The `policies` say what it means on that trigger if the gates cannot be asked. */
  | { type: 'found'; engine: { address: string } | Cause; policies: GatePolicies[] };

export type EngineRequest =
  /** From the client: the events of one call, to be judged in turn until one is blocked. */
  | { type: 'calls'; version: string; calls: Call[] }
  /** From the pipe: how the client would have been started. `piped.ts` reads it. */
  | { type: 'piped'; version: string; texts: string[] }
  /** From `doctor`: has a gates' worker run nothing. */
  | { type: 'probe' }
  /** Stops the gates. The reply comes once the person's unstaged work is back. */
  | { type: 'cancel' }
  /** For the log: what the agent could not do as asked. */
  | { type: 'note'; message: string };

/** An engine that hangs up before its first `alive` has run no hook, so the call may be made again. */
export type EngineReply =
  | { type: 'alive' }
  | { type: 'gate'; gate: GateReport }
  | { type: 'answers'; answers: HookAnswer[] }
  | { type: 'unavailable'; cause: Cause }
  /** For the pipe: what to put on stderr now. */
  | { type: 'show'; texts: [stderr: string] }
  /** For the pipe: how it is to end. */
  | { type: 'exit'; code: number; texts: [stdout: string, stderr: string] };

export type Message = HostRequest | HostReply | EngineRequest | EngineReply;
