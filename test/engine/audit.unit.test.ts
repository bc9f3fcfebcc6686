// @module-tag posix
// What a record says of the call behind it.
import { expect, test } from 'vitest';
import { excerptOf } from '../../src/engine/history/excerpt';
import { Re2 } from '../../src/redaction/re2';
import { Redactor } from '../../src/redaction/redactor';
import { ACTION, asSaid } from '../support/attempts';
import { startInProcess } from '../support/in-process';
import { bash, gate, says, toolCall } from '../support/scratch';
import { privateKey, token, tokenPattern } from '../support/secrets';

const auditOf = async (input, secretPatterns = [tokenPattern]) => {
  const { emit, runs } = await startInProcess({ secretPatterns, hooks: [gate('pass', ACTION)] });
  await emit(toolCall('Tool', input));
  await expect.poll(() => runs.length).toBe(1);
  return runs[0].toolInput;
};

test('each gate has the arguments that it got, and only a change is a rewrite', async () => {
  const updatedInput = { command: `trash ${token}` };
  const hooks = [
    gate('rewrites', says({ updatedInput })),
    gate('repeats', says({ updatedInput })),
    gate('answers', says({ result: `Cached ${token}` })),
    gate('hides', { trigger: 'PostToolUse', ...says({ updatedOutput: { text: token } }) }),
    gate('ends', { trigger: 'PostToolUse', ...says({ continue: false }) }),
  ];
  const { emit, history } = await startInProcess({ secretPatterns: [tokenPattern], hooks }, asSaid);
  await emit(bash('rm a'));
  await emit(bash('ls', { hook_event_name: 'PostToolUse', tool_response: 'a' }));
  expect(history().map((run) => [run.toolInput.command, run.rewrite, run.continue])).toEqual([
    ['rm a', { updatedInput: { command: 'trash [REDACTED]' } }, undefined],
    ['trash [REDACTED]', undefined, undefined],
    ['trash [REDACTED]', { result: 'Cached [REDACTED]' }, undefined],
    ['ls', { updatedOutput: { text: '[REDACTED]' } }, undefined],
    ['ls', undefined, false],
  ]);
});

test('a secret across the cut leaves no part of itself', async () => {
  const kept = await auditOf(
    {
      short: `${'.'.repeat(990)}${token}${'.'.repeat(5000)}`,
      key: `${'.'.repeat(900)}${privateKey}`,
      coloured: `${'.'.repeat(985)}${token.replace('_', '_\x1b[1m')}${'.'.repeat(5000)}`,
      far: `Vault: BEGIN ${'hidden '.repeat(3000)} END`,
    },
    [tokenPattern, '(?s)BEGIN .*? END'],
  );
  expect(JSON.stringify(kept)).not.toMatch(/tok_|a1B2|hidden/i);
  expect(kept).toMatchObject({ short: `${'.'.repeat(990)}[REDACTED…`, far: 'Vault: …' });
});

test('secrets are found in names, in numbers, at line starts and by the name before them', async () => {
  const input = { [token]: 1, card: 4111111111111111, env: ['A=1\nPIN=7'], password: 'hunter2' };
  const patterns = [tokenPattern, '4\\d{15}', '^PIN=.*', '"password":"[^"]*"'];
  expect(await auditOf(input, patterns)).toEqual({
    '[REDACTED]': 1,
    card: '[REDACTED]',
    env: ['A=1\n[REDACTED]'],
    password: '[REDACTED]',
  });
});

test('a secret that is known by its name is found wherever the room runs out', () => {
  const redactor = new Redactor({ patterns: [], builtIn: true }, new Re2());
  const secret = 'Q'.repeat(40);
  const filler = Array.from({ length: 7 }, () => '.'.repeat(1000));
  const kept = Array.from({ length: 200 }, (_, n) => ({
    filler: [...filler, '.'.repeat(400 + n)],
    aws_secret_access_key: secret,
  })).map((input) => excerptOf(input, redactor).aws_secret_access_key);
  expect(kept.join()).not.toContain('Q');
  expect([kept[0], kept.at(-1)]).toEqual(['[REDACTED]', undefined]);
});

test('a header’s credentials are found in an object', async () => {
  const headers = { Authorization: `Basic ${btoa('user:password')}` };
  expect(await auditOf({ headers })).toEqual({ headers: { Authorization: 'Basic [REDACTED]' } });
});

test('arguments of any size and shape leave a small record that has the command', async () => {
  const kept = await auditOf({
    content: 'x'.repeat(5_000_000),
    deep: Array.from({ length: 40 }).reduce((inner) => [inner], 0),
    many: Array.from({ length: 100_000 }, (_, n) => n),
    command: 'npm publish',
  });
  expect(kept).toMatchObject({ command: 'npm publish', content: `${'x'.repeat(999)}…` });
  expect(kept.many.at(-1)).toBe('…');
  expect(JSON.stringify(kept).length).toBeLessThan(8000);
});
