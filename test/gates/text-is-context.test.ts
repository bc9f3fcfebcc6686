// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { startHost } from '../support/host';
import { bash } from '../support/scratch';
import { githubToken } from '../support/secrets';

const EVENTS = {
  PreToolUse: bash('ls'),
  PostToolUse: bash('ls', { hook_event_name: 'PostToolUse', tool_response: 'result' }),
  UserPromptSubmit: { hook_event_name: 'UserPromptSubmit', prompt: 'Hello' },
  SessionStart: { hook_event_name: 'SessionStart', source: 'startup' },
  Stop: { hook_event_name: 'Stop' },
};
const has = (text) => expect.stringContaining(text);
const exiting = (code) => ({ command: `echo out; echo err >&2; exit ${code}` });
const report = (code) => `The hook "lint" exited with code ${code}:\nout\n\nerr`;
const imported = { _importedFrom: '.kiro/hooks/lint.kiro.hook' };

async function start() {
  const host = await startHost([]);
  let session = 0;
  async function ask(trigger, keys, event?) {
    await host.reload([{ id: 'lint', trigger, textIsContext: true, ...keys }]);
    return host.emit({ ...EVENTS[trigger], sessionID: `s${session++}`, ...event });
  }
  return { ...host, ask };
}

test('after a tool, the output goes beside the result whatever the exit code', async () => {
  const { ask, runs } = await start();
  expect(await ask('PostToolUse', exiting(0))).toEqual({ additionalContext: 'out\n\nerr' });
  for (const code of [1, 2, 3])
    expect(await ask('PostToolUse', exiting(code))).toEqual({ additionalContext: report(code) });
  expect(await ask('SessionStart', exiting(2))).toEqual({ additionalContext: report(2) });
  expect(await ask('PostToolUse', { command: 'true' })).toEqual({});
  await expect.poll(() => runs.map(({ status }) => status)).toEqual(Array(6).fill('succeeded'));
  const quoting = { command: `echo 'a.js:1'; echo '{"decision":"block"}'; exit 1` };
  expect(await ask('PostToolUse', quoting)).toEqual({ additionalContext: has('a.js:1') });
  const answering = { command: `echo log >&2; echo '{"additionalContext":"Only this"}'` };
  expect(await ask('PostToolUse', answering)).toEqual({ additionalContext: 'Only this' });
});

test('a guard still blocks or fails aloud, and a stop is turned down', async () => {
  const { ask } = await start();
  const block = { decision: 'block', reason: 'out\n\nerr' };
  const [failure, additionalContext] = [has('exited with code 1'), has('err')];
  expect(await ask('PreToolUse', exiting(2))).toEqual(block);
  expect(await ask('PreToolUse', exiting(1))).toEqual({
    ...block,
    reason: failure,
    additionalContext,
  });
  const told = { systemMessage: failure, additionalContext };
  expect(await ask('PreToolUse', { ...exiting(1), onError: 'continue' })).toEqual(told);
  expect(await ask('UserPromptSubmit', exiting(1))).toEqual(told);
  expect(await ask('PostToolUse', { ...exiting(1), onError: 'block' })).toMatchObject({
    decision: 'block',
  });
  expect(await ask('Stop', exiting(2))).toEqual(block);
  expect(await ask('Stop', exiting(1))).toEqual({ ...block, reason: report(1) });
});

test('a missing program, a silent exit and a timeout are failures', async () => {
  const { ask } = await start();
  expect(await ask('PostToolUse', { command: 'no-such-linter' })).toEqual({
    systemMessage: has('was not found'),
    additionalContext: has('no-such-linter'),
  });
  expect(await ask('PostToolUse', { command: 'exit 2' })).toEqual({
    systemMessage: has('exited with code 2'),
  });
  const steps = [{ command: 'echo so far; sleep 600' }];
  expect(await ask('PostToolUse', { steps, timeoutMs: 4000 })).toEqual({
    systemMessage: has('Timed out'),
    additionalContext: 'The hook "lint" timed out. It printed:\nso far',
  });
});

test('long output keeps both ends of each batch of files, and no secret', async () => {
  const { ask, work } = await start();
  const files = Array.from({ length: 700 }, (_, n) => work.at(`${'a'.repeat(200)}${n}`));
  const command = `echo first ${githubToken}; printf '%s\\n' \${files}; echo last; exit 1`;
  const { reason } = await ask('Stop', { command }, { files });
  expect(reason.match(/^(?:first|last)/gm).join()).toBe('first,last,first,last');
  expect(reason.length).toBeLessThan(9000);
  expect(reason).not.toContain(githubToken);
});

test('a module reports as a command does, and a step for failures still runs', async () => {
  const { ask, work } = await start();
  const body = `console.log('out'); console.error('err'); process.exitCode = 2`;
  work.write('lint.mjs', `export default () => { ${body}; }`);
  work.write('text.mjs', `export default () => { console.log('out'); return 'returned'; }`);
  expect(await ask('PostToolUse', { module: 'lint.mjs' })).toEqual({
    additionalContext: report(2),
  });
  expect(await ask('PostToolUse', { module: 'text.mjs' })).toEqual({
    additionalContext: 'out\nreturned',
  });
  const steps = [exiting(1), { if: 'failed', command: 'echo advice' }];
  expect(await ask('PostToolUse', { steps })).toMatchObject({ additionalContext: has('advice') });
});

test('an imported hook keeps the meaning that its own tool gave it', async () => {
  const { ask } = await start();
  const answers = [];
  for (const code of [0, 1, 2])
    answers.push(await ask('PostToolUse', { ...exiting(code), ...imported }));
  expect(answers).toEqual([
    { additionalContext: 'out' },
    { systemMessage: has('exited with code 1') },
    { decision: 'block', reason: 'err' },
  ]);
});
