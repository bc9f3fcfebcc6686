import { join, sep } from 'node:path';
import { statOfTarget } from '../base/file-stats';
import { textAt } from '../base/json';
import { dialectOf } from '../model/agents';
import { commandsIn, folderIn, mayRunCommands } from '../model/agents/argument-shapes';
import type { EventSource } from '../model/events/base';
import type { ShellCommand } from '../model/events/shell-command';
import { isComputed, pathAt, shown } from './computed';
import { Findings } from './findings';
import { FOREIGN_WORD, onlyLooks, PLAIN_LINE } from './foreign-shells';
import { LineReader } from './line-reader';
import type { CallReading, PathUse } from './reading';
import { scopeAt } from './scope';
import { setOf } from './table';
import { toolUses } from './tool-use';
import { resolvedIn } from './uses';

export type { CallReading, Command, PathUse } from './reading';

const MAX_LINE = 1_000_000;
const SHELL_TOOLS = setOf('Bash Monitor PowerShell');

interface ToolCall {
  hook_event_name?: string;
  tool_name: string;
  tool_input: Record<string, unknown>;
  cwd: string;
  /** Copilot's PowerShell goes by `Bash`, and only its own payload tells. */
  context?: { raw?: unknown; source?: EventSource };
}

/** The commands that a call would run and the files that it would touch. It runs nothing. */
export function readCall(call: ToolCall): CallReading {
  const named = folderNamedBy(call);
  const cwd = named ? pathAt(call.cwd, named) : call.cwd;
  const reading = readFrom({ ...call, cwd });
  const start = call.hook_event_name === 'PostToolUse' && folderBefore(cwd, reading);
  return start ? readFrom({ ...call, cwd: start }) : reading;
}

function folderNamedBy({
  tool_name: tool,
  tool_input: input,
  context,
}: ToolCall): string | undefined {
  if (!SHELL_TOOLS.has(tool))
    return mayRunCommands(tool) && commandsIn(input).length > 0 ? folderIn(input) : undefined;
  const dialect = context?.source && dialectOf(context.source);
  // Of an agent that was never run, we cannot be sure of the argument's name.
  if (dialect && dialect.triedWith === undefined) return folderIn(input);
  return dialect?.shellFolder && textAt(input, dialect.shellFolder);
}

/** The command lines among the arguments of a tool that we do not know. No grant for a shell is to cover those. */
function linesByShape({ hook_event_name, tool_name, tool_input }: ToolCall): string[] {
  if (hook_event_name === 'PermissionRequest' || !mayRunCommands(tool_name)) return [];
  return [...new Set(commandsIn(tool_input).map(({ value }) => value))];
}

/** An agent whose shell stays open may report, after `cd sub`, the folder in which the line ended. */
function folderBefore(cwd: string, { commands }: CallReading): string | undefined {
  const steps = commands.flatMap(({ program, operands }) => (program === 'cd' ? operands : []));
  const ending = join(sep, ...steps, '.');
  const hasMoved = ending !== sep && cwd.endsWith(ending) && !statOfTarget(join(cwd, ending));
  return hasMoved ? cwd.slice(0, -ending.length) : undefined;
}

function readFrom(call: ToolCall): CallReading {
  const { tool_name: tool, tool_input: input, cwd } = call;
  const line = SHELL_TOOLS.has(tool) ? input.command : undefined;
  const findings = new Findings(typeof line === 'string' ? line.length : MAX_LINE);
  try {
    if (typeof line === 'string') readLine(line, call, findings);
    else if (line !== undefined) findings.doubt('The command is not text.');
    else {
      for (const each of linesByShape(call)) readLine(each, call, findings);
      for (const use of toolUses(tool, input)) findings.use(resolvedIn(cwd, use));
    }
  } catch {
    findings.doubt('The line is too deeply nested or too repetitive to be read.');
  }
  return findings.reading;
}

/** Plain data for scripts, modules and `explain`. */
export function describeReading({ commands, reads, writes, unreadable }: CallReading): {
  commands: ShellCommand[];
  reads: string[];
  writes: string[];
  unreadable?: string;
} {
  const paths = (uses: PathUse[]): string[] => [...new Set(uses.map(({ path }) => shown(path)))];
  return {
    commands: commands.map(({ program, args, cwd }) => ({
      program: shown(program),
      args: args.map(shown),
      cwd: shown(cwd),
      ...([program, cwd, ...args].some(isComputed) && { computed: true }),
    })),
    reads: paths(reads),
    writes: paths(writes),
    ...(unreadable !== undefined && { unreadable }),
  };
}

function readLine(line: string, { tool_name, cwd, context }: ToolCall, findings: Findings): void {
  if (line.length > MAX_LINE) {
    findings.doubt(`The line has over ${MAX_LINE.toLocaleString('en')} characters.`);
    return;
  }
  const names = [tool_name, textAt(context?.raw, 'toolName'), textAt(context?.raw, 'tool_name')];
  const isPowerShell = names.some((name) => /powershell$/i.test(name ?? '')) && !onlyLooks(line);
  const reason = 'PowerShell is read only as far as it starts programs with plain arguments.';
  if (isPowerShell && !PLAIN_LINE.test(line)) findings.doubt(reason);
  new LineReader(findings).readWhole(line, scopeAt(cwd));
  if (isPowerShell && findings.commands.some(({ program }) => FOREIGN_WORD.test(program)))
    findings.doubt(reason);
}
