// @module-tag posix
import { describe, expect, test } from 'vitest';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { TOOL_SPELLINGS } from '../../src/model/agents';
import { onCommit, onSave } from '../support/scratch';
import { githubToken } from '../support/secrets';

const source = { path: '/w/.kiro/hooks.json', base: '/w', scope: 'workspace' };
const parse = (content, scope = 'workspace') =>
  parseHookFile(Buffer.from(content), { ...source, scope }, { tools: TOOL_SPELLINGS });
const fileWith = (hook, top = {}) => JSON.stringify({ ...top, hooks: [hook] }, null, 2);
const command = (keys) => onSave('a', { command: 'true', ...keys });

test('1.3 a hook is kept in normal form, with its defaults', () => {
  const { file } = parse(fileWith({ id: 'review', trigger: 'file.save', prompt: 'Look' }));
  expect(file.hooks).toMatchObject([
    {
      id: 'review',
      trigger: 'FileSave',
      steps: [{ type: 'prompt', prompt: 'Look' }],
      enabled: true,
      timeoutMs: 300_000,
      retry: { count: 0, delayMs: 1000, backoff: 'exponential' },
      onBusy: 'queue',
      allowGit: false,
    },
  ]);
  expect(parse(fileWith(command({}))).file.hooks[0].timeoutMs).toBe(60_000);
});

test.each([
  ['file_save', 'FileSave'],
  ['FILE-SAVE', 'FileSave'],
  ['onDidSaveTextDocument', 'FileSave'],
  ['fileEdited', 'FileSave'],
  ['PostFileSave', 'FileSave'],
  ['onSave', 'FileSave'],
  ['onFileSave', 'FileSave'],
  ['onCommit', 'GitCommit'],
  ['git.commit', 'GitCommit'],
  ['workspace open', 'WorkspaceOpen'],
])('the trigger %s is %s', (trigger, expected) => {
  expect(parse(fileWith(command({ trigger }))).file.hooks[0].trigger).toBe(expected);
});

describe('a file as people save it reads the same as a clean one', () => {
  const clean = fileWith(command({ files: ['é*.ts'] }));
  test.each([
    ['a byte-order mark', `\ufeff${clean}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['comments', `// top\n${clean.replace('"id"', '/* why */ "id"')}`],
    ['a trailing comma', clean.replace(/\]\n\}$/, '],}')],
    ['one glob for a list', fileWith(command({ files: 'é*.ts' }))],
    ['notes', fileWith(command({ files: 'é*.ts', _why: [1] }), { $schema: 'x', name: 'n', _a: 1 })],
  ])('%s', (_name, content) => {
    expect(parse(content).file).toEqual(parse(clean).file);
  });

  test.each(['', ' \n', '// nothing yet', '{}'])('%j has no hooks', (content) => {
    expect(parse(content)).toMatchObject({ diagnostics: [], file: { hooks: [] } });
  });
});

