// An agent that a prompt hook starts runs under `secret-files` and `secret-output`, whatever the hook
// files say. Its entries ask the worker that started it, in one line of JSON each way.
import type { DialectName } from '../agents';
import type { HookAnswer } from '../answers/answer';
import type { EventFields } from '../events/event';

/** Ends an entry that was handed to an agent for one run, and asks the run's guards alone. */
export const HANDED_WORD = 'handed';

export interface GuardRequest {
  /** Each event of one call, with what the hook files' gates have answered to it. */
  calls: { fields: EventFields; answer: HookAnswer }[];
  from: 'installed entry' | 'handed entry' | 'failed command';
}

/** What the guards add to the answer of each event. */
export type GuardReply = HookAnswer[];

export interface AgentStart {
  agent: DialectName;
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** It is told to leave the project's settings unread, and with them our entries. */
  skipsProject: boolean;
}

export interface AgentGuarding {
  /** Where the worker is to listen. */
  address: string;
  /** Which installed entries cover all of the agent's tool calls, if any do. */
  installed?: 'project' | 'global';
  /** The folder with our entries for this run, if the agent can be handed one. */
  plugin?: string;
}
