// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { MAX_LIVE_OUTPUT } from '../../src/model/contracts/engine-worker';
import { startHost } from '../support/host';
import { startModelHost } from '../support/model-host';
import { call } from '../support/model-server';
import { manual, scratch, until } from '../support/scratch';
import { token, tokenPattern } from '../support/secrets';

const [FIRST_HALF, SECOND_HALF] = [token.slice(0, 9), token.slice(9)];
/** Redaction holds back the last word of an unfinished line, and all that follows a secret's name. */
const DOTS = '.'.repeat(40);
const start = (keys, file?, place?) =>
  startHost({ secretPatterns: [tokenPattern], hooks: [manual('ask', keys)], ...file }, {}, place);

/** Starts the hook, and gives a function that reads its output so far. */
async function watch({ host, start: startRun }) {
  const [id] = await startRun('ask');
  return () => host.ask('liveOutput', id);
}

test('a command shows earlier steps and unfinished lines, and no part of a secret', async () => {
  const command = `printf 'got ${DOTS}${FIRST_HALF}'; ${until('more')}; echo '${SECOND_HALF}!'; ${until('end')}`;
  const subject = await start({ steps: [{ command: 'printf one' }, { command }] });
  const output = await watch(subject);
  await expect.poll(output).toMatch(/^one\ngot \.+$/);
  subject.work.write('more');
  await expect.poll(output).toBe(`one\ngot ${DOTS}[REDACTED]!\n`);
  subject.work.write('end');
  await subject.settled();
  expect(await output()).toBe('');
});

test('of a flood only the end is sent', async () => {
  const output = await watch(await start({ command: `seq 500000; ${until('end')}` }));
  await expect.poll(output).toMatch(/\n499999\n500000\n$/);
  expect(await output()).toHaveLength(MAX_LIVE_OUTPUT);
});

test.each([
  ['waits', 'await new Promise((end) => setTimeout(end, 300_000))'],
  ['keeps its thread busy', 'for (;;);'],
])('a module that %s shows its lines, though stderr cuts through a secret', async (_name, wait) => {
  const place = scratch();
  place.work.write(
    'hook.mjs',
    `export default async () => {
      process.stdout.write('${FIRST_HALF}');
      console.error('between!');
      console.log('${SECOND_HALF}!');
      ${wait}
    };`,
  );
  const output = await watch(await start({ module: 'hook.mjs' }, {}, place));
  await expect.poll(output).toBe('between!\n[REDACTED]!\n');
});

test("a model's tool calls and words show as they stream, up to half a secret", async () => {
  const words = { text: `I see ${DOTS}${token}${DOTS}......`, cutAfter: 2, stall: true };
  const output = await watch(await startModelHost([call('LS', {}), words]));
  await expect.poll(output).toMatch(/^\[LS\]\nI see \.+$/);
});

test("an agent's messages show, but for JSON, whose escapes can hide a secret", async () => {
  const place = scratch();
  const blocks = [
    { type: 'text', text: `Found ${token}.` },
    { type: 'text', text: JSON.stringify({ file: 'a\nPASSWORD=hunter2' }) },
    { type: 'tool_use', id: '1', name: 'Read' },
  ];
  place.work.write(
    'events',
    `${JSON.stringify({ type: 'assistant', message: { content: blocks } })}\n`,
  );
  chmodSync(place.work.write('agent', `#!/bin/sh\ncat events; ${until('end')}`), 0o755);
  const runners = { agent: { type: 'claude', path: './agent' } };
  const output = await watch(await start({ prompt: 'Look', runner: 'agent' }, { runners }, place));
  await expect.poll(output).toBe('Found [REDACTED].\n[Read]\n');
});
