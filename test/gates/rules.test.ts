// @module-tag posix
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { denial, dispatchPlace } from '../support/dispatch';
import { startHost } from '../support/host';
import { bash, gate, says, scratch } from '../support/scratch';
import { githubToken } from '../support/secrets';

const rule = (decision, keys) => gate('rule', { decision, reason: 'Because.', ...keys });

test('a guard reaches an agent in its own words', async () => {
  const { dispatch } = dispatchPlace([gate('safe', { guard: 'destructive-commands' })]);
  const tool_input = { command: 'git push --force origin main' };
  expect(await dispatch('claude', 'PreToolUse', { tool_input })).toEqual(denial('history'));
});

describe('a script', () => {
  const seen = (work) => JSON.parse(readFileSync(work.at('event.json'), 'utf8'));

  test('gets the reading of the call, and never the caller’s claim of one', async () => {
    const { emit, work } = await startHost([gate('log', { command: 'cat > event.json' })]);
    await emit(bash('sudo /bin/cat a > b', { commands: [], unreadable: 'No.' }));
    expect(seen(work)).toMatchObject({
      commands: expect.arrayContaining([{ program: 'cat', args: ['a'], cwd: work.path }]),
      reads: [work.at('a')],
      writes: [work.at('b')],
    });
    expect(seen(work)).not.toHaveProperty('unreadable');
  });

  test('gets that of an earlier step’s rewrite', async () => {
    const steps = [says({ updatedInput: { command: 'pwd' } }), { command: 'cat > event.json' }];
    const { emit, work } = await startHost([gate('log', { steps })]);
    await emit(bash('echo "'));
    expect(seen(work).commands).toMatchObject([{ program: 'pwd' }]);
    expect(seen(work)).not.toHaveProperty('unreadable');
  });
});

test('explain shows the reading, the filters and the answers, and list the actions', async () => {
  const place = scratch([
    rule('ask', { commands: 'npm publish' }),
    { ...rule('block', { writes: 'db/**' }), id: 'schema' },
    gate('safe', { guard: 'secret-files' }),
  ]);
  const data = JSON.stringify(bash(`npm publish --otp ${githubToken} > out.log`));
  const explain = (...flags) => cli(place, ['explain', 'PreToolUse', '--data', data, ...flags]);
  expect((await explain()).stdout.trim().split('\n')).toEqual([
    'The call runs: npm publish --otp [REDACTED]',
    'The call reads: [REDACTED]',
    'The call writes: out.log',
    'rule would run. Its "commands" match. It would ask: Because.',
    'schema would not run. Its "writes" do not match.',
    'safe would run. It has no objection.',
  ]);
  expect((await explain('--json')).json()[0]).toMatchObject({
    commands: [{ program: 'npm', args: ['publish', '--otp', '[REDACTED]'] }],
    answer: { decision: 'ask' },
  });
  expect((await cli(place, ['list'])).stdout).toMatch(/ask: Because\.[^]*guard secret-files/);
});
