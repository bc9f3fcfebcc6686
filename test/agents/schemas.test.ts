// The real agents as runners of a prompt whose answer has a schema.
import { describe, expect, test } from 'vitest';
import { setUpRunner } from './set-up';

const answer = { findings: [{ file: 'a.txt', line: 1, severity: 'error', message: 'Untidy' }] };
const inText = { text: JSON.stringify(answer) };
const FOUND = { status: 'succeeded', output: expect.stringContaining('a.txt:1: error: Untidy') };

async function review(type, replies, options = {}) {
  const place = await setUpRunner(type, () => replies, {
    hook: { output: 'problems' },
    ...options,
  });
  place.work.write('a.txt', 'text\n');
  return { record: await place.run(), requests: place.model.requests };
}

describe('claude', () => {
  const handIn = (args) => ({ calls: [{ name: 'StructuredOutput', args }] });

  test('hands in its answer with a tool, though it may only read and a gate blocks every tool', async () => {
    const hooks = [{ id: 'none', trigger: 'PreToolUse', command: 'exit 2' }];
    const { record, requests } = await review('claude', [handIn(answer)], {
      hooks,
      installs: ['claude'],
    });
    expect(record).toMatchObject(FOUND);
    const tool = requests[0].body.tools.find(({ name }) => name === 'StructuredOutput');
    expect([tool.input_schema.required, requests.length]).toEqual([['findings'], 1]);
  });

  test('keeps an answer in plain text, whatever the model says when it is asked again', async () => {
    const { record, requests } = await review('claude', [inText, { text: 'As I said.' }]);
    expect([record, requests.length]).toMatchObject([FOUND, 2]);
  });

  test('fails if no answer fits the schema', async () => {
    const { record } = await review('claude', [handIn({ findings: 'none' })]);
    expect(record).toMatchObject({
      code: 'RUNNER_FAILED',
      reason: expect.stringContaining('valid structured output'),
    });
  });
});

describe('codex', () => {
  test('sends the schema to its model', async () => {
    const { record, requests } = await review('codex', [inText]);
    expect(record).toMatchObject(FOUND);
    expect(requests[0].body.text.format).toMatchObject({
      strict: true,
      schema: { required: ['findings'] },
    });
  });

  test('runs again without it if the server refuses it, and gives back plain text', async () => {
    const refusal = { status: 400, message: "'text.format' is not supported with this model." };
    const { record, requests } = await review('codex', [refusal, { text: 'It looks tidy.' }]);
    expect(record).toMatchObject({ status: 'succeeded', output: 'It looks tidy.' });
    expect(requests.map(({ body }) => body.text?.format?.type)).toEqual(['json_schema', undefined]);
  });
});
