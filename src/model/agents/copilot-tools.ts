// The tools of Copilot's CLI. On most events it gives the commonest ones Claude Code's names itself.
import { copies, eachOf, shellTool } from './common-arguments';
import type { Json, ToolWords } from './dialect';

const file = { path: 'file_path', filePath: 'file_path' };
export const Read = { name: 'Read', keys: file };
export const Write = { name: 'Write', keys: { ...file, file_text: 'content' } };
export const Edit = {
  name: 'Edit',
  keys: {
    ...file,
    old_str: 'old_string',
    new_str: 'new_string',
    oldString: 'old_string',
    newString: 'new_string',
  },
};
const Bash = { name: 'Bash' };
const Grep = { name: 'Grep', adds: eachOf('path', 'paths') };
const Glob = { name: 'Glob', adds: eachOf('path', 'paths') };

export const CLI_TOOLS: Record<string, ToolWords> = {
  ...{ Read, Write, Edit, Grep, Glob },
  ...{ view: Read, create: Write, edit: Edit, grep: Grep, rg: Grep, glob: Glob },
  ...{ bash: Bash, powershell: Bash, local_shell: shellTool('command') },
  // Older versions type into a shell that is running.
  ...{ write_bash: shellTool('input'), write_powershell: shellTool('input') },
  web_fetch: { name: 'WebFetch' },
  web_search: { name: 'WebSearch' },
  task: { name: 'Agent' },
};

/** `str_replace_editor` reads, creates or edits as its `command` says, and may arrive as `Edit`. */
export function editorToolFor(name: string, { command }: Json): ToolWords | undefined {
  const kind = command === 'view' ? Read : command === 'create' ? Write : Edit;
  if (name === 'Edit') return kind;
  if (name !== 'str_replace_editor') return undefined;
  const texts = { content: 'file_text', old_string: 'old_str', new_string: 'new_str' };
  return { name: kind.name, adds: copies({ file_path: 'path', ...texts }) };
}
