// @module-tag posix
import { expect, test } from 'vitest';
import { translate } from '../../src/connect/dialects/translate';
import { cli } from '../support/cli';
import { denial, dispatchPlace, recorded } from '../support/dispatch';
import { startHost } from '../support/host';
import { gate, says, toolCall } from '../support/scratch';

const before = (agent) => (agent === 'gemini' ? 'BeforeTool' : 'PreToolUse');
const record = (id, keys = {}) => gate(id, { command: `cat >> ${id}.jsonl`, ...keys });
const seenBy = ({ work }, id) => work.lines(`${id}.jsonl`).map((line) => JSON.parse(line));
const callOf = (place, agent, tool_name, tool_input, more = {}) =>
  place.dispatch(agent, before(agent), { tool_name, tool_input, ...more });
const isDenied = (answer) =>
  (answer?.decision ?? answer?.hookSpecificOutput?.permissionDecision) === 'deny';

const task = { label: 'Ship', type: 'shell', command: 'npm', args: ['publish'] };
const swap = (filePath) => ({ filePath, oldString: 'a', newString: 'b' });

test('every tool that runs a command meets a Bash guard, and one with its own name', async () => {
  const command = 'npm publish';
  const calls = [
    ['claude', 'PowerShell', { command }],
    ['claude', 'Monitor', { command }],
    ['codex', 'exec_command', { cmd: command }],
    ['codex', 'shell', { command: ['npm', 'publish'] }],
    ['gemini', 'run_shell_command', { command }],
    ['copilot', 'powershell', { command }],
    ['copilot', 'write_bash', { shellId: '1', input: command }],
    ['copilot', 'write_powershell', { shellId: '1', input: command }],
    ['copilot', 'send_to_terminal', { id: '1', command }],
    ['copilot', 'create_and_run_task', { workspaceFolder: '/', task }],
    ['copilot', 'run_task', { workspaceFolder: '/', id: command }],
  ];
  const names = calls.map(([, name]) => name);
  const place = dispatchPlace([
    record('bash', { matcher: 'Bash' }),
    record('own', { matcher: names.join('|') }),
    record('all'),
  ]);
  for (const call of calls) await callOf(place, ...call);
  for (const id of ['bash', 'all']) {
    expect(seenBy(place, id)).toMatchObject(
      calls.map(() => ({ tool_name: 'Bash', tool_input: { command } })),
    );
  }
  expect(seenBy(place, 'own').map((event) => event.tool_name)).toEqual(names);
  expect(seenBy(place, 'own').at(-2).tool_input.task).toEqual(task);
});

test('Claude Code’s command tools are Bash for the library and explain too, if they have a command', async () => {
  const place = await startHost([gate('it', { matcher: 'Bash', ...says({ decision: 'block' }) })]);
  expect((await place.emit(toolCall('PowerShell', { command: 'ls' }))).decision).toBe('block');
  expect(await place.emit(toolCall('Monitor', { ws: { url: 'ws://localhost' } }))).toEqual({});
  const data = JSON.stringify({ tool_name: 'Monitor', tool_input: { command: 'ls' } });
  expect(
    (await cli(place, ['explain', 'PreToolUse', '--data', data, '--json'])).json(),
  ).toMatchObject([{ wouldRun: true }]);
});

test('a guard on files meets each way in which a tool can name one', async () => {
  const place = dispatchPlace([
    gate('it', { files: 'db/schema/**', ...says({ decision: 'block' }) }),
  ]);
  const { work } = place;
  for (const name of ['db/schema/users.sql', 'src/a.ts', '@db/kept.txt']) work.write(name, 'a');
  const [file, other] = [work.at('db/schema/users.sql'), work.at('src/a.ts')];
  const edit = { old_string: 'a', new_string: 'b' };
  const calls = [
    [true, 'copilot', 'multi_replace_string_in_file', { replacements: [other, file].map(swap) }],
    [true, 'copilot', 'edit_notebook_file', { filePath: file, editType: 'delete' }],
    [true, 'copilot', 'read_file', { filePath: `file://${encodeURI(file)}` }],
    [true, 'copilot', 'fetch_webpage', { urls: [`file://${encodeURI(file)}`] }],
    [true, 'copilot', 'create_directory', { dirPath: work.at('db/schema/new') }],
    [true, 'copilot', 'get_errors', { filePaths: [other, file] }],
    [true, 'copilot', 'grep_search', { query: 'a', includePattern: 'db/schema/*.sql' }],
    [true, 'copilot', 'Grep', { pattern: 'a', paths: ['src', 'db/schema'] }],
    [true, 'copilot', 'Glob', { pattern: '*', paths: 'db/schema' }],
    [false, 'copilot', 'Grep', { pattern: 'a', paths: ['src'] }],
    [true, 'claude', 'Grep', { pattern: 'a', path: 'db', glob: 'schema/*' }],
    [true, 'gemini', 'read_file', { file_path: '@/db/schema/users.sql' }],
    [true, 'gemini', 'read_file', { file_path: 'db/%73chema/users.sql' }],
    [true, 'gemini', 'write_file', { file_path: 'db/sch\0ema/new.sql', content: '' }],
    [true, 'gemini', 'grep_search', { pattern: 'a', dir_path: 'db%2Fschema' }],
    [true, 'gemini', 'read_many_files', { include: ['src/*', 'db/schema/**'] }],
    [true, 'gemini', 'replace', { file_path: 'users.sql', ...edit }],
    [true, 'gemini', 'replace', { file_path: '@schema/users.sql', ...edit }],
    // Only an edit searches, and an `@` that starts a real folder's name stays.
    [false, 'gemini', 'write_file', { file_path: 'users.sql', content: '' }],
    [false, 'gemini', 'read_file', { file_path: '@db/schema/users.sql' }],
  ];
  const outcomes = [];
  for (const [, ...call] of calls) outcomes.push([isDenied(await callOf(place, ...call)), ...call]);
  expect(outcomes).toEqual(calls);
});

