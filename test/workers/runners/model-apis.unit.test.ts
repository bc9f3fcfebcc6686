import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkRunner } from '../../../workers/runners/check-runner';
import { chatCompletions } from '../../../workers/runners/models/apis/chat-completions';
import { CutCheck } from '../../../workers/runners/models/cut-prompt';
import { openAiModel } from '../../../workers/runners/models/openai';
import { readReply } from '../../../workers/runners/models/read-reply';
import { RequestForm } from '../../../workers/runners/models/request-form';
import { usageOf } from '../../support/model-protocols';
import { call, openAiRunner, startModelServer } from '../../support/model-server';

const schema = { type: 'object', properties: {}, required: [], additionalProperties: false };
const tools = [{ name: 'LS', description: 'Lists.', inputSchema: { type: 'object' } }];
const user = (text = 'Do it') => ({ role: 'user', text });
const DONE = 'data: [DONE]\n\n';
const lines = (...events) =>
  events
    .map((event) => (typeof event === 'string' ? event : `data: ${JSON.stringify(event)}\n\n`))
    .join('');
const stream = (...events) => ({
  status: 200,
  headers: { 'content-type': 'text/event-stream' },
  body: lines(...events),
});
const whole = (body, status = 200) => ({ status, body: JSON.stringify(body) });
const rejected = (status, message, code?) => whole({ error: { message, code } }, status);
const delta = (fields, finish_reason?) => ({ choices: [{ delta: fields, finish_reason }] });
const half = delta({ content: 'Half' });

/** The runner's model, with a scripted server. `ask` gives the reply or the failure. */
async function start(replies, path = '') {
  const server = await startModelServer(...replies);
  const seen = { output: '', usage: undefined };
  const model = openAiModel(openAiRunner(server, { baseUrl: `${server.url}/v1${path}` }), {
    access: 'read',
    plan: {},
    processOptions: { env: {} },
    redactor: { redact: (text) => text },
    engine: { tell: (_what, _id, usage) => (seen.usage = usage) },
    preview: { say: () => undefined },
    output: { open: () => ({ write: (text) => (seen.output += text) }) },
  });
  const ask = (request = {}) =>
    model({ messages: [user()], tools, ...request }).catch(({ message, details }) => ({
      failure: message,
      ...details,
    }));
  return { ask, seen, requests: server.requests };
}

const failure = (words, isPermanent) => ({
  failure: expect.stringContaining(words),
  code: 'RUNNER_FAILED',
  isPermanent,
});