describe('1.2 an invalid file is rejected whole, at the line, with a remedy', () => {
  test.each([
    [{ timout: 5 }, '"timout"', 'Did you mean "timeoutMs"?'],
    [{ timeout: 5 }, '"timeout"', 'milliseconds, not seconds'],
    [{ include: [] }, '"include"', 'Did you mean "files"?'],
    [{ trigger: 'FileSaev' }, '"FileSaev"', 'Did you mean "FileSave"?'],
    [{ trigger: 'sunrise' }, '"sunrise"', 'Expected one of: FileSave'],
    [{ timeoutMs: 0 }, '0', 'from 1 to 86400000'],
    [{ timeoutMs: 2 ** 31 }, '2147483648', 'from 1 to 86400000'],
    [{ timeoutMs: '5' }, '"5"', 'must be a whole number'],
    [{ retry: { backoff: 'exponental' } }, '"exponental"', 'Did you mean "exponential"?'],
    [{ env: { A: 1 } }, '1', 'hooks[0].env.A must be a string'],
    [{ command: ' ' }, '" "', 'Must not be empty'],
    [{ prompt: 'x' }, '"command"', 'cannot stand beside "prompt"'],
    [{ command: undefined }, '{', 'does nothing'],
    [{ command: undefined, module: 'a.ts' }, '"a.ts"', '.js, .mjs or .cjs'],
    [{ command: undefined, prompt: 'x', runner: 'locl' }, '"locl"', 'Did you mean "local"?'],
    [{ runner: 'local' }, '"runner"', 'belongs beside a "prompt"'],
    [{ allowGit: true }, '"allowGit"', 'cannot apply to FileSave'],
    [{ trigger: 'GitCommit', debounceMs: 5 }, '"debounceMs"', 'cannot apply to GitCommit'],
    [{ trigger: 'WorkspaceOpen', files: 'a' }, '"files"', 'cannot apply to WorkspaceOpen'],
    [{ command: undefined, steps: [{ if: 'failed', command: 'a' }] }, '"if"', 'a step before it'],
    [{ command: 'eval echo ${file}' }, '"eval echo ${file}"', 'Use the array form'],
    [{ command: 'sh -c ${file}' }, '"sh -c ${file}"', 'another shell'],
    [{ command: 'echo $((${file}))' }, '"echo $((${file}))"', 'arithmetic'],
    [{ command: 'cat <<\\E\n${file}\nE' }, '"cat <<\\\\E\\n${file}\\nE"', 'here-document'],
    [{ command: ['bash', '-c', 'cat ${file}'] }, '"cat ${file}"', 'cannot be kept as literal'],
  ])('%j', (keys, marked, advice) => {
    const text = fileWith(command(keys), {
      runners: { local: { type: 'command', command: 'cat' } },
    });
    const { file, diagnostics } = parse(text);
    expect(file).toBeUndefined();
    expect(diagnostics).toHaveLength(1);
    const [{ line, column, length, message, code }] = diagnostics;
    expect(text.split('\n')[line - 1].slice(column - 1, column - 1 + length)).toBe(marked);
    expect(message).toContain(advice);
    expect(code).toBe('CONFIG_INVALID');
  });

  test.each([
    ['{\n"hooks": [],\n"hooks": []}', 3, 'The key "hooks" is repeated'],
    ['{"hooks": [\n{"id": "a"\n"trigger": 1}]}', 3, 'Expected a comma'],
    ['{\n"hooks": [', 2, 'closing bracket'],
    ['{\n“hooks”: []}', 2, 'straight double quotes'],
    ['{"__proto__": {"hooks": 1}}', 1, 'reserved'],
    ['[]', 1, 'A hook file looks like'],
    ['null', 1, 'must be an object'],
    ['{"hooks": {}}', 1, 'must be a list'],
    ['{"version": 2}', 1, 'must be 1'],
    ['{"builtInSecretPatterns": false}', 1, '~/.kiro/hooks.json'],
    ['{"defaultRunner": "x"}', 1, '~/.kiro/hooks.json'],
    ['['.repeat(100_000), 1, 'deeper than 64'],
    [JSON.stringify({ hooks: [command({}), command({})] }, null, 1), 9, 'The id "a" is used twice'],
    [JSON.stringify({ hooks: Array(10_001).fill({}) }), 1, 'over 10000 hooks'],
    [Buffer.of(0x7b, 0x22, 0xe9, 0x22), 1, 'Save it as UTF-8'],
    [Buffer.from('{}', 'utf16le'), 1, 'UTF-16 without a byte-order mark'],
  ])('case %#', (text, line, advice) => {
    const { file, diagnostics } = parse(text);
    expect(file).toBeUndefined();
    expect(diagnostics[0]).toMatchObject({ line, message: expect.stringContaining(advice) });
  });

  test('a misplaced secret is not repeated in the message', () => {
    const { diagnostics } = parse(fileWith(command({ trigger: githubToken, [githubToken]: 1 })));
    expect(diagnostics).toHaveLength(2);
    expect(diagnostics.map(({ message }) => message).join()).not.toContain(githubToken);
  });
});

test('the global file may make the personal choices', () => {
  const runners = { mine: { type: 'command', command: 'cat' } };
  const text = JSON.stringify({ builtInSecretPatterns: false, defaultRunner: 'mine', runners });
  expect(parse(text, 'global').file).toMatchObject({
    builtInSecretPatterns: false,
    defaultRunner: 'mine',
  });
});

test.each([
  [{ allowGit: undefined }, '"allowGit": true'],
  [{ repositoryRoot: undefined }, '"repositoryRoot"'],
])('4.1 a git hook with %j loads, with a warning', (keys, missing) => {
  const { file, diagnostics } = parse(fileWith(onCommit('a', { command: 'true', ...keys })));
  expect(file.hooks).toHaveLength(1);
  expect(diagnostics).toMatchObject([
    { severity: 'warning', code: 'GIT_NOT_ALLOWED', message: expect.stringContaining(missing) },
  ]);
});

test.each([
  [{ command: 'rm -r build/${relativefile}' }, 'Did you mean "relativeFile"'],
  [{ command: 'echo ${diff}' }, 'only in prompts'],
  [{ command: 'diff=$(git diff); echo ${diff} ${HOME}' }, undefined],
  [{ files: 'src/**.ts' }, '"src/**/*.ts"'],
  [{ trigger: 'PreToolUse', matcher: 'Bash|Write', files: '*.ts' }, 'never into a shell line'],
  [{ trigger: 'PreToolUse', matcher: 'Edit|run_shell_command' }, 'as "Bash"'],
  [{ trigger: 'PreToolUse', matcher: 'Bash|bash|mcp__.*' }, undefined],
])('%j loads, with the warning %s', (keys, advice) => {
  const { file, diagnostics } = parse(fileWith(command(keys)));
  expect(file.hooks).toHaveLength(1);
  expect(diagnostics).toMatchObject(
    advice ? [{ code: 'CONFIG_SUSPECT', message: expect.stringContaining(advice) }] : [],
  );
});
