// @module-tag linux
// What agents send passes the host by. bench/editor measures what that is worth.
import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { denial, dispatchPlace, enginesOf, headlessHosts } from '../support/dispatch';
import { startHost, statuses } from '../support/host';
import { pidsIn } from '../support/processes';
import { gate, until } from '../support/scratch';

const EVERYTHING = { depth: null, maxStringLength: null, maxArrayLength: null };

/** Two calls have been answered. The background run of one is held, and that of the other waits. */
async function withWaitingRuns() {
  const command = `echo $$ >> pids; ${until('go')}; cat >> events`;
  const place = dispatchPlace({
    concurrency: 1,
    hooks: [
      gate('guard', { trigger: 'PostToolUse', command: 'true' }),
      gate('audit', {
        trigger: 'PostToolUse',
        background: true,
        command,
        retry: { count: 1, delayMs: 0 },
      }),
    ],
  });
  const editor = await startHost(undefined, { stateRoot: place.state.at('agent-hooks') }, place);
  const finished = [];
  editor.host.onDidEnd(({ run }) => finished.push(run));
  const [word, variable] = [randomUUID(), randomUUID()];
  const tool_response = { stdout: `${'x'.repeat(1_000_000)}${word}` };
  for (const tool_use_id of ['one', 'two'])
    await place.dispatch(
      'claude',
      'PostToolUse',
      { tool_response, tool_use_id },
      { env: { MINE: variable } },
    );
  await pidsIn(place.work, 'pids', 1);
  const delivered = () =>
    place.work
      .lines('events')
      .map((line) => JSON.parse(line))
      .filter((event) => event.tool_output.includes(word))
      .map((event) => event.tool_use_id)
      .sort();
  return { ...editor, finished, delivered, hidden: new RegExp(`${word}|${variable}`) };
}

test('neither the host nor the disk holds a payload or its environment in the clear', async () => {
  const { host, finished, state, hidden } = await withWaitingRuns();
  await expect.poll(() => [host.runs.length, finished.length]).toEqual([2, 2]);
  expect(host.status().timings.enqueueMs).toBeGreaterThan(0);
  expect(inspect([host, finished], EVERYTHING)).not.toMatch(hidden);
  const files = state.list().filter((name) => statSync(state.at(name)).isFile());
  expect(files.filter((name) => state.read(name).length > 1_000_000)).toHaveLength(2);
  expect(files.filter((name) => hidden.test(state.read(name)))).toEqual([]);
  await host.dispose();
  expect(state.list().filter((name) => name.includes('payloads'))).toEqual([]);
});

test('waiting runs keep their whole events when the engine dies, and Run Again does too', async () => {
  const { host, work, settled, finished, delivered } = await withWaitingRuns();
  process.kill(host.status().enginePid, 'SIGKILL');
  await pidsIn(work, 'pids', 2);
  work.write('go');
  expect(statuses(await settled())).toEqual(Array(4).fill('succeeded'));
  expect(delivered()).toEqual(['one', 'two']);
  const run = finished.at(-1);
  await host.fireAgain(run, host.hookAt(run.hook.key));
  await settled();
  expect(delivered()).toHaveLength(3);
});

describe('a large call', () => {
  const tool_input = { command: 'ls', more: 'x'.repeat(2_000_000) };
  const size = gate('size', { module: 'size.mjs' });
  const SIZE = `export default ({ tool_input }) => ({ decision: 'block', reason: 'Got ' + tool_input.more.length });`;

  test('passes the host by', { tags: 'linux' }, async () => {
    const place = dispatchPlace([size]);
    place.work.write('size.mjs', SIZE);
    await place.dispatch('claude', 'Stop');
    const [host] = headlessHosts(place);
    const bytesRead = () =>
      Number(/rchar: (\d+)/.exec(readFileSync(`/proc/${host}/io`, 'utf8'))[1]);
    const before = bytesRead();
    expect(await place.dispatch('claude', 'PreToolUse', { tool_input })).toEqual(
      denial('Got 2000000'),
    );
    expect(bytesRead() - before).toBeLessThan(200_000);
    expect(await place.history()).toHaveLength(1);
  });

  test.each(['SIGKILL', 'SIGSTOP'])(
    'is blocked if the engine gets %s under it',
    { tags: 'slow' },
    async (signal) => {
      const place = dispatchPlace([
        gate('slow', { command: 'echo $$ > pid; sleep 300', timeoutMs: 300_000 }),
      ]);
      const answer = place.dispatch('claude', 'PreToolUse', { tool_input });
      await pidsIn(place.work, 'pid', 1);
      process.kill(enginesOf(place)[0], signal);
      expect(await answer).toEqual(denial('engine'));
    },
  );
});
