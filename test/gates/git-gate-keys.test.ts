// @module-tag posix
import { expect, test } from 'vitest';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { onCommit, says, scratch, until } from '../support/scratch';

const beforeCommit = (id, keys) => onCommit(id, { trigger: 'GitPreCommit', ...keys });

async function ask(hooks) {
  const { work, emit, runs } = await startHost(hooks);
  work.init().write('a.js');
  work.git('add', 'a.js');
  return { work, runs, answer: await emit({ hook_event_name: 'GitPreCommit' }) };
}

test.each([
  [{ trigger: 'GitCommit', stageFixes: true }, '"stageFixes" cannot apply to GitCommit'],
  [{ trigger: 'GitCommit', parallel: true }, '"parallel" cannot apply to GitCommit'],
  [{ stageFixes: true, parallel: true }, '"parallel" is for gates that only read'],
  [{ stageFixes: true, background: true }, '"stageFixes" needs a gate'],
  [{ parallel: true, background: true }, '"parallel" needs a gate'],
  [
    { trigger: 'PreToolUse', allowGit: undefined, repositoryRoot: undefined, onError: 'warn' },
    `"warn" is for git's gates`,
  ],
])('%j is refused', (keys, message) => {
  const text = JSON.stringify({ hooks: [beforeCommit('a', { command: 'true', ...keys })] });
  const source = { path: '/w/.kiro/hooks.json', base: '/w', scope: 'workspace' };
  expect(parseHookFile(Buffer.from(text), source, {}).diagnostics).toMatchObject([
    { severity: 'error', message: expect.stringContaining(message) },
  ]);
});

test.each([
  ['exits with 1', { command: 'echo Too long; exit 1' }, /Too long/],
  ['answers with a block', says({ decision: 'block', reason: 'Too long' }), /Too long/],
  ['times out', { command: 'echo Begun; sleep 60', timeoutMs: 1500 }, /Timed out[^]*Begun/],
])('a warning gate that %s shows it, and the next gate runs', async (_name, keys, shown) => {
  const { work, answer } = await ask([
    beforeCommit('size', { ...keys, onError: 'warn' }),
    beforeCommit('next', { command: 'touch ran' }),
  ]);
  expect(answer).toEqual({ systemMessage: expect.stringMatching(shown) });
  expect(answer.systemMessage).toContain('Warning from the hook "size"');
  expect(work.has('ran')).toBe(true);
});

test('a warning gate that passes says nothing', async () => {
  const { answer } = await ask([beforeCommit('size', { command: 'echo Fine', onError: 'warn' })]);
  expect(answer).toEqual({});
});

test('parallel neighbours run at once, between the gates around them', async () => {
  const names = ['a', 'b', 'c', 'd'];
  const meet = (name) => `test -e first && touch ${name} && ${names.map(until).join(' && ')}`;
  const { answer, runs } = await ask([
    beforeCommit('first', { command: 'touch first' }),
    ...names.map((id) => beforeCommit(id, { parallel: true, command: `${meet(id)} && echo >> n` })),
    beforeCommit('last', { command: 'test $(wc -l < n) = 4' }),
  ]);
  expect(answer).toEqual({});
  const [first, ...later] = runs;
  expect(later.filter(({ startedAt }) => startedAt < first.endedAt)).toEqual([]);
});

test('every block among parallel gates is shown, in their order', async () => {
  const { work, answer } = await ask([
    beforeCommit('slow', { parallel: true, command: `${until('b')}; echo One; exit 1` }),
    beforeCommit('quick', { parallel: true, command: 'touch b; echo Two; exit 1' }),
    beforeCommit('last', { command: 'touch ran' }),
  ]);
  expect(answer.reason).toMatch(/"slow" blocked[^]*One[^]*"quick" blocked[^]*Two/);
  expect(work.has('ran')).toBe(false);
});

test('list and explain say how a gate runs', async () => {
  const place = scratch([
    beforeCommit('format', { command: 'true', stageFixes: true }),
    beforeCommit('size', { command: 'true', parallel: true, onError: 'warn' }),
  ]);
  place.work.init();
  expect((await cli(place, ['list'])).stdout).toMatch(
    /on, stages its fixes\n.*on, runs side by side, only warns/,
  );
  expect((await cli(place, ['explain', 'GitPreCommit'])).stdout).toBe(
    'format would run. It stages its fixes.\nsize would run. It runs side by side and only warns.\n',
  );
});
