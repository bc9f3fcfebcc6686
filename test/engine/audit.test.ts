// @module-tag posix
// What a record says of the call behind it.
import { expect, test } from 'vitest';
import { denial, dispatchPlace, headlessHosts } from '../support/dispatch';
import { gate, says, until } from '../support/scratch';
import { githubToken, token, tokenPattern } from '../support/secrets';

const passes = (id, keys?) => gate(id, { command: 'true', ...keys });

test('gates and background hooks name the agent, its session and its arguments', async () => {
  const place = dispatchPlace([
    passes('log', { background: true }),
    gate('guard', says({ decision: 'block', reason: 'No' })),
  ]);
  const tool_input = { command: `NPM_TOKEN=${githubToken} npm publish` };
  await place.dispatch('claude', 'PreToolUse', { session_id: 'one', tool_input });
  const audit = {
    source: 'claude',
    session: 'one',
    toolInput: { command: 'NPM_TOKEN=[REDACTED] npm publish' },
  };
  await expect.poll(place.history).toMatchObject([audit, audit]);
});

test('a gate whose host is killed is recorded with its call', { tags: 'slow' }, async () => {
  const place = dispatchPlace([gate('slow', { command: `touch begun; ${until('go')}` })]);
  const call = { session_id: 'one', tool_input: { command: `echo ${githubToken}` } };
  const answered = place.dispatch('claude', 'PreToolUse', call);
  await expect.poll(() => place.work.has('begun')).toBe(true);
  for (const pid of headlessHosts(place)) process.kill(pid, 'SIGKILL');
  await answered;
  await expect.poll(place.history).toContainEqual(
    expect.objectContaining({
      status: 'cancelled',
      code: 'HOST_STOPPED',
      session: 'one',
      toolInput: { command: 'echo [REDACTED]' },
    }),
  );
});

test('a call that an invalid hook file blocks is recorded, and one that it lets by is not', async () => {
  const place = dispatchPlace([passes('guard', { timeoutMs: 'soon' })]);
  const call = { session_id: 'one', tool_input: { command: 'npm publish' } };
  expect(await place.dispatch('claude', 'PreToolUse', call)).toEqual(denial('invalid'));
  await place.dispatch('claude', 'Stop');
  expect(await place.history()).toMatchObject([
    {
      hook: '(no gate)',
      hookFile: place.work.at('.kiro/hooks.json'),
      status: 'skipped',
      decision: 'block',
      code: 'CONFIG_INVALID',
      session: 'one',
      toolInput: { command: 'npm publish' },
    },
  ]);
});

test('while the invalid file’s secret patterns are missing too, the arguments are left out', async () => {
  const place = dispatchPlace({ secretPattern: [tokenPattern], hooks: [passes('guard')] });
  await place.dispatch('claude', 'PreToolUse', { tool_input: { command: `echo ${token}` } });
  const records = await place.history();
  expect(records).toMatchObject([{ source: 'claude', subject: 'Bash', code: 'CONFIG_INVALID' }]);
  expect(JSON.stringify(records)).not.toContain(token);
});

test('a client that blocks a call itself stores nothing that the agent sent', async () => {
  const place = dispatchPlace([passes('guard')]);
  const input = `{"tool_name": "${githubToken}`;
  expect(await place.dispatch('claude', 'PreToolUse', {}, { input })).toEqual(denial('JSON'));
  const records = await place.history();
  expect(records).toMatchObject([{ source: 'claude', decision: 'block', code: 'EVENT_DROPPED' }]);
  expect(JSON.stringify(records)).not.toContain(githubToken);
});
