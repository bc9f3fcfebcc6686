// @module-tag posix
import { expect, test } from 'vitest';
import { hookIds, startHost } from '../support/host';
import { startModelHost } from '../support/model-host';
import { call, toolResults } from '../support/model-server';
import { expectGone, pidsIn } from '../support/processes';
import { bash, gate, manual, says, scratch, toolCall, until } from '../support/scratch';
import { githubToken } from '../support/secrets';

const moduleGate = (work, id, body, keys?) => {
  work.write(`${id}.mjs`, `export default async (event) => { ${body} };`);
  return gate(id, { module: `${id}.mjs`, ...keys });
};

test('6.2 gates rewrite in declared order, each seeing the one before', async () => {
  const place = scratch();
  const appends = (word) =>
    moduleGate(
      place.work,
      word,
      `return { updatedInput: { command: event.tool_input.command + ' ${word}' } };`,
    );
  const { emit } = await startHost([appends('one'), appends('two')], {}, place);
  expect(await emit(bash('echo'))).toEqual({ updatedInput: { command: 'echo one two' } });
});

test.each([
  ['true', {}],
  ['echo all is well', {}],
  [
    `printf 'checking...{\\n "decision": "block",\\n "reason": "No"\\n}'`,
    { decision: 'block', reason: 'No' },
  ],
  [
    `echo checking; echo '{"decision":"block",}'`,
    { decision: 'block', reason: expect.stringContaining('not valid JSON') },
  ],
  [
    `echo '{"decison":"block"}'`,
    { decision: 'block', reason: expect.stringContaining('Did you mean "decision"') },
  ],
  ['echo block', { decision: 'block', reason: expect.stringContaining('it must answer') }],
  [`echo checking; echo '{"decision":"block","reason":"No"}'`, { decision: 'block', reason: 'No' }],
  ['echo Not that >&2; exit 2', { decision: 'block', reason: 'Not that' }],
  ['exit 2', { decision: 'block', reason: 'The hook "it" objected.' }],
  ['exit 1', { decision: 'block', reason: expect.stringMatching(/"it" failed.*code 1/) }],
  [
    `echo '{"decision":'`,
    { decision: 'block', reason: expect.stringMatching(/"it" failed.*not valid JSON/) },
  ],
  [
    `echo '{"decision":"blok"}'`,
    { decision: 'block', reason: expect.stringContaining('block, ask or allow') },
  ],
  [
    `echo '{"updatedInput":"ls"}'`,
    { decision: 'block', reason: expect.stringContaining('must be an object') },
  ],
])('6.1 the script `%s` answers %j', async (command, answer) => {
  const { emit } = await startHost([gate('it', { command })]);
  expect(await emit(bash('ls'))).toEqual(answer);
});

test('a gate sees and rewrites secrets as they are, but its words and its record are redacted', async () => {
  const place = scratch();
  const body = `const { command } = event.tool_input; return { decision: 'ask', reason: command, additionalContext: command, updatedInput: { command: command + '!' } };`;
  const { emit, history, log } = await startHost([moduleGate(place.work, 'echo', body)], {}, place);
  expect(await emit(bash(githubToken))).toEqual({
    decision: 'ask',
    reason: '[REDACTED]',
    additionalContext: '[REDACTED]',
    updatedInput: { command: `${githubToken}!` },
  });
  expect(history()).toHaveLength(1);
  expect(JSON.stringify(history()) + log()).not.toContain(githubToken);
});

test.each([
  ['throws', 'throw new Error("Oops")', 'failed'],
  ['spins', 'for (;;);', 'timedOut'],
  ['returns false', 'return false', 'failed'],
  ['kills the engine', 'process.kill(process.pid, "SIGKILL"); for (;;);', 'interrupted'],
])(
  'a guard blocks the call by name when it %s, every time',
  { tags: 'slow' },
  async (_how, body, status) => {
    const place = scratch();
    const { emit, runs } = await startHost(
      [moduleGate(place.work, 'guard', body, { timeoutMs: 1500 })],
      {},
      place,
    );
    for (let n = 0; n < 3; n++) {
      // To a program, gates that are unavailable are a rejection.
      const refusal = ({ message }) => ({ decision: 'block', reason: message });
      expect(await emit(bash('ls')).catch(refusal)).toEqual({
        decision: 'block',
        reason: expect.stringContaining('"guard"'),
      });
    }
    const own = () => runs.filter(({ hook }) => hook === 'guard');
    await expect.poll(own).toMatchObject(Array(3).fill({ status, decision: 'block' }));
  },
);

