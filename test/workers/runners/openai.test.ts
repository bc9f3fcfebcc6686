// @module-tag posix
import { expect, test } from 'vitest';
import { startModelHost } from '../../support/model-host';
import { call, toolResults } from '../../support/model-server';
import { manual } from '../../support/scratch';
import { token } from '../../support/secrets';

const retry = { count: 1, delayMs: 0 };
const key = ['my', 'own', 'key', 'format'].join('.');
const withKey = (hook = {}) => ({
  runner: { apiKeyEnv: 'MODEL_KEY' },
  hook: { env: { MODEL_KEY: key }, ...hook },
});

test('the redacted prompt goes out with the key, and the streamed answer comes back redacted', async () => {
  const { model, run } = await startModelHost(
    [{ text: `It is ${token}.` }],
    withKey({ prompt: `Check ${token}` }),
  );
  expect(await run('ask')).toMatchObject({
    status: 'succeeded',
    output: 'It is [REDACTED].',
    prompt: 'Check [REDACTED]',
  });
  const [{ body, headers }] = model.requests;
  expect(headers.authorization).toBe(`Bearer ${key}`);
  expect(body).toMatchObject({ model: 'scripted', stream: true });
  expect(body.messages.at(-1)).toEqual({ role: 'user', content: 'Check [REDACTED]' });
  expect(body.tools.map((tool) => tool.function.name)).toEqual(['Read', 'LS', 'Grep']);
});

test.each([{ cutAfter: 2 }, { cutAfter: 2, reset: true }])(
  'a stream cut short (%o) fails and is retried',
  async (cut) => {
    const { run, log } = await startModelHost([{ text: 'Half of it', ...cut }, { text: 'Whole' }], {
      hook: { retry },
    });
    expect(await run('ask')).toMatchObject({ status: 'succeeded', attempts: 2, output: 'Whole' });
    expect(log()).toContain('RUNNER_FAILED: The answer was cut short');
  },
);

test('a stream that is cut inside a secret shows no part of it', async () => {
  const { run } = await startModelHost([{ text: `line\n${token}${'.'.repeat(9)}`, cutAfter: 2 }]);
  expect(await run('ask')).toMatchObject({ status: 'failed', output: 'line\n' });
});

test.each([{ cutAfter: 3 }, { finish: 'length' }])(
  'the tool calls of an unfinished reply (%o) are not run',
  async (cut) => {
    const reply = { ...call('Write', { file_path: 'a.txt', content: 'x' }), ...cut };
    const { run, work } = await startModelHost([reply], { hook: { access: 'edit' } });
    expect(await run('ask')).toMatchObject({ status: 'failed', code: 'RUNNER_FAILED' });
    expect(work.has('a.txt')).toBe(false);
  },
);

test('a bad key is not retried, and is never logged, by any hook', async () => {
  const hooks = [manual('print', { command: 'echo $OTHER', env: { OTHER: key } })];
  const subject = await startModelHost([{ status: 401, message: `Bad key ${key}` }], {
    ...withKey({ retry }),
    hooks,
  });
  const record = await subject.run('ask');
  expect(record).toMatchObject({ status: 'failed', code: 'RUNNER_LOGIN', attempts: 1 });
  expect(record.reason).toContain('(401 Bad key [REDACTED]). Check the key in MODEL_KEY.');
  expect((await subject.run('print')).output).toBe('[REDACTED]\n');
  expect(subject.log() + JSON.stringify(subject.history())).not.toContain(key);
});

test('a key that is not set fails before anything is sent', async () => {
  const { model, run } = await startModelHost([], { runner: { apiKeyEnv: 'UNSET_MODEL_KEY' } });
  expect((await run('ask')).reason).toContain('UNSET_MODEL_KEY, holds no key');
  expect(model.requests).toEqual([]);
});

test('a short Retry-After is waited out within the attempt', async () => {
  const { model, run } = await startModelHost([
    { status: 429, headers: { 'retry-after': '1' } },
    { text: 'Now' },
  ]);
  expect(await run('ask')).toMatchObject({ status: 'succeeded', attempts: 1, output: 'Now' });
  expect(model.requests[1].at - model.requests[0].at).toBeGreaterThanOrEqual(990);
});

test.each(['600', new Date(Date.now() + 3_600_000).toUTCString()])(
  'a long Retry-After (%s) delays the retry',
  async (value) => {
    const subject = await startModelHost([{ status: 429, headers: { 'retry-after': value } }], {
      hook: { retry },
    });
    await subject.start('ask');
    await expect.poll(subject.log).toMatch(/trying again in \d{6,7} ms.*answered 429/);
    expect(subject.host.status()).toMatchObject({ waiting: 1, running: 0 });
  },
);

