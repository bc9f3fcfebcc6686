// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace, payloadOf } from '../support/dispatch';
import { startHost } from '../support/host';
import { bash, gate } from '../support/scratch';
import { githubToken, privateKey, token, tokenPattern } from '../support/secrets';

const hide = (keys?) => gate('hide', { trigger: 'PostToolUse', guard: 'secret-output', ...keys });
const result = (tool_response, line = 'grep -r key .') =>
  bash(line, { hook_event_name: 'PostToolUse', tool_response });
const printed = `one\nkey ${githubToken}\nthree`;
const hidden = 'one\nkey [REDACTED]\nthree';

test('it keeps the shape of a result, and leaves one without secrets alone', async () => {
  const hooks = { secretPatterns: [tokenPattern, '"pin":"?\\d+'], hooks: [hide()] };
  const { emit, history } = await startHost(hooks);
  expect(await emit(result({ stdout: 'fine', code: 0 }))).toEqual({});
  const picture = { type: 'image', source: { data: `AA/${token}/AA` } };
  const given = { lines: [printed, token], count: 2, user: { pin: 1234 }, picture };
  expect(await emit(result(given))).toEqual({
    updatedOutput: { ...given, lines: [hidden, '[REDACTED]'], user: { pin: '[REDACTED]' } },
    additionalContext: expect.stringContaining('never write the marker'),
  });
  expect(history()[1].rewrite.updatedOutput.lines).toEqual([hidden, '[REDACTED]']);
});

test('it excepts a command or a file only when that is all that the call does', async () => {
  const { emit } = await startHost([hide({ except: ['gh auth token', 'fixtures/**'] })]);
  const isHidden = async (line) => 'updatedOutput' in (await emit(result(printed, line)));
  const lines = [
    'gh auth token',
    'cat fixtures/a',
    'gh auth token; env',
    'cat fixtures/a; env',
    'env',
  ];
  expect(await Promise.all(lines.map(isHidden))).toEqual([false, false, true, true, true]);
});

test('it finds secrets across the pieces of a large result, and behind colours', async () => {
  const { emit } = await startHost([hide()]);
  const filler = 'an ordinary line\n'.repeat(960);
  const plain = `${filler}${privateKey}\n`.repeat(100);
  expect((await emit(result(plain))).updatedOutput).toBe(`${filler}[REDACTED]\n`.repeat(100));
  const marked = `${githubToken.slice(0, 4)}\x1b[31m${githubToken.slice(4)}\x1b[0m`;
  const { updatedOutput } = await emit(result(`${filler}${filler}${marked}`));
  expect(updatedOutput).toBe(`${filler}${filler}[REDACTED]`);
});

test('it gives way to its timeout, and then withholds the result', async () => {
  const { emit } = await startHost([hide({ timeoutMs: 1 })]);
  expect(await emit(result(`${printed}\n`.repeat(100_000)))).toEqual({
    decision: 'block',
    reason: expect.stringContaining('Timed out'),
  });
});

test('each agent gets the result in a form that it takes', async () => {
  const place = dispatchPlace([hide()]);
  const { dispatch } = place;
  const own = payloadOf('claude', 'PostToolUse.read', place).tool_response;
  const withContent = (content) => ({ ...own, file: { ...own.file, content, startLine: 40 } });
  const read = await dispatch('claude', 'PostToolUse.read', {
    tool_response: withContent(printed),
  });
  expect(read.hookSpecificOutput.updatedToolOutput).toEqual(withContent(hidden));
  expect(await dispatch('codex', 'PostToolUse', { tool_response: printed })).toMatchObject({
    decision: 'block',
    reason: hidden,
  });
  const gemini = await dispatch('gemini', 'AfterTool', { tool_response: { llmContent: printed } });
  expect([gemini.decision, gemini.reason.split('\n\n')[0]]).toEqual(['deny', hidden]);
  const tool_result = { result_type: 'success', text_result_for_llm: printed };
  const copilot = await dispatch('copilot', 'PostToolUse', { tool_result });
  expect(copilot.modifiedResult.textResultForLlm).toBe(hidden);
  expect((await cli(place, ['history', '--json'])).stdout).not.toContain(githubToken);
});

test('where a result cannot be replaced, the person is told', async () => {
  const { dispatch } = dispatchPlace([hide()]);
  const answer = await dispatch('claude', 'PostToolUseFailure', { error: printed });
  expect(answer.systemMessage).toMatch(/found a secret[^]*the agent saw it/);
  expect(JSON.stringify(answer)).not.toContain(githubToken);
});

test('a result is withheld while the guard’s file is invalid', async () => {
  const { dispatch } = dispatchPlace([hide({ oops: true })]);
  const { decision, reason } = await dispatch('codex', 'PostToolUse', { tool_response: printed });
  expect([decision, reason]).toEqual(['block', expect.stringContaining('could not run')]);
});