describe('chat completions', () => {
  const thought = (text) => ({ type: 'thinking', thinking: [{ type: 'text', text }] });
  const listed = [thought('Hm'), { type: 'text', text: 'All of' }, { type: 'text', text: ' it' }];
  const all = delta({ content: 'All of it' }, 'stop');

  test.each([
    ['a list of parts', stream(delta({ content: listed }, 'stop'))],
    ['a list of parts in one piece', whole({ choices: [{ message: { content: listed } }] })],
    [
      'a last event with no blank line',
      stream(delta({ content: 'All of' }), lines(delta({ content: ' it' }, 'stop')).trim()),
    ],
    ['figures that break off', stream(all, 'data: {"usa')],
    ['comments and pings', stream(': wait\r\n\r\n', 'event: ping\ndata: now\n\n', all)],
    ['a stream that is labelled as JSON', { status: 200, body: lines(all) }],
    [
      'one piece that is labelled as a stream',
      stream('\n{"choices":[{"message":{"content":"All of it"}}]}'),
    ],
    ...['eos', 'eos_token', 'end_turn', 'STOP'].map((finish) => [
      finish,
      { text: 'All of it', finish },
    ]),
  ])('%s is a whole answer', async (_name, reply) => {
    expect(await (await start([reply])).ask()).toMatchObject({ text: 'All of it', calls: [] });
  });

  test('a reply is the same wherever the network splits it', async () => {
    const characters = ReadableStream.from([...lines('\n', half, delta({ content: '!' }, 'stop'))]);
    expect(
      await readReply(
        characters,
        chatCompletions.builder(() => undefined),
      ),
    ).toMatchObject({
      reply: { text: 'Half!' },
      ending: { kind: 'whole' },
    });
  });

  test.each([
    ['error', 'did not end as a whole one does (error)', false],
    ['insufficient_system_resource', '(insufficient_system_resource)', false],
    ['constructor', '(constructor)', false],
    ['tool_calls', 'with no call', false],
    ['length', 'ended the answer early', true],
    ['model_length', 'ended the answer early', true],
    ['content_filter', "The server's filter", true],
  ])('the ending %s fails, and keeps the text', async (finish, words, isPermanent) => {
    const { ask, seen } = await start([{ text: 'Half', finish }]);
    expect(await ask()).toEqual(failure(words, isPermanent));
    expect(seen).toEqual({ output: 'Half', usage: usageOf(1) });
  });

  test.each([
    ['no ending', stream(half), 'cut short', false],
    ['half a last event', stream(half, 'data: {"choices":[{"fini'), 'cut short', false],
    ['only an end mark', stream(DONE), 'cut short', false],
    ['a web page', { status: 200, body: '<html>Log in</html>' }, 'cut short', false],
    [
      'half a body',
      { status: 200, body: '{"choices":[{"message":{"content":"Ha' },
      'cut short',
      false,
    ],
    ['a broken event', stream('data: {"choi\n\n', all), 'not JSON', false],
    ['a stop after a cut', stream(delta({}, 'length'), all), '(length)', true],
    [
      'a refusal',
      stream(delta({ content: '', refusal: 'I will' }), delta({ refusal: ' not' }, 'stop')),
      'refused to answer (I will not)',
      true,
    ],
    [
      'a refusal in one piece',
      whole({ choices: [{ message: { refusal: 'No' } }] }),
      'refused',
      true,
    ],
    ['an error with no message', stream(half, { error: { code: 502 } }, DONE), '502', false],
    [
      'an error in a choice',
      stream(half, { choices: [{ error: { message: 'Gone' } }] }, DONE),
      '(Gone)',
      false,
    ],
    [
      'an error as an object',
      stream(half, { object: 'error', message: 'Gone' }, DONE),
      '(Gone)',
      false,
    ],
    ['an error event', stream(half, 'event: error\ndata: Gone\n\n', DONE), '(Gone)', false],
    ['an error field', stream(half, 'error: {"message":"Gone"}\n\n', DONE), '(Gone)', false],
    ['an error with status 200', rejected(200, 'Gone'), '(Gone)', false],
    [
      'too much text',
      stream(delta({ content: 'x'.repeat(4.1 * 2 ** 20) }, 'stop')),
      'over 4 MB',
      true,
    ],
  ])('%s fails', async (_name, reply, words, isPermanent) => {
    expect(await (await start([reply])).ask()).toEqual(failure(words, isPermanent));
  });

  test('thoughts and text before the calls go back with them, and calls with no id stay apart', async () => {
    const listing = delta({ tool_calls: [{ id: '', function: { name: 'LS', arguments: '{}' } }] });
    const pieces = [[thought('H')], [thought('m')], 'Looking'].map((content) => delta({ content }));
    const { ask, requests } = await start([
      stream(...pieces, listing, listing, delta({}, 'tool_calls')),
    ]);
    await ask({ messages: [user(), { role: 'assistant', ...(await ask()) }] });
    expect(requests[1].body.messages[1]).toMatchObject({
      content: [
        { type: 'thinking', thinking: [{ text: 'H' }, { text: 'm' }] },
        { type: 'text', text: 'Looking' },
      ],
      tool_calls: [{ id: 'call_0' }, { id: 'call_1' }],
    });
  });
});