test('a guard reads the file that Gemini means, even past a large ignored folder', async () => {
  const place = dispatchPlace([record('events')]);
  place.work.write('.gitignore', 'build/\n');
  for (let index = 0; index < 600; index++) place.work.write(`build/${index}/users.sql`, '');
  place.work.write('db/deep/schema/users.sql', 'a');
  await callOf(place, 'gemini', 'replace', { file_path: 'users.sql', old_string: 'a' });
  const file_path = place.work.at('db/deep/schema/users.sql');
  expect(recorded(place)).toMatchObject([{ tool_input: { file_path }, files: [file_path] }]);
});

test('VS Code’s edits are each an Edit, with their own arguments beside the common ones', async () => {
  const place = dispatchPlace([record('events', { matcher: 'Edit' })]);
  const replacements = ['/a', '/b'].map(swap);
  await callOf(place, 'copilot', 'multi_replace_string_in_file', { replacements });
  await callOf(place, 'copilot', 'edit_notebook_file', { filePath: '/c', newCode: ['x', 'y'] });
  expect(recorded(place)).toMatchObject([
    { tool_input: { file_path: '/a', new_string: 'b', replacements }, files: ['/a'] },
    { tool_input: { file_path: '/b', old_string: 'a', replacements }, files: ['/b'] },
    { tool_name: 'Edit', tool_input: { file_path: '/c', notebook_path: '/c', new_string: 'x\ny' } },
  ]);
});

test('an MCP tool has one name for every agent, and keeps its own', async () => {
  const place = dispatchPlace([
    record('common', { matcher: 'mcp__my_db__drop-table' }),
    record('own', { matcher: 'mcp_my.*' }),
    gate('other', { matcher: 'mcp__other__.*', ...says({ decision: 'block' }) }),
  ]);
  const mcp_context = { server_name: 'my_db', tool_name: 'drop-table' };
  const calls = [
    ['claude', 'mcp__my_db__drop-table', {}],
    ['gemini', 'mcp_my_db_drop-table', {}, { mcp_context }],
    ['copilot', 'my_db-drop-table', {}],
    ['copilot', 'my_db/drop-table', {}],
    ['copilot', 'mcp_my_db_drop-table', {}],
  ];
  for (const call of calls) expect(await callOf(place, ...call)).toBeUndefined();
  const names = (id) => seenBy(place, id).map((event) => event.tool_name);
  expect(names('common')).toEqual(calls.map(() => 'mcp__my_db__drop-table'));
  expect(names('own')).toEqual(['mcp_my_db_drop-table', 'mcp_my_db_drop-table']);
});

const same = (input) => input;
const BLOCKED = undefined;

test.each([
  [
    'create_and_run_task',
    { workspaceFolder: '/', task },
    [() => ({ command: 'npm pack' })],
    { workspaceFolder: '/', task: { label: 'Ship', type: 'shell', command: 'npm pack' } },
  ],
  [
    'create_and_run_task',
    { task },
    [(input) => ({ ...input, task: { ...task, args: ['pack'] } })],
    { task: { ...task, args: ['pack'] } },
  ],
  ['create_and_run_task', { task }, [() => ({ task: { command: 'a' }, command: 'b' })], BLOCKED],
  ['run_task', { id: 'ship' }, [() => ({ command: 'ls' })], BLOCKED],
  [
    'run_in_terminal',
    { command: 'a', explanation: 'Why', timeout: 1 },
    [() => ({ command: 'b' })],
    { command: 'b', explanation: 'Why' },
  ],
  [
    'write_bash',
    { shellId: '1', input: 'a' },
    [(input) => ({ ...input, command: 'b' })],
    { shellId: '1', input: 'b' },
  ],
  [
    'multi_replace_string_in_file',
    { replacements: ['/a', '/b'].map(swap) },
    [same, (input) => ({ ...input, new_string: 'c' })],
    { replacements: [swap('/a'), { ...swap('/b'), newString: 'c' }] },
  ],
  [
    'multi_replace_string_in_file',
    { replacements: ['/a', '/b'].map(swap) },
    [() => ({ replacements: [swap('/a')] }), () => ({ replacements: [swap('/b')] })],
    BLOCKED,
  ],
  [
    'Grep',
    { pattern: 'a', paths: ['x', 'y'] },
    [() => undefined, (input) => ({ ...input, path: 'z' })],
    { pattern: 'a', paths: ['x', 'z'] },
  ],
])('rewrite %# of %s is mapped back, or blocks', (tool_name, tool_input, rewrites, wanted) => {
  const { events, reply } = translate('copilot', 'PreToolUse', { tool_name, tool_input }, '/');
  const { output } = reply(
    events.map((event, index) => ({ updatedInput: rewrites[index](event.tool_input) })),
  );
  if (wanted === BLOCKED) expect(output).toEqual(denial('had to change this call'));
  else expect(output.hookSpecificOutput.updatedInput).toEqual(wanted);
});

test('a matcher with a tool’s own name is suspect only where the common name serves as well', async () => {
  const matchers = ['PowerShell', 'create_and_run_task', 'run_shell_command'];
  const place = dispatchPlace(matchers.map((matcher) => record(matcher, { matcher })));
  const { stdout, stderr } = await cli(place, ['validate']);
  expect((stdout + stderr).match(/"\w+" misses/g)).toEqual(['"run_shell_command" misses']);
});