test('a server that keeps answering 429 is given up on', async () => {
  const { model, run } = await startModelHost([{ status: 429, headers: { 'retry-after': '0' } }]);
  expect((await run('ask')).reason).toMatch(/answered 429.*maxRunsPerHour/);
  expect(model.requests).toHaveLength(3);
});

test.each([
  [500, 2],
  [404, 1],
  [307, 1],
])('status %d is tried %d time(s)', async (status, attempts) => {
  const reply = {
    status,
    headers: { location: '/v1/chat/completions' },
    body: `<html>\n${token}</html>`,
  };
  const { model, run } = await startModelHost([reply], { hook: { retry } });
  const record = await run('ask');
  expect(record).toMatchObject({ status: 'failed', code: 'RUNNER_FAILED', attempts });
  expect(record.reason).toContain(`answered ${status} <html> [REDACTED]</html>.`);
  expect(model.requests).toHaveLength(attempts);
});

test('malformed arguments and unknown tools go back to the model as errors', async () => {
  const calls = [
    { name: 'Read', args: '{"file_path": ' },
    { name: 'Read', args: '[]' },
    { name: 'Read', args: { file_path: 5 } },
    { name: 'Bash', args: {} },
  ];
  const { model, run } = await startModelHost([{ calls }, { text: 'Sorry' }]);
  expect(await run('ask')).toMatchObject({ status: 'succeeded', output: 'Sorry' });
  expect(toolResults(model)).toEqual([
    expect.stringContaining('not a valid JSON object'),
    expect.stringContaining('not a valid JSON object'),
    'Error: The argument "file_path" must be a string.',
    'Error: There is no such tool. Use Read, LS, Grep.',
  ]);
  expect(model.requests[1].body.messages[2].tool_calls[0].function.arguments).toBe('{}');
});

test('an empty answer is a failure', async () => {
  const { run } = await startModelHost([{ text: ' \n' }]);
  expect(await run('ask')).toMatchObject({
    code: 'RUNNER_FAILED',
    reason: expect.stringContaining('empty answer'),
  });
});

test('an answer in one piece is understood, and an error inside a stream fails', async () => {
  const whole = {
    status: 200,
    body: JSON.stringify({ choices: [{ message: { content: 'Whole' } }] }),
  };
  const broken = {
    status: 200,
    headers: { 'content-type': 'text/event-stream' },
    body: 'data: {"error":{"message":"Overloaded"}}\n\ndata: [DONE]\n\n',
  };
  const { run } = await startModelHost([whole, broken]);
  expect((await run('ask')).output).toBe('Whole');
  expect((await run('ask')).reason).toContain('(Overloaded)');
});

test('a model without tools still answers a prompt that only reads', async () => {
  const refusal = { takesAnyRequest: true, status: 400, message: 'tiny does not support tools' };
  const { model, run } = await startModelHost([refusal, { text: 'Plain' }]);
  expect((await run('ask')).output).toBe('Plain');
  expect(model.requests[1].body).toEqual({
    model: 'scripted',
    stream: true,
    stream_options: { include_usage: true },
    messages: [{ role: 'user', content: 'Do it' }],
  });
});

test('"tools": false sends the prompt alone', async () => {
  const { model, run } = await startModelHost([{ takesAnyRequest: true, text: 'Hi' }], {
    runner: { tools: false },
  });
  expect((await run('ask')).output).toBe('Hi');
  expect(model.requests[0].body).toEqual({
    model: 'scripted',
    stream: true,
    stream_options: { include_usage: true },
    messages: [{ role: 'user', content: 'Do it' }],
  });
});

test('a timeout closes the request, and the run lists what it had changed', async () => {
  const replies = [call('Write', { file_path: 'a.txt', content: 'x' }), { hang: true }];
  const { model, run, work } = await startModelHost(replies, {
    hook: { access: 'edit', timeoutMs: 3000 },
  });
  expect(await run('ask')).toMatchObject({ status: 'timedOut', changedFiles: [work.at('a.txt')] });
  await expect.poll(() => model.requests[1].isClosed).toBe(true);
});

test('steps are bounded', async () => {
  const { model, run } = await startModelHost([call('LS', {})], {
    runner: { maxSteps: 3 },
    hook: { retry },
  });
  expect(await run('ask')).toMatchObject({ code: 'TOO_MANY_STEPS', attempts: 1 });
  expect(model.requests).toHaveLength(3);
});

test('a server that is down is named, with a remedy', async () => {
  const { model, run } = await startModelHost([]);
  model.stop();
  expect((await run('ask')).reason).toBe(
    `${model.url} cannot be reached (ECONNREFUSED). Start the server, or correct "baseUrl".`,
  );
});
