import type { DialectName } from '../agents';

/** Who reported an event. `runner` is a prompt's model calling our file tools. */
export type EventSource = 'editor' | 'cli' | 'disk' | 'git' | 'api' | 'runner' | DialectName;

export interface HookContext {
  workspaceFolder: string;
  source: EventSource;
  /** On tool events: the calls since the last UserPromptSubmit or Stop, this one included. */
  toolCallsThisTurn?: number;
  /** The agent's own payload, untranslated. */
  raw?: unknown;
}

/** What every event has. */
export interface BaseHookInput {
  hook_event_name: string;
  /** Unique to the event. */
  uuid: string;
  /** The agent's session, or else one editor window or CLI process. */
  sessionID: string;
  /** The same as `sessionID`. */
  session_id: string;
  /** The agent's working folder, or else the workspace folder. */
  cwd: string;
  /** The absolute paths of the files that the event is about. */
  files: string[];
  context: HookContext;
}
