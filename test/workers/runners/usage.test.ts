// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startHost } from '../../support/host';
import { startModelHost } from '../../support/model-host';
import { usageOf } from '../../support/model-protocols';
import { call } from '../../support/model-server';
import { manual, scratch } from '../../support/scratch';

const list = call('LS', { path: '.' });

test('usage is summed over requests, steps and attempts', async () => {
  const step = { prompt: 'Do it', runner: 'model' };
  const { run } = await startModelHost(
    [{ ...list, cost: 0.1 }, { text: 'One', cost: 0.2 }, list, { status: 500 }, { text: 'Two' }],
    { hooks: [manual('steps', { steps: [step, step], retry: { count: 1, delayMs: 0 } })] },
  );
  const { status, attempts, usage } = await run('steps');
  expect([status, attempts, usage]).toEqual(['succeeded', 2, { ...usageOf(4), costUsd: 0.3 }]);
});

test.each([
  ['fails', { text: 'Half', finish: 'length' }, 'failed', 2],
  ['is cancelled', { hang: true }, 'cancelled', 1],
])('a run that %s has what it used', async (_how, last, status, replies) => {
  const { run, host, model } = await startModelHost([list, last]);
  const ended = run('ask');
  await expect.poll(() => model.requests.length).toBe(2);
  if (last.hang) host.cancel({ code: 'RUN_CANCELLED', reason: 'Enough.' });
  expect(await ended).toMatchObject({ status, usage: usageOf(replies) });
});

test('an answer in one piece counts, but for figures that are none', async () => {
  const usage = { prompt_tokens: 7, completion_tokens: -1, cost: { total: 1 } };
  const body = JSON.stringify({ choices: [{ message: { content: 'Hi' } }], usage });
  const { run } = await startModelHost([{ status: 200, body }]);
  expect((await run('ask')).usage).toEqual({ inputTokens: 7 });
});

test('a server that refuses to be asked for usage is asked once', async () => {
  const body = '{"message":{"detail":[{"loc":["body","stream_options","include_usage"]}]}}';
  const { run, model } = await startModelHost([{ status: 422, body }, list, { text: 'Hi' }]);
  const { output, usage } = await run('ask');
  expect([output, usage]).toEqual(['Hi', undefined]);
  expect(model.requests.map((seen) => 'stream_options' in seen.body)).toEqual([true, false, false]);
});

test('a Copilot CLI that does not know the flag for usage still answers', async () => {
  const place = scratch();
  const path = place.root.write(
    'copilot',
    `#!/bin/sh
case "$*" in *--usage-output-file*) echo "error: unknown option '--usage-output-file'" >&2; exit 1 ;; esac
echo '{"type":"assistant.message","data":{"content":"Hi"}}'
echo '{"type":"result"}'`,
  );
  chmodSync(path, 0o755);
  const runners = { old: { type: 'copilot', path } };
  const hooks = [manual('ask', { prompt: 'Do it', runner: 'old' })];
  const { run } = await startHost({ runners, hooks }, {}, place);
  expect(await run('ask')).toMatchObject({ status: 'succeeded', output: 'Hi' });
});

test('a Copilot CLI that is stopped has what its file holds by then', async () => {
  const place = scratch();
  const path = place.root.write(
    'copilot',
    `#!/bin/sh
while [ "$1" != --usage-output-file ]; do shift; done
echo '{"modelMetrics":{"a":{"usage":{"inputTokens":7}}}}' > "$2"
touch begun; exec sleep 300`,
  );
  chmodSync(path, 0o755);
  const runners = { slow: { type: 'copilot', path } };
  const hooks = [manual('ask', { prompt: 'Do it', runner: 'slow' })];
  const { run, host } = await startHost({ runners, hooks }, {}, place);
  const ended = run('ask');
  await expect.poll(() => place.work.has('begun')).toBe(true);
  host.cancel({ code: 'RUN_CANCELLED', reason: 'Enough.' });
  expect(await ended).toMatchObject({ status: 'cancelled', usage: { inputTokens: 7 } });
});
