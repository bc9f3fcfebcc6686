import { isObject, textAt } from '../../base/json';
import { dialectOf } from '../agents';
import { mayRunCommands } from '../agents/argument-shapes';
import { inCommonFields } from '../agents/dialect';
import { SHELL_TOOLS } from '../shell-tools';
import type { HookEvent } from './event';

type ToolEvent = Extract<HookEvent, { tool_name: string }>;

/** No agent gives a tool a longer name, and each separator in one gives a name to test. */
const MAX_MCP_NAME = 128;

/** The names that a matcher is tested against, in order. A hook sees the first that it matches. */
export function toolNamesOf(event: ToolEvent): string[] {
  const { tool_name: name, tool_input: input } = event;
  const isAlsoEdit = name === 'NotebookEdit' && typeof input.file_path === 'string';
  const names = [
    name,
    ...(runsCommand(event) ? ['Bash'] : []),
    ...(isAlsoEdit ? ['Edit'] : []),
    ...mcpNamesOf(event),
    ownNameOf(event) ?? name,
    ...(isUnknownShell(event) ? ['Bash'] : []),
  ];
  return [...new Set(names)];
}

/** What a hook without a matcher sees: the name that is the same for every agent, if that is certain. */
export function commonNameOf(event: ToolEvent): string {
  if (runsCommand(event)) return 'Bash';
  const [only, another] = mcpNamesOf(event);
  return only !== undefined && another === undefined ? only : event.tool_name;
}

/** Monitor can also watch a socket, and then has no command. */
function runsCommand({ tool_name, tool_input }: ToolEvent): boolean {
  const isOtherShell = tool_name !== 'Bash' && SHELL_TOOLS.includes(tool_name);
  return isOtherShell && typeof tool_input.command === 'string';
}

/** A hook that may grant a shell's line has said nothing of what another tool does with it. */
function isUnknownShell({ hook_event_name, tool_name, tool_input }: ToolEvent): boolean {
  const hasLine = typeof tool_input.command === 'string' && mayRunCommands(tool_name);
  return hasLine && hook_event_name !== 'PermissionRequest' && !tool_name.startsWith('mcp__');
}

function ownNameOf({ hook_event_name, context: { source, raw } }: ToolEvent): string | undefined {
  const dialect = dialectOf(source);
  if (!dialect || !isObject(raw)) return undefined;
  return textAt(inCommonFields(dialect, hook_event_name, raw), 'tool_name');
}

/** An MCP tool as Claude Code writes it, without the characters that a model's API refuses in a name. */
function mcpNamesOf({ tool_name: name, context: { source, raw } }: ToolEvent): string[] {
  if (name.startsWith('mcp__') || name.length > MAX_MCP_NAME) return [];
  const tools = dialectOf(source)?.mcpTools?.(name, raw) ?? [];
  return tools.map(([server, tool]) => `mcp__${server}__${tool}`.replace(/[^\w-]/g, '_'));
}