test('a gate answers while every background worker is busy', async () => {
  const { emit, start, work, host } = await startHost(
    [
      manual('hog', { command: `echo $$ > pid; ${until('go')}` }),
      gate('guard', says({ decision: 'ask' })),
    ],
    { workers: { count: 1 } },
  );
  await start('hog');
  const pids = await pidsIn(work, 'pid', 1);
  expect((await emit(bash('ls'))).decision).toBe('ask');
  expect(host.status().running).toBe(1);
  work.write('go');
  await expectGone(pids);
});

test('6.4 a workspace’s gates run before the global ones, Kition’s after ours', async () => {
  const place = scratch();
  const kition = (word) =>
    JSON.stringify({
      PreToolUse: [
        {
          matcher: 'Bash',
          hooks: [
            {
              type: 'command',
              command: `echo '{"additionalContext":"${word}"}'`,
              timeout_ms: 3000,
            },
          ],
        },
      ],
    });
  place.home.write('.kition/hooks.json', kition('4'));
  place.home.writeHooks([gate('mine', { additionalContext: '3' })]);
  place.work.write('.kition/hooks.json', kition('2'));
  const { emit, host } = await startHost([gate('ours', { additionalContext: '1' })], {}, place);
  expect((await emit(bash('ls'))).additionalContext).toBe('1\n\n2\n\n3\n\n4');
  await host.update({ isTrusted: false });
  expect((await emit(bash('ls'))).additionalContext).toBe('3\n\n4');
});

test('6.3 a Kition script runs as written, and a fault in its file has a line', async () => {
  const place = scratch();
  const command = 'file=mine; printf \'{"decision":"block","reason":"%s"}\' ${file}';
  place.work.write('.kition/hooks.json', JSON.stringify({ PreToolUse: { Bash: command } }));
  const { emit, log, work, host } = await startHost(undefined, {}, place);
  expect(await emit(bash('ls'))).toEqual({ decision: 'block', reason: 'mine' });
  expect(await emit(toolCall('Read', {}))).toEqual({});
  work.write(
    '.kition/hooks.json',
    '{\n"PreToolUse": [{\n"matcher": "(?<=a)b", "hooks": [{ "command": "true" }] }] }',
  );
  await host.load();
  work.write('.kition/hooks.json', '{\n"PreToolUze": [] }');
  await host.load();
  expect(log()).toMatch(
    /hooks.json:3:12: The matcher uses a look-behind[^]*:2:1: Unknown event "PreToolUze". Did you mean "PreToolUse"/,
  );
});

test('6.2 a result is replaced in turn, and 5.5 a notification is matched by its type', async () => {
  const { emit, runs } = await startHost([
    gate('hide', { trigger: 'PostToolUse', ...says({ updatedOutput: 'hidden' }) }),
    gate('tell', { trigger: 'PostToolUse', additionalContext: 'Was ${event.tool_output}' }),
    gate('errors', { trigger: 'Notification', matcher: 'error|warning', command: 'true' }),
  ]);
  const answer = await emit(bash('ls', { hook_event_name: 'PostToolUse', tool_response: 'real' }));
  expect(answer).toEqual({ updatedOutput: 'hidden', additionalContext: 'Was hidden' });
  for (const notification_type of ['info', 'error'])
    await emit({ hook_event_name: 'Notification', notification_type });
  expect(hookIds(runs)).toEqual(['hide', 'tell', 'errors']);
});

test('our own file tools pass through the gates', async () => {
  const place = scratch();
  for (const name of ['secret', 'a', 'b']) place.work.write(name, `text of ${name}`);
  const hooks = [
    gate('no', { files: 'secret', ...says({ decision: 'block', reason: 'Not that' }) }),
    gate('swap', { files: 'a', ...says({ updatedInput: { file_path: 'b' } }) }),
    gate('custom', { matcher: 'Weather', ...says({ result: 'Sunny' }) }),
    gate('after', {
      trigger: 'PostToolUse',
      additionalContext: 'Call ${event.context.toolCallsThisTurn}',
    }),
  ];
  const replies = [
    call('Read', { file_path: 'secret' }),
    call('Read', { file_path: 'a' }),
    call('Weather', {}),
    { text: 'Done' },
  ];
  const { run, model } = await startModelHost(replies, {
    hooks,
    place,
    options: { workers: { count: 1 } },
  });
  expect((await run('ask')).status).toBe('succeeded');
  expect(toolResults(model)).toEqual(['Error: Not that', 'text of b\n\nCall 2', 'Sunny']);
});
