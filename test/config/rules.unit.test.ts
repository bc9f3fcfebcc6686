// @module-tag posix
import { expect, test } from 'vitest';
import { readWritten } from '../../src/config/hook-parts';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { guessPolicies } from '../../src/gates/policies';

const source = { path: '/w/hooks.json', base: '/w', scope: 'workspace', format: 'kiro' } as const;
const fileOf = (keys) =>
  Buffer.from(JSON.stringify({ hooks: [{ id: 'h', trigger: 'PreToolUse', ...keys }] }));
const parse = (keys) => parseHookFile(fileOf(keys), source);
const block = { decision: 'block', reason: 'No.' };
const guard = { guard: 'secret-files' };
const output = { trigger: 'PostToolUse', guard: 'secret-output' };

test.each([
  [
    { ...block, commands: 'npm publish', reads: 'a', writes: ['b'] },
    { ...block, steps: [], commands: ['npm publish'], reads: ['a'], writes: ['b'] },
  ],
  [
    { ...guard, except: '.env.test' },
    { ...guard, decision: 'block', except: ['.env.test'], background: false },
  ],
  [{ ...guard, trigger: 'PermissionRequest' }, { onError: 'block' }],
  [output, { onError: 'block' }],
  [
    { trigger: 'PermissionRequest', decision: 'allow', commands: 'grep "a|b"' },
    { decision: 'allow' },
  ],
  [{ ...output, onError: 'continue' }, { onError: 'continue' }],
  [{ ...block, trigger: 'UserPromptSubmit' }, block],
  [
    { ...guard, tests: [{ command: 'ls', expect: 'pass' }] },
    { tests: [{ tool: 'Bash', input: { command: 'ls' }, expect: 'pass' }] },
  ],
])('%j has its normal form', (keys, normal) => {
  const { file, diagnostics } = parse(keys);
  expect(diagnostics).toEqual([]);
  expect(file.hooks[0]).toMatchObject(normal);
});

test.each([
  [{ decision: 'ask' }, 'needs a "reason"'],
  ...['Bash(npm publish:*)', 'npm publish, git push', 'npm publish|yarn publish', '^npm'].map(
    (commands) => [{ ...block, commands }, 'one command in plain words'],
  ),
  [{ command: 'x', reason: 'No.' }, 'belongs beside a "decision"'],
  [{ ...block, except: 'x' }, 'belongs beside a "guard"'],
  [{ ...block, command: 'x' }, 'a hook of its own'],
  [{ ...guard, module: 'x.mjs' }, 'a hook of its own'],
  [{ steps: [guard] }, 'cannot be a step'],
  [{ ...guard, background: true }, 'nothing would wait'],
  [{ ...guard, cwd: 'x' }, 'runs nothing'],
  [{ ...guard, decision: 'allow' }, 'name it in "except"'],
  [{ guard: 'secret-file' }, 'secret-files'],
  [{ guard: 'secret-output' }, 'Use PostToolUse'],
  [{ ...guard, trigger: 'PostToolUse' }, 'Use PreToolUse or PermissionRequest'],
  [{ ...guard, trigger: 'FileSave' }, 'Use PreToolUse or PermissionRequest'],
  [{ ...output, decision: 'ask' }, 'only redacts'],
  [{ ...block, trigger: 'FileSave' }, 'nothing can block'],
  [{ ...block, decision: 'ask', trigger: 'PostToolUse' }, 'too late'],
  [{ ...block, decision: 'ask', trigger: 'UserPromptSubmit' }, 'use "block"'],
  [{ command: 'x', trigger: 'Stop', commands: 'ls' }, 'or use PreToolUse'],
  [{ ...guard, tests: [{ expect: 'pass' }] }, 'has no call'],
  [{ ...guard, tests: [{ command: 'ls' }] }, 'needs the key "expect"'],
  [{ ...guard, tests: [{ command: 'ls', tool: 'Read', expect: 'pass' }] }, 'a whole call'],
  [{ ...guard, tests: [{ command: 'ls', output: '', expect: 'pass' }] }, 'no tool has run'],
  [{ prompt: 'x', tests: [{ command: 'ls', expect: 'pass' }] }, 'need a gate'],
])('%j is refused with a remedy', (keys, words) => {
  const { file, diagnostics } = parse(keys);
  expect(file).toBeUndefined();
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining(words)]);
});

test('an allow that can grant nothing loads with a warning', () => {
  const { file, diagnostics } = parse({ ...block, decision: 'allow' });
  expect(file).toBeDefined();
  expect(diagnostics).toMatchObject([{ code: 'CONFIG_SUSPECT' }]);
});

test('two guards are two actions to approve', () => {
  const actionOf = (keys) => readWritten(fileOf(keys), 'kiro').hooks.get('h').action.hash;
  expect(actionOf(guard)).not.toBe(actionOf({ guard: 'hook-files' }));
});

test.each([
  [fileOf({ ...output, oops: 1 }), 'block'],
  [fileOf({ trigger: 'PostToolUse', gaurd: 'secret-output' }), 'block'],
  [fileOf({ trigger: 'PostToolUse', guard: 'secret-outptu' }), 'block'],
  [Buffer.from('{ hooks: [{ "trigger": "PostToolUse", "guard": "secret-output" }] }'), 'block'],
  [fileOf({ ...output, onError: 'continue', oops: 1 }), 'continue'],
  [fileOf({ trigger: 'PostToolUse', id: 'secret-output', oops: 1 }), 'continue'],
])('the invalid file %s counts as %s', (bytes, policy) => {
  expect(guessPolicies(bytes)).toEqual({ PostToolUse: policy });
});
