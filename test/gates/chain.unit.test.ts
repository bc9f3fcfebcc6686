// @module-tag posix
import { symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { ACTION, asSaid, heldAttempts } from '../support/attempts';
import { statuses } from '../support/host';
import { FAILED, startInProcess } from '../support/in-process';
import { bash, gate, says, toolCall } from '../support/scratch';

const numbered = (answers, keys?) =>
  answers.map((answer, n) => gate(`g${n}`, { ...says(answer), ...keys }));

test('6.2 a gate does not begin until the one before it has answered', async () => {
  const { attempt, begun, release } = heldAttempts('slow');
  const { emit, host } = await startInProcess(
    [gate('slow', ACTION), gate('fast', ACTION)],
    attempt,
  );
  const answer = emit(bash('ls'));
  await expect.poll(() => host.status()).toMatchObject({ running: 1, waiting: 0 });
  expect(begun).toEqual(['slow']);
  release();
  expect([await answer, begun]).toEqual([{}, ['slow', 'fast']]);
});

test('a rewrite cannot lead a call past a later guard on files, and neither can a link', async () => {
  const guard = gate('guard', { files: '.env', ...says({ decision: 'block' }) });
  const move = gate('move', { files: 'a', ...says({ updatedInput: { file_path: '.env' } }) });
  const { emit, work } = await startInProcess([move, guard], asSaid);
  symlinkSync(work.write('.env'), work.at('link'));
  const decisions = [];
  for (const file_path of ['a', 'link', 'b'])
    decisions.push((await emit(toolCall('Read', { file_path }))).decision);
  expect(decisions).toEqual(['block', 'block', undefined]);
});

test.each([
  [
    [{ decision: 'allow' }, { decision: 'ask', reason: 'Sure?' }, { decision: 'allow' }],
    { decision: 'ask', reason: 'Sure?' },
  ],
  [[{ decision: 'ask' }, { result: 7 }], { result: 7 }],
  [
    [
      { result: 7, updatedInput: {} },
      { decision: 'deny', reason: 'No' },
    ],
    { decision: 'block', reason: 'No' },
  ],
  [
    [{ additionalContext: 'One' }, { additionalContext: 'Two' }],
    { additionalContext: 'One\n\nTwo' },
  ],
  [
    [{ continue: false, stopReason: 'Enough' }, { decision: 'allow' }],
    { decision: 'allow', continue: false, reason: 'Enough' },
  ],
  [
    [{ hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: 'No' } }],
    { decision: 'block', reason: 'No' },
  ],
  [[{ decision: 'block' }], { decision: 'block', reason: 'The hook "g0" objected.' }],
])('the answers %j merge to %j', async (answers, merged) => {
  const { emit } = await startInProcess(numbered(answers), asSaid);
  expect(await emit(bash('ls'))).toEqual(merged);
});

test('a block ends the chain, is not retried, and is in the history; background hooks still run', async () => {
  const { emit, settled, history } = await startInProcess(
    [
      gate('first', says({})),
      gate('no', { ...says({ decision: 'block', reason: 'No' }), retry: { count: 2 } }),
      gate('never', says({})),
      gate('audit', { command: 'true', background: true }),
    ],
    asSaid,
  );
  await emit(bash('ls'));
  await settled();
  const byHook = Object.fromEntries(history().map((run) => [run.hook, run]));
  expect(Object.keys(byHook).sort()).toEqual(['audit', 'first', 'no']);
  expect(byHook.no).toMatchObject({
    status: 'succeeded',
    decision: 'block',
    reason: 'No',
    attempts: 1,
    subject: 'Bash',
  });
  expect([byHook.first.decision, byHook.audit.decision]).toEqual(['allow', undefined]);
});

test.each([
  [undefined, 'must be an object'],
  [{ hook_event_name: 'PreToolUze' }, 'Did you mean "PreToolUse"'],
  [{ hook_event_name: 'PreToolUse' }, '"tool_name" to be a string'],
  [toolCall('Bash', 'ls'), '"tool_input" to be an object'],
  [{ hook_event_name: 'Stop', big: 'x'.repeat(17_000_000) }, 'over 16 MB'],
])('emit refuses bad event %#', async (event, message) => {
  await expect((await startInProcess([], asSaid)).emit(event)).rejects.toThrow(message);
});

