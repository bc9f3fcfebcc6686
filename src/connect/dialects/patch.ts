// The `apply_patch` text in which Codex, and Copilot with some models, edit files.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../../model/agents/dialect';

const HEADER = /^[ \t]*\*\*\* (Add|Update|Delete) File: (.*)$/;
const MOVE = /^[ \t]*\*\*\* Move to: (.*)$/;

interface PatchPart {
  tool_name: 'Write' | 'Edit';
  tool_input: Json;
  /** The lines that stand for this call with these arguments, or undefined if none can. */
  lines(input: Json): string[] | undefined;
}

export function isPatch(text: unknown): text is string {
  return typeof text === 'string' && /^[ \t]*\*\*\* Begin Patch/m.test(text);
}

/** One call for each file, so that a guard that looks at `file_path` sees every one. */
export function splitPatch(patch: string, cwd: string): PatchPart[] {
  const sections: string[][] = [];
  for (const line of patch.split(/\r?\n/)) {
    if (line.trim() === '*** End Patch') sections.push([]);
    else if (HEADER.test(line)) sections.push([line]);
    else if (sections.at(-1)?.length) sections.at(-1)?.push(line);
  }
  return sections.flatMap((section) => (section.length > 0 ? callsOf(section, cwd) : []));
}

export function joinPatch(lines: string[]): string {
  return ['*** Begin Patch', ...lines, '*** End Patch', ''].join('\n');
}

function callsOf(section: string[], cwd: string): PatchPart[] {
  const [header = '', ...body] = section;
  const [, verb, name = ''] = HEADER.exec(header) ?? [];
  const file_path = resolve(cwd, name.trim());
  const side = (sign: string): string[] =>
    body
      .filter((line) => line.startsWith(sign) || line.startsWith(' '))
      .map((line) => line.slice(1));
  if (verb === 'Add') {
    const content = side('+')
      .map((line) => `${line}\n`)
      .join('');
    return [{ tool_name: 'Write', tool_input: { file_path, content }, lines: addedFile }];
  }
  const edit = { file_path, old_string: side('-').join('\n'), new_string: side('+').join('\n') };
  const calls = [
    fixedCall('Edit', verb === 'Delete' ? { ...edit, deletes_file: true } : edit, section),
  ];
  const target = body.map((line) => MOVE.exec(line)?.[1]).find(Boolean);
  if (target !== undefined) {
    const moved = { file_path: resolve(cwd, target.trim()), moved_from: file_path };
    calls.push(fixedCall('Write', { ...moved, content: edit.new_string }, []));
  }
  return calls;
}

function fixedCall(tool_name: PatchPart['tool_name'], tool_input: Json, own: string[]): PatchPart {
  return {
    tool_name,
    tool_input,
    lines: (input) => (isDeepStrictEqual(input, tool_input) ? own : undefined),
  };
}

function addedFile({ file_path, content }: Json): string[] | undefined {
  if (typeof file_path !== 'string' || file_path.includes('\n') || typeof content !== 'string')
    return undefined;
  const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n');
  return [`*** Add File: ${file_path}`, ...lines.map((line) => `+${line}`)];
}