describe('the Responses API', () => {
  const demand = rejected(
    400,
    'Function tools with reasoning_effort are not supported. Use /v1/responses.',
  );
  const message = (text, keys?) => ({
    type: 'message',
    role: 'assistant',
    content: [{ type: 'output_text', text }],
    ...keys,
  });
  const listing = { type: 'function_call', id: 'fc', call_id: 'c1', name: 'LS', arguments: '{}' };
  const piece = { type: 'response.output_text.delta', delta: 'Half' };
  const ended = (status, response = {}) => ({
    type: `response.${status}`,
    response: { status, ...response },
  });
  const afterCall = (reply) => ({
    messages: [
      user(),
      { role: 'assistant', ...reply },
      { role: 'tools', results: [{ id: reply.calls[0].id, text: 'a.txt' }] },
    ],
  });

  test.each([
    demand,
    rejected(404, 'This model is only supported in v1/responses.'),
    rejected(400, 'Not for this model.', 'unsupported_api_for_model'),
  ])('is spoken from the moment that a server demands it: $body', async (first) => {
    const { ask, requests, seen } = await start([first, { text: 'Yes' }]);
    expect([(await ask({ schema })).text, (await ask()).text]).toEqual(['Yes', 'Yes']);
    expect(requests.map(({ path }) => path)).toEqual([
      '/v1/chat/completions',
      '/v1/responses',
      '/v1/responses',
    ]);
    expect(requests[1].body).toEqual({
      model: 'scripted',
      stream: true,
      store: false,
      include: ['reasoning.encrypted_content'],
      input: [{ role: 'user', content: 'Do it' }],
      tools: [
        {
          type: 'function',
          name: 'LS',
          description: 'Lists.',
          parameters: { type: 'object' },
          strict: false,
        },
      ],
      text: { format: { type: 'json_schema', name: 'answer', strict: true, schema } },
    });
    expect(seen.usage).toEqual(usageOf(2));
  });

  test('is demanded in vain by a gateway that lacks it', async () => {
    const { ask } = await start([demand, { status: 404 }]);
    expect((await ask()).failure).toMatch(/answered 400 Function tools.*"tools": false/);
  });

  test('takes over a conversation that has begun', async () => {
    const { ask, requests } = await start([call('LS', {}), demand, { text: 'Yes' }]);
    const reply = await ask();
    await ask(afterCall(reply));
    expect(requests[2].body.input.slice(1)).toEqual([
      { type: 'function_call', call_id: reply.calls[0].id, name: 'LS', arguments: '{}' },
      { type: 'function_call_output', call_id: reply.calls[0].id, output: 'a.txt' },
    ]);
  });

  test('gets every item back as it came, but for reasoning that it could not look up', async () => {
    const reasoning = { type: 'reasoning', id: 'rs', summary: [] };
    const output = [
      { ...reasoning, encrypted_content: 'c2ln' },
      message('Looking', { phase: 'commentary' }),
      listing,
    ];
    const replies = [output, [reasoning, listing]].flatMap((items) => [
      stream(ended('completed', { output: items })),
      { text: 'Yes' },
    ]);
    const { ask, requests } = await start(replies, '/responses/');
    await ask(afterCall(await ask()));
    await ask(afterCall(await ask()));
    expect(requests[1].body.input.slice(1, -1)).toEqual(output);
    expect(requests[3].body.input.slice(1, -1)).toEqual([{ ...listing, id: undefined }]);
  });

  test.each([
    ['one piece', whole({ status: 'completed', error: null, output: [message('Half')] })],
    ['text that is only streamed', stream(piece, ended('completed', { output: [] }))],
    ['a last event with no blank line', stream(piece, lines(ended('completed')).trim())],
    [
      'an answer after commentary',
      stream(
        ended('completed', { output: [message('So', { phase: 'commentary' }), message('Half')] }),
      ),
    ],
  ])('%s is a whole answer', async (_name, reply) => {
    expect(await (await start([reply], '/responses')).ask()).toMatchObject({ text: 'Half' });
  });

  test.each([
    ['no ending', stream(piece, DONE), 'cut short', false],
    ['a cut', { text: 'Half', finish: 'max_output_tokens' }, 'early (max_output_tokens)', true],
    ['a filter', { text: 'Half', finish: 'content_filter' }, "The server's filter", true],
    ['an unknown reason', { text: 'Half', finish: 'unheard_of' }, '(unheard_of)', false],
    ['a failure', stream(piece, ended('failed', { error: { message: 'Gone' } })), '(Gone)', false],
    ['a failure with no words', stream(piece, ended('failed')), '(failed)', false],
    [
      'an error event',
      stream({ type: 'error', code: 'context_length_exceeded', message: 'Long' }),
      'longer context',
      true,
    ],
    ['a response that is not done', whole({ status: 'queued', output: [] }), '(queued)', false],
    [
      'half a call',
      stream(ended('completed', { output: [{ ...listing, status: 'incomplete' }] })),
      'incomplete',
      false,
    ],
    [
      'a refusal',
      stream(
        ended('completed', {
          output: [message('', { content: [{ type: 'refusal', refusal: 'No' }] })],
        }),
      ),
      'refused to answer (No)',
      true,
    ],
  ])('%s fails', async (_name, reply, words, isPermanent) => {
    expect(await (await start([reply], '/responses')).ask()).toEqual(failure(words, isPermanent));
  });
});

