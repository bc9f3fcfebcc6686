// @module-tag posix
// @module-tag slow
import { setTimeout } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { startHost } from '../support/host';
import { pidsIn } from '../support/processes';
import { manual, scratch, until } from '../support/scratch';

const TIMEOUT_MS = 2000;
const WAITING = `import fs from 'node:fs'; import { setTimeout } from 'node:timers/promises';
  export default async () => { fs.writeFileSync('pids', process.pid + '\\n'); while (!fs.existsSync('go')) await setTimeout(10); await setTimeout(100) }`;

describe.each([
  [
    'a command that ends meanwhile',
    { command: `echo $PPID > pids; ${until('go')}; exit 3` },
    1,
    'failed',
  ],
  [
    'a command that sleeps too',
    { command: `printf '%s\\n' $PPID -$$ > pids; ${until('go')}; sleep 0.5` },
    2,
    'succeeded',
  ],
  ['a module', { module: 'it.mjs' }, 1, 'succeeded'],
  ['a command that never ends', { command: 'echo $PPID > pids; sleep 300' }, 1, 'timedOut'],
])('when the machine sleeps past the timeout', (name, keys, count, status) => {
  test(`${name} ends as ${status}`, async () => {
    const { run, work } = await startHost([manual('it', { ...keys, timeoutMs: TIMEOUT_MS })]);
    work.write('it.mjs', WAITING);
    const record = run('it');
    const pids = await pidsIn(work, 'pids', count);
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    work.write('go');
    // This pause is the sleep itself.
    await setTimeout(TIMEOUT_MS + 200);
    for (const pid of pids) process.kill(pid, 'SIGCONT');
    expect((await record).status).toBe(status);
  });
});

/** A host whose workers run this code as they start. */
function withWorkerStart(code) {
  const place = scratch();
  const script = `if (!require('node:worker_threads').isMainThread) { ${code} }`;
  vi.stubEnv('NODE_OPTIONS', `--require "${place.root.write('start.cjs', script)}"`);
  onTestFinished(() => void vi.unstubAllEnvs());
  return startHost([manual('it', { command: 'true', timeoutMs: 1500 })], {}, place);
}
const block = (ms) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms})`;

test("a worker's start is not the hook's time", async () => {
  const { run } = await withWorkerStart(block(2500));
  expect((await run('it')).status).toBe('succeeded');
});

test.each([
  ['throws', 'throw new Error("No room")', /could not start.*No room/],
  ['hangs', block(Infinity), /No worker started/],
])('a worker that %s as it starts fails the run with the cause', async (how, code, reason) => {
  const { run } = await withWorkerStart(code);
  for (let n = 0; n < (how === 'throws' ? 3 : 1); n++)
    expect(await run('it')).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching(reason),
    });
});
