// The tools have Claude Code's names and arguments, which models know and guards are written for.
import type { ToolSpec } from '../../src/model/chat';
import type { Access } from '../../src/model/hooks/actions';

const path = { type: 'string', description: 'Relative to the project folder.' };

function tool(name: string, description: string, properties: object, required: string[]): ToolSpec {
  return { name, description, inputSchema: { type: 'object', properties, required } };
}

const READING = [
  tool(
    'Read',
    'Read a text file. A long one comes in parts.',
    {
      file_path: path,
      offset: { type: 'integer', description: 'The first line to read, from 1.' },
    },
    ['file_path'],
  ),
  tool('LS', 'List the files below a folder, by default the whole project.', { path }, []),
  tool(
    'Grep',
    'Find the lines that hold a text, in any letter case. The text is literal, not a regex.',
    { pattern: { type: 'string' }, path },
    ['pattern'],
  ),
];

const EDITING = [
  tool('Write', 'Create a new file.', { file_path: path, content: { type: 'string' } }, [
    'file_path',
    'content',
  ]),
  tool(
    'Edit',
    'Replace old_string with new_string in a file. old_string must occur exactly once.',
    { file_path: path, old_string: { type: 'string' }, new_string: { type: 'string' } },
    ['file_path', 'old_string', 'new_string'],
  ),
];

export function toolsFor(access: Access): ToolSpec[] {
  return access === 'edit' ? [...READING, ...EDITING] : READING;
}

export function isEditingTool(name: string): boolean {
  return EDITING.some((spec) => spec.name === name);
}
