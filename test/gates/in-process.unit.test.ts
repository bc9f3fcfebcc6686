import { once } from 'node:events';
import { expect, test } from 'vitest';
import { FAILED, startInProcess } from '../support/in-process';
import { bash, gate, toolCall } from '../support/scratch';

const gates = (...ids) => ids.map((id) => gate(id, { module: 'gate.mjs' }));

test('a failing guard blocks the call, and the gates after it never run', async () => {
  const { emit, history } = await startInProcess(gates('first', 'broken', 'last'), ({ hook }) =>
    hook.id === 'broken' ? FAILED : undefined,
  );
  expect(await emit(bash('ls'))).toEqual({
    decision: 'block',
    reason: 'Blocked, because the hook "broken" failed. It failed.',
  });
  expect(history().map(({ hook, status }) => `${hook} ${status}`)).toEqual([
    'first succeeded',
    'broken failed',
  ]);
});

test('a host that stops under a call gives no answer, even if its gate may fail', async () => {
  const begun = [];
  const { emit, host } = await startInProcess(
    gates('slow', 'next').map((hook) => ({ ...hook, onError: 'continue' })),
    ({ hook }, stopped) => (begun.push(hook.id), once(stopped, 'abort')),
  );
  const answer = emit(bash('ls')).catch((error) => error.code);
  await expect.poll(() => begun).toEqual(['slow']);
  await host.dispose();
  expect([await answer, begun]).toEqual(['HOST_STOPPED', ['slow']]);
});

test('the wait for a worker is no part of a gate’s time', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { emit, host } = await startInProcess(
    [
      gate('holds', { matcher: 'Read', module: 'gate.mjs' }),
      gate('quick', { matcher: 'Bash', module: 'gate.mjs', timeoutMs: 50 }),
    ],
    ({ hook }) => (hook.id === 'holds' ? held : undefined),
    { workers: { gates: 1 } },
  );
  const answers = [emit(toolCall('Read', {}))];
  // Two events that are sent together can reach the queue in either order.
  await expect.poll(() => host.runs.map(({ progress }) => progress.state)).toEqual(['running']);
  answers.push(emit(bash('ls')));
  const waited = () => Date.now() - host.runs.find(({ hook }) => hook.id === 'quick')?.queuedAt;
  await expect.poll(waited).toBeGreaterThan(100);
  release();
  expect(await Promise.all(answers)).toEqual([{}, {}]);
});
