// @module-tag posix
import { describe, expect, test } from 'vitest';
import { startModelHost } from '../../support/model-host';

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

describe('a prompt of about 6,000 tokens', () => {
  test.each([
    [4096, 1],
    [2050, 1],
    [6100, 0],
    [5000, 0],
    [undefined, 0],
  ])('of which the server counts %s gets %i warning', async (prompt_tokens, count) => {
    const { run, logged } = await startModelHost(
      [stream([{ content: 'Done' }], { prompt_tokens })],
      {
        hook: { prompt: 'the cat sat '.repeat(2000) },
      },
    );
    expect(await run('ask')).toMatchObject({ status: 'succeeded' });
    expect(logged('PROMPT_CUT')).toHaveLength(count);
  });
});
