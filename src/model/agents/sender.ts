// Which agent sent a payload. Many load Claude Code's entries, so the entry that was called does not tell.
import { isObject, textOf } from '../../base/json';
import { SHELL_TOOLS } from '../shell-tools';
import { DIALECT_NAMES, DIALECTS, type DialectName } from '.';
import { commandsIn, mayRunCommands, pathsIn } from './argument-shapes';
import type { Dialect, Json } from './dialect';

const wordsOf = (text: string): string[] => text.split(/\s+/);

const CLAUDE_FIELDS =
  wordsOf(`session_id transcript_path cwd hook_event_name prompt_id permission_mode effort model
  context_window tool_name tool_input tool_use_id tool_response duration_ms error is_interrupt
  permission_suggestions prompt source reason trigger custom_instructions message title
  notification_type agent_id agent_type agent_transcript_path stop_hook_active
  last_assistant_message background_tasks session_crons`);
const COPILOT_FIELDS = [
  ...CLAUDE_FIELDS,
  ...wordsOf(`timestamp sessionId hookName hookEventName transcriptPath toolName toolArgs toolInput
  tool_result toolResult permissionSuggestions initial_prompt stop_reason agent_name agentName
  parent_agent_id`),
];

export function senderOf(named: DialectName, payload: Json, env: NodeJS.ProcessEnv): DialectName {
  const signed = DIALECT_NAMES.find((name) => DIALECTS[name].isSender?.(payload));
  if (signed !== undefined || named !== 'claude') return signed ?? named;
  // A variable may be inherited from an agent that started this one, so it counts only beside the payload.
  const isClaudesTranscript = hasClaudesTranscript(payload, env);
  if (isClaudesTranscript && env.CLAUDECODE) return 'claude';
  const byVariable = DIALECT_NAMES.find((name) => {
    const { projectVariable } = DIALECTS[name];
    return name !== 'claude' && projectVariable !== undefined && env[projectVariable];
  });
  if (byVariable) return byVariable;
  const { claude, copilot } = DIALECTS;
  if ('timestamp' in payload) {
    const fits =
      otherFields(payload, COPILOT_FIELDS).length === 0 && !hasOtherShell(payload, copilot);
    return fits || copilot.marks.some((mark) => env[mark]) ? 'copilot' : 'unknown';
  }
  // Claude Code gains fields often, so beside its own transcript a new one shows little.
  const fields = otherFields(payload, CLAUDE_FIELDS).filter(
    (field) => !isClaudesTranscript || /version$/i.test(field),
  );
  const hasOtherTool =
    hasOtherShell(payload, claude) || (!isClaudesTranscript && hasOtherFileTool(payload));
  return fields.length > 0 || (hasOtherTool && 'tool_name' in payload) ? 'unknown' : 'claude';
}

/** The agent's own name for the event that an entry of `named` stands for, if it has that event. */
export function eventOf(agent: DialectName, named: DialectName, event: string): string | undefined {
  const own = Object.entries(DIALECTS[agent].events);
  const same = own.find(([name]) => name.toLowerCase() === event.toLowerCase());
  return (same ?? own.find(([, trigger]) => trigger === DIALECTS[named].events[event]))?.[0];
}

/** What a person can tell an unknown agent by. It holds only the names of fields and variables, and so no secret. */
export function describeStranger(payload: Json, env: NodeJS.ProcessEnv): string {
  const fields = otherFields(payload, CLAUDE_FIELDS).filter((field) => /^\w{1,40}$/.test(field));
  const names = [
    ...fields.map((field) => /^([a-z]+?)_?version$/i.exec(field)?.[1]),
    ...Object.keys(env).map((name) => /^(?!CLAUDE_)([A-Z]{2,20})_PROJECT_DIR$/.exec(name)?.[1]),
  ];
  const name = names.find(
    (each) => each && !/^(?:hook|api|schema|app|client|agent|ci)$/i.test(each),
  );
  if (name) return `An agent that seems to be "${name.toLowerCase()}"`;
  return fields.length > 0 ? `An agent that sends "${fields[0]}"` : 'An agent';
}

function hasClaudesTranscript({ transcript_path }: Json, env: NodeJS.ProcessEnv): boolean {
  const path = textOf(transcript_path);
  const folder = env.CLAUDE_CONFIG_DIR;
  return /[\\/]\.claude[\\/]/.test(path) || (folder !== undefined && path.startsWith(folder));
}

function otherFields(payload: Json, known: string[]): string[] {
  return Object.keys(payload).filter((field) => !known.includes(field));
}

function hasOtherFileTool({ tool_name, tool_input }: Json): boolean {
  const isClaudes =
    /^mcp__|^(?:LSP|NotebookRead)$/.test(textOf(tool_name)) || !mayRunCommands(textOf(tool_name));
  return !isClaudes && isObject(tool_input) && pathsIn(tool_input).length > 0;
}

function hasOtherShell({ tool_name, tool_input }: Json, { tools }: Dialect): boolean {
  const tool = textOf(tool_name);
  const isKnown =
    SHELL_TOOLS.includes(tool) ||
    /^mcp_|[-/]|patch|editor$/.test(tool) ||
    Object.hasOwn(tools, tool);
  return (
    !isKnown && mayRunCommands(tool) && isObject(tool_input) && commandsIn(tool_input).length > 0
  );
}
