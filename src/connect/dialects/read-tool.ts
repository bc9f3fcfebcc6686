import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isObject, parseJson } from '../../base/json';
import { unlessThrown } from '../../base/unless-thrown';
import { barePath, mayRunCommands } from '../../model/agents/argument-shapes';
import { eachCommand } from '../../model/agents/common-arguments';
import type { Argument, Dialect, Json, ToolWords } from '../../model/agents/dialect';
import { SHELL_TOOLS } from '../../model/shell-tools';
import { ownArguments } from './own-arguments';
import { isPatch, joinPatch, splitPatch } from './patch';

const PATCH_ARGUMENT = /^(?:command|input|patch(?:_?text)?)$/i;
const FILE_ARGUMENTS = ['file_path', 'notebook_path'];

export interface ToolFields {
  tool_name: string;
  tool_input: Json;
  /** Set where the arguments also name the files of the other calls. */
  files?: string[];
}

export interface ParsedTool {
  /** One for each file or other thing that the tool acts on, so that a guard sees every one. */
  calls: ToolFields[];
  /** The agent's arguments for these rewrites of the calls, or undefined if it has none for them. */
  ownInput: (rewrites: (Json | undefined)[]) => unknown;
  isPatch?: boolean;
}

/** An agent's call of a tool in our words. */
export function readTool(dialect: Dialect, name: string, given: unknown, cwd: string): ParsedTool {
  const parsed = typeof given === 'string' ? (parseJson(given) ?? given) : given;
  const input = isObject(parsed) ? parsed : parsed === undefined ? {} : { input: parsed };
  const patchKey =
    /^(?:(?:apply_?)?patch|edit)$/i.test(name) &&
    Object.keys(input).find((key) => PATCH_ARGUMENT.test(key) && isPatch(input[key]));
  const calls = patchKey ? splitPatch(String(input[patchKey]), cwd) : [];
  if (patchKey && calls.length > 0) {
    const ownInput: ParsedTool['ownInput'] = (rewrites) => {
      const parts = calls.map((call, index) => call.lines(rewrites[index] ?? call.tool_input));
      if (!parts.every((part) => part !== undefined)) return undefined;
      const patch = joinPatch(parts.flat());
      return isObject(parsed) ? { ...parsed, [patchKey]: patch } : patch;
    };
    return { calls, ownInput, isPatch: true };
  }
  const listed = Object.hasOwn(dialect.tools, name) ? dialect.tools[name] : undefined;
  const words = dialect.toolFor?.(name, input) ?? listed ?? byShape(name);
  return inCommonWords(words, input, (file) => {
    // Gemini CLI has ways of its own, which need the name as it was given.
    if (dialect.guessesFiles) return resolve(cwd, file);
    const path = dialect.takesFileUrls ? pathOfUrl(barePath(file)) : barePath(file);
    return resolve(
      cwd,
      path.replace(/^~(?=$|[\\/])/, () => homedir()),
    );
  });
}

/** A tool that we do not know gets a `command` for each line that it takes, so that it meets the hooks on `Bash`. */
function byShape(name: string): ToolWords {
  const isPlain = SHELL_TOOLS.includes(name) || name.startsWith('mcp__') || !mayRunCommands(name);
  return isPlain ? { name } : { name, adds: eachCommand };
}

function pathOfUrl(name: string): string {
  return /^file:/i.test(name) ? (unlessThrown(() => fileURLToPath(name)) ?? name) : name;
}

function inCommonWords(
  words: ToolWords,
  input: Json,
  absolute: (file: string) => string,
): ParsedTool {
  const used = Object.entries(words.keys ?? {}).filter(([own]) => own in input);
  const renamed = withKeys(input, new Map(used));
  if (typeof renamed.file_path === 'string') renamed.file_path = absolute(renamed.file_path);
  const sets = (words.adds?.(input) ?? []).map((added) => usable(added, absolute));
  if (sets.length === 0) sets.push({});
  const calls = sets.map((added): ToolFields => {
    const values = Object.entries(added).map(([name, { value }]) => [name, value] as const);
    const file = added.file_path?.value ?? added.path?.value;
    return {
      tool_name: words.name,
      tool_input: { ...renamed, ...Object.fromEntries(values) },
      ...(typeof file === 'string' && { files: [absolute(file)] }),
    };
  });
  const back = new Map(used.map(([own, ours]) => [ours, own]));
  const required = Object.entries(input).filter(([name]) => words.required?.includes(name));
  return {
    calls,
    ownInput(rewrites) {
      const events = sets.flatMap((added, index) => {
        const rewrite = rewrites[index];
        return rewrite ? { added, rewrite: withKeys(rewrite, back) } : [];
      });
      const own = ownArguments(input, events);
      return own && { ...Object.fromEntries(required), ...own };
    },
  };
}

/** Leaves out the arguments that the call lacks, and makes those that name a file absolute. */
function usable(
  added: Record<string, Argument>,
  absolute: (file: string) => string,
): Record<string, Argument> {
  const entries = Object.entries(added).flatMap(([name, argument]): [string, Argument][] => {
    const { value } = argument;
    if (value === undefined) return [];
    const isFile = FILE_ARGUMENTS.includes(name) && typeof value === 'string';
    return [[name, isFile ? { ...argument, value: absolute(value) } : argument]];
  });
  return Object.fromEntries(entries);
}

/** A renamed key wins over a stray one of its new name, since it is the one that the tool reads. */
function withKeys(input: Json, names: Map<string, string>): Json {
  const entries = Object.entries(input).sort(
    ([a], [b]) => Number(names.has(a)) - Number(names.has(b)),
  );
  return Object.fromEntries(entries.map(([key, value]) => [names.get(key) ?? key, value]));
}
