// The one source of the agent events' types and of their JSON Schemas, which the build writes.
import type { BaseHookInput } from './base';
import type { ShellCommand } from './shell-command';

interface AgentInput extends BaseHookInput {
  transcript_path?: string;
  permission_mode?: string;
}

interface ToolInput extends AgentInput {
  /** In Claude Code's words for every agent: `Bash`, `Read`, `Write`, `Edit` and so on. */
  tool_name: string;
  /** `command` for Bash; an absolute `file_path` for Read, Write and Edit. */
  tool_input: Record<string, unknown>;
  /** The commands that a shell line would run. Filled in for every hook, as are the next two. */
  commands?: ShellCommand[];
  /** The absolute paths that the call would read, through a file tool or the shell. */
  reads?: string[];
  /** Likewise, those that it would write or remove. */
  writes?: string[];
  /** Why part of the call is not understood, so that those three may lack something. */
  unreadable?: string;
  /** Set when a subagent makes the call. */
  agent_id?: string;
  agent_type?: string;
}

/** Before a tool runs. */
export interface PreToolUseHookInput extends ToolInput {
  hook_event_name: 'PreToolUse';
  /** Unique to the call. */
  tool_use_id: string;
}

/** After a tool has run or failed. */
export interface PostToolUseHookInput extends ToolInput {
  hook_event_name: 'PostToolUse';
  /** That of the call's PreToolUse. */
  tool_use_id: string;
  /** The result, in the agent's own shape. */
  tool_response: unknown;
  /** The result as text, for every agent. */
  tool_output: string;
  /** Set if the tool failed. */
  error?: string;
}

/** The agent is about to ask its user whether a tool may run. */
export interface PermissionRequestHookInput extends ToolInput {
  hook_event_name: 'PermissionRequest';
}

/** The user has sent a prompt, which the model has not yet seen. */
export interface UserPromptSubmitHookInput extends AgentInput {
  hook_event_name: 'UserPromptSubmit';
  prompt: string;
}

export interface SessionStartHookInput extends AgentInput {
  hook_event_name: 'SessionStart';
  /** Such as `startup`, `resume` or `compact`. */
  source: string;
}

export interface SessionEndHookInput extends AgentInput {
  hook_event_name: 'SessionEnd';
  reason: string;
}

export interface SubagentStartHookInput extends AgentInput {
  hook_event_name: 'SubagentStart';
  agent_id: string;
  agent_type: string;
}

export interface SubagentStopHookInput extends AgentInput {
  hook_event_name: 'SubagentStop';
  agent_id: string;
  agent_type: string;
  agent_transcript_path: string;
  /** Whether it went on because a hook blocked its last stop. */
  stop_hook_active: boolean;
  last_assistant_message?: string;
  /** For background hooks: the reason of a gate that still blocks, if the agent stops only because of the limit on that. */
  objection?: string;
}

export interface NotificationHookInput extends AgentInput {
  hook_event_name: 'Notification';
  message: string;
  title?: string;
  /** An open set, such as `info`, `warning`, `error` or `permission_prompt`. */
  notification_type: string;
}

/** The agent is about to shorten its conversation. */
export interface PreCompactHookInput extends AgentInput {
  hook_event_name: 'PreCompact';
  /** `manual` or `auto`. */
  trigger: string;
  custom_instructions?: string;
}

/** The agent has finished its turn. */
export interface StopHookInput extends AgentInput {
  hook_event_name: 'Stop';
  /** Whether it went on because a hook blocked its last stop. */
  stop_hook_active: boolean;
  last_assistant_message?: string;
  /** For background hooks: the reason of a gate that still blocks, if the agent stops only because of the limit on that. */
  objection?: string;
}

export type AgentHookInput =
  | PreToolUseHookInput
  | PostToolUseHookInput
  | PermissionRequestHookInput
  | UserPromptSubmitHookInput
  | SessionStartHookInput
  | SessionEndHookInput
  | SubagentStartHookInput
  | SubagentStopHookInput
  | NotificationHookInput
  | PreCompactHookInput
  | StopHookInput;