test('a guard’s globs reach files outside the folder, and a folder that a tool searches', async () => {
  const files = ['.env', '~/.ssh', '/etc/shadow', 'secrets/', 'src/*.ts', '*/*/wide'];
  const { emit, work } = await startInProcess(
    [gate('guard', { files, ...says({ decision: 'block' }) })],
    asSaid,
  );
  work.child('secrets');
  const blocked = ['../other/.env', `${homedir()}/.ssh/id`, '/etc/shadow', 'secrets'];
  for (const path of [...blocked, '../src/a.ts', '/etc/hosts', '/etc/wide', '.']) {
    expect([path, (await emit(toolCall('Grep', { path }))).decision]).toEqual([
      path,
      blocked.includes(path) ? 'block' : undefined,
    ]);
  }
});

test('a guard that fails is passed over, and the person told, with "onError": "continue" and after the tool', async () => {
  const { emit, runs } = await startInProcess(
    [
      gate('soft', { command: 'false', onError: 'continue' }),
      gate('next', says({ additionalContext: 'Reached' })),
      gate('after', { trigger: 'PostToolUse', command: 'false' }),
    ],
    (plan) => (plan.hook.id === 'next' ? asSaid(plan) : FAILED),
  );
  expect(await emit(bash('ls'))).toEqual({
    additionalContext: 'Reached',
    systemMessage: expect.stringMatching(/"soft", which failed.*It failed/),
  });
  expect(await emit(bash('ls', { hook_event_name: 'PostToolUse' }))).toEqual({
    systemMessage: expect.stringContaining('"after"'),
  });
  expect(statuses(runs)).toEqual(['failed', 'succeeded', 'failed']);
});

test('a stop is blocked at most 5 times in a row, and context keeps an agent going once', async () => {
  const { emit, logged, reload } = await startInProcess(
    [gate('more', { trigger: 'Stop', ...says({ decision: 'block', reason: 'More' }) })],
    asSaid,
  );
  const stops = async (count) => {
    let marks = '';
    for (let n = 0; n < count; n++) {
      marks += (await emit({ hook_event_name: 'Stop' })).decision === 'block' ? 'b' : '.';
      await emit({ hook_event_name: 'UserPromptSubmit', prompt: 'More' });
    }
    return marks;
  };
  expect(await stops(6)).toBe('bbbbb.');
  expect(logged('STOP_LIMIT')).toHaveLength(1);
  await reload([gate('more', { trigger: 'Stop', ...says({ additionalContext: 'More' }) })]);
  expect(await stops(4)).toBe('b.b.');
});

test('a block past that limit is told to the record, the person and the background hooks', async () => {
  const seen = [];
  const { emit, logged, settled } = await startInProcess(
    [
      gate('more', { trigger: 'Stop', ...says({ decision: 'block', reason: 'Tests fail' }) }),
      gate('done', { trigger: 'Stop', background: true, ...says({}) }),
    ],
    (plan) => (plan.hook.background ? void seen.push(plan.event.objection) : asSaid(plan)),
  );
  for (let n = 0; n < 5; n++) await emit({ hook_event_name: 'Stop' });
  const objecting = expect.stringContaining('still object: Tests fail');
  expect(await emit({ hook_event_name: 'Stop' })).toEqual({ systemMessage: objecting });
  await expect.poll(() => seen).toEqual(['Tests fail']);
  const records = (await settled()).filter(({ hook }) => hook === 'more');
  expect(records.map(({ code }) => code)).toEqual([...Array(5).fill(undefined), 'STOP_LIMIT']);
  expect(records[5]).toMatchObject({ decision: 'block', reason: objecting });
  expect(logged('STOP_LIMIT')).toMatchObject([{ message: objecting }]);
});

test('context keeps an agent going once even after another gate has blocked', async () => {
  const stop = (answer) => [gate('it', { trigger: 'Stop', ...says(answer) })];
  const { emit, reload } = await startInProcess(stop({ decision: 'block' }), asSaid);
  await emit({ hook_event_name: 'Stop' });
  await reload(stop({ additionalContext: 'News' }));
  expect(await emit({ hook_event_name: 'Stop' })).toEqual({ decision: 'block', reason: 'News' });
  expect(await emit({ hook_event_name: 'Stop' })).toEqual({});
});
