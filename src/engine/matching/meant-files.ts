// The files that a tool will really touch, where its arguments do not name them plainly.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { textAt } from '../../base/json';
import { dialectOf } from '../../model/agents';
import type { HookEvent } from '../../model/events/event';
import { decoded, geminiFiles } from './gemini-files';

/** The arguments by which the agents' searches choose among a folder's files. */
const SEARCH_GLOBS = ['glob', 'include_pattern', 'include'];

/** The event with the file that its agent means in `file_path` and `files`. It may read the disk. */
export function withMeantFiles(event: HookEvent): HookEvent {
  if (!('tool_input' in event) || !dialectOf(event.context.source)?.guessesFiles) return event;
  const { cwd, tool_input: input, tool_name: tool } = event;
  const given = textAt(event.context.raw, 'tool_input', 'file_path');
  if (given === undefined || !['Read', 'Write', 'Edit'].includes(tool)) return event;
  // Once a gate has rewritten the name, the agent's own no longer counts.
  if (resolve(cwd, given) !== input.file_path) return event;
  const files = geminiFiles(given, cwd, tool === 'Edit' && input.old_string !== '');
  if (files.length === 1 && files[0] === input.file_path) return event;
  return { ...event, tool_input: { ...input, file_path: files[0] }, files };
}

/**
 * The event with the further names that `files` is tested against, which no hook is shown: other
 * spellings of its `path`, and a search's glob, as though that were a name in the folder.
 */
export function withOtherNames(event: HookEvent): HookEvent {
  if (!('tool_input' in event)) return event;
  const { cwd, tool_input: input } = event;
  const path = textAt(input, 'path')?.trim();
  const folder = resolve(cwd, path?.replace(/^~(?=$|[\\/])/, () => homedir()) ?? '');
  const others = path
    ? [folder, ...(dialectOf(event.context.source)?.guessesFiles ? [decoded(folder)] : [])]
    : [];
  for (const glob of event.tool_name === 'Grep' ? SEARCH_GLOBS.map((key) => input[key]) : []) {
    if (typeof glob === 'string' && /^[^!]/.test(glob)) others.push(join(folder, glob));
  }
  return others.length === 0
    ? event
    : { ...event, files: [...new Set([...event.files, ...others])] };
}