describe('a request that is turned down', () => {
  test.each([
    ['', rejected(400, 'Bad request'), 'response_format'],
    ['', rejected(500, 'Cannot use a grammar with tools'), 'response_format'],
    ['', rejected(422, 'Unknown field response_format'), 'response_format'],
    ['', rejected(400, 'Unknown field stream_options'), 'stream_options'],
    [
      '',
      rejected(400, 'Your organization must be verified to stream this model.'),
      'stream_options',
    ],
    ['/responses', rejected(400, 'Bad request'), 'text'],
    ['/responses', rejected(400, 'Encrypted content is not supported with this model.'), 'include'],
  ])('at "%s" with %j goes without %s from then on', async (path, refusal, field) => {
    const { ask, requests } = await start([refusal, { text: 'Yes' }], path);
    expect([(await ask({ schema })).text, (await ask({ schema })).text]).toEqual(['Yes', 'Yes']);
    const [first, ...later] = requests.map(({ body }) => Object.keys(body));
    const rest = first.filter((key) => key !== field);
    expect([first.length - rest.length, ...later]).toEqual([1, rest, rest]);
  });

  test('in every form fails', async () => {
    const { ask, requests } = await start([rejected(400, 'Unknown field')]);
    expect(await ask({ schema })).toMatchObject(failure('answered 400 Unknown field.', true));
    expect(requests).toHaveLength(3);
  });

  test.each([
    [
      { ...rejected(429, 'See your plan', 'insufficient_quota'), headers: { 'retry-after': '0' } },
      'no credit left',
    ],
    [rejected(402, 'Pay'), 'no credit left'],
    [rejected(400, 'Your credit balance is too low'), 'no credit left'],
    [rejected(400, 'Too much', 'context_length_exceeded'), 'do not fit its context'],
    [rejected(500, 'the request exceeds the available context size'), 'do not fit its context'],
    [
      whole({ message: "This model's maximum context length is 8192" }, 400),
      'do not fit its context',
    ],
  ])('with %j has its own remedy, and is not sent again', async (reply, words) => {
    const { ask, requests } = await start([reply]);
    expect(await ask({ schema })).toMatchObject(failure(words, true));
    expect(requests).toHaveLength(1);
  });

  test('is sent again after a short retry-after-ms, and a long one delays the retry', async () => {
    const limited = (headers) => ({
      status: 429,
      message: 'You exceeded your current quota',
      headers,
    });
    const { ask } = await start([
      limited({ 'retry-after-ms': '1.5', 'retry-after': '600' }),
      limited({ 'retry-after-ms': '45000' }),
    ]);
    expect(await ask()).toMatchObject({ isPermanent: false, retryAfterMs: 45_000 });
  });
});

