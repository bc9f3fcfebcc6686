// @module-tag posix
import { expect, test } from 'vitest';
import { guessPolicies } from '../../src/gates/policies';
import { startHost } from '../support/host';
import { bash, gate, manual, scratch } from '../support/scratch';

const textOf = (hooks) => JSON.stringify({ name: 'café', hooks });
const REFUSED = [
  ['UTF-16 LE with no mark', (text) => Buffer.from(text, 'utf16le')],
  ['UTF-16 BE with no mark', (text) => Buffer.from(text, 'utf16le').swap16()],
  ['UTF-16 that is cut short', (text) => Buffer.from(`\uFEFF${text} `, 'utf16le').subarray(0, -1)],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
] as const;

test.each(REFUSED)('a hook file in %s has the gates that it has in UTF-8', (_name, encode) => {
  const text = textOf([
    gate('tool', { command: 'true' }),
    gate('commit', { trigger: 'pre-commit', command: 'true' }),
    gate('stop', { trigger: 'Stop', command: 'true', onError: 'block' }),
  ]);
  expect(guessPolicies(encode(text))).toEqual(guessPolicies(Buffer.from(text)));
  expect(guessPolicies(encode(text))).toMatchObject({ PreToolUse: 'block', Stop: 'block' });
  expect(guessPolicies(encode(textOf([manual('it', { command: 'true' })])))).toEqual({});
});

test('a file with a guard that is refused for its encoding blocks, and says why', async () => {
  const place = scratch();
  const text = textOf([gate('it', { command: 'true' })]);
  place.work.write('.kiro/hooks.json', Buffer.from(text, 'utf16le'));
  const { emit } = await startHost(undefined, {}, place);
  expect(await emit(bash('ls'))).toMatchObject({
    decision: 'block',
    reason: expect.stringContaining('Save it as UTF-8'),
  });
});

test('a prompt file that is not valid text is refused, and says why', async () => {
  const { run, work } = await startHost({
    runners: { echo: { type: 'command', command: 'cat' } },
    hooks: [manual('it', { promptFile: 'ask.md', runner: 'echo' })],
  });
  work.write('ask.md', Buffer.from('café', 'latin1'));
  expect(await run('it')).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('ask.md is not valid UTF-8. Save it as UTF-8.'),
  });
});
