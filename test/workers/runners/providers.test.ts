// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startHost } from '../../support/host';
import { startModelHost } from '../../support/model-host';
import { usageOf } from '../../support/model-protocols';
import { call } from '../../support/model-server';
import { manual, scratch } from '../../support/scratch';

const stream = (deltas, usage?) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: [...deltas.map((delta) => ({ choices: [{ delta }] })), { choices: [], usage }]
    .map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`)
    .concat('data: [DONE]\n\n')
    .join(''),
});
const listing = (keys = {}) => ({
  tool_calls: [{ index: 0, id: 'a', function: { name: 'LS', arguments: '{}' }, ...keys }],
});
const signed = { extra_content: { google: { thought_signature: 'c2ln' } } };
const detail = (keys) => ({ reasoning_details: [{ type: 'reasoning.text', index: 0, ...keys }] });

test.each([
  ['Gemini', [listing(signed)], { tool_calls: [{ id: 'a', ...signed }] }],
  [
    'DeepSeek',
    [{ reasoning_content: 'Let me ' }, { reasoning_content: 'look.' }, listing()],
    { reasoning_content: 'Let me look.' },
  ],
  [
    'OpenRouter',
    [detail({ text: 'Let me ' }), detail({ text: 'look.', signature: 'c2ln' }), listing()],
    detail({ text: 'Let me look.', signature: 'c2ln' }),
  ],
])(
  '%s gets its reasoning back with the call, and nobody else sees it',
  async (_name, deltas, wanted) => {
    const enforce = ({ body }) => {
      const sent = body.messages.find(({ role }) => role === 'assistant');
      return /c2ln|Let me look/.test(JSON.stringify(sent)) ? { text: 'Done' } : { status: 400 };
    };
    const { model, run } = await startModelHost([stream(deltas), enforce]);
    const record = await run('ask');
    expect(record).toMatchObject({ status: 'succeeded', output: 'Done' });
    expect(model.requests[1].body.messages.at(-2)).toMatchObject(wanted);
    expect(JSON.stringify(record)).not.toMatch(/c2ln|Let me/);
  },
);

test('a server that sends no reasoning gets no field that it could refuse', async () => {
  const { model, run } = await startModelHost([
    stream([{ reasoning_content: null, ...listing() }]),
    { text: 'Done' },
  ]);
  await run('ask');
  const sent = model.requests[1].body.messages.at(-2);
  expect([Object.keys(sent), Object.keys(sent.tool_calls[0])]).toEqual([
    ['role', 'content', 'tool_calls'],
    ['id', 'type', 'function'],
  ]);
});

test.each(['read', 'edit'])(
  "OpenRouter's word for no tools gets the remedy, to %s",
  async (access) => {
    const refusal = { status: 404, message: 'No endpoints found that support tool use.' };
    const { run } = await startModelHost([refusal], { hook: { access } });
    expect(await run('ask')).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('"tools": false'),
    });
  },
);

test('a prompt that the server has cut fails at once, and the tools that it asks for are not run', async () => {
  const write = listing({
    function: { name: 'Write', arguments: '{"file_path":"a","content":""}' },
  });
  const { run, work } = await startModelHost([stream([write], { prompt_tokens: 2050 })], {
    hook: { prompt: 'the cat sat '.repeat(2000), access: 'edit', retry: { count: 1 } },
  });
  expect(await run('ask')).toMatchObject({ status: 'failed', code: 'PROMPT_CUT', attempts: 1 });
  expect(work.has('a')).toBe(false);
});

test('a model that takes tools only through the Responses API edits a file there', async () => {
  const demand = { status: 400, message: 'To use function tools, use /v1/responses.' };
  const replies = [demand, call('Write', { file_path: 'a.txt', content: 'x' }), { text: 'Made' }];
  const { run, work } = await startModelHost(replies, { hook: { access: 'edit' } });
  expect(await run('ask')).toMatchObject({
    status: 'succeeded',
    output: 'Made',
    usage: usageOf(2),
  });
  expect(work.read('a.txt')).toBe('x');
});

test('what a model said beside its calls is kept if it says nothing after them', async () => {
  const { run } = await startModelHost([
    stream([{ content: 'Seen so far' }, listing()]),
    { text: '' },
  ]);
  expect(await run('ask')).toMatchObject({ status: 'failed', output: 'Seen so far' });
});

test('a call from a model that was given no tools is no answer', async () => {
  const reply = { ...stream([{ content: 'Let me look' }, listing()]), takesAnyRequest: true };
  const { run } = await startModelHost([reply], { runner: { tools: false } });
  expect(await run('ask')).toMatchObject({ status: 'failed', output: 'Let me look' });
});

test('an agent that exits with 0 before the end of its turn has failed', async () => {
  const place = scratch();
  const path = place.root.write(
    'copilot',
    `#!/bin/sh\necho '{"type":"assistant.message","data":{"content":"Let me look"}}'`,
  );
  chmodSync(path, 0o755);
  const hooks = [manual('ask', { prompt: 'Do it', runner: 'agent' })];
  const { run } = await startHost(
    { runners: { agent: { type: 'copilot', path } }, hooks },
    {},
    place,
  );
  expect((await run('ask')).reason).toContain('stopped before the end of its answer');
});