test.each([
  ['https://models.example/v1', tools, true],
  ['http://localhost:11434/v1', tools, false],
  ['http://localhost:11434/v1', [], true],
])('%s, offered %j, gets the schema: %s', (baseUrl, offered, isSent) => {
  const body = new RequestForm({ baseUrl }, 'read').body({ messages: [], tools: offered, schema });
  const format = { type: 'json_schema', json_schema: { name: 'answer', strict: true, schema } };
  expect(body.response_format).toEqual(isSent ? format : undefined);
});

describe('a cut prompt', () => {
  /** Each step has a request's length, and the tokens counted. */
  function isCut(steps, origin = 'http://localhost:9') {
    const check = new CutCheck(origin);
    try {
      for (const [length, inputTokens, cachedTokens] of steps)
        check.requireWhole(
          { messages: [user('the '.repeat(length / 4))] },
          { inputTokens, cachedTokens },
        );
      return false;
    } catch ({ details }) {
      return details.code === 'PROMPT_CUT';
    }
  }

  test.each([
    ['a full context', [[24_000, 4096]], true],
    ['half a context', [[24_000, 2050]], true],
    ['far too few tokens', [[24_000, 2500]], true],
    [
      'dropped messages',
      [
        [12_000, 3600],
        [24_000, 3400],
      ],
      true,
    ],
    ['a usual count', [[24_000, 6100]], false],
    ['plain prose that is near a power of two', [[20_000, 4120]], false],
    ['cached tokens that are counted apart', [[24_000, 2000, 4000]], false],
    [
      'a conversation that grows',
      [
        [12_000, 3600],
        [12_100, 3500],
        [24_000, 6000],
      ],
      false,
    ],
    ['no count', [[24_000]], false],
  ])('%s: %j is one: %s', (_name, steps, expected) => expect(isCut(steps)).toBe(expected));

  test('is assumed of an Ollama that gives no count for more than its default', () => {
    const results = [12_000, 24_000].map((length) => isCut([[length]], 'http://localhost:11434'));
    expect(results).toEqual([false, true]);
  });
});

describe('doctor', () => {
  async function check(model, answer) {
    const server = createServer(({ headers }, response) => {
      const { status, body } = answer(headers);
      response.writeHead(status).end(body);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const runner = openAiRunner(
      { url: `http://127.0.0.1:${server.address().port}` },
      { model, apiKeyEnv: 'KEY' },
    );
    return checkRunner(runner, { env: { KEY: 'mine' } }).catch(
      ({ message }) => `Failed: ${message}`,
    );
  }
  const list = (id, keys?) => whole({ data: [{ id }, { id: 'other' }], ...keys });

  test("lists Anthropic's models with Anthropic's headers", async () => {
    const answer = (headers) =>
      headers['x-api-key'] === 'mine' && headers['anthropic-version'] && !headers.authorization
        ? list('big-20260101')
        : rejected(401, 'Invalid bearer token');
    expect(await check('big', answer)).toContain('serves big');
  });

  test.each([
    ['big', list('models/big'), /serves big/],
    ['big', list('big:latest'), /serves big/],
    ['a/big:nitro', list('a/big'), /serves a\/big/],
    ['big:8b', list('big:latest'), /^Failed.*Correct "model"/],
    ['big', list('small', { has_more: true }), /^http.*does not list big/],
    ['big', rejected(403, 'Missing scopes: api.model.read'), /^http.*does not let it list/],
    ['big', rejected(401, 'No'), /^Failed.*Check the key in KEY/],
  ])('looks for %s in %j', async (model, reply, expected) => {
    expect(await check(model, () => reply)).toMatch(expected);
  });
});
