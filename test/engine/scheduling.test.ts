// @module-tag posix
import { describe, expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../src/model/worker-settings';
import { createHost, hookIds, startHost, statuses } from '../support/host';
import { expectGone, pidsIn } from '../support/processes';
import { manual, onSave, scratch, until } from '../support/scratch';

const held = `echo $$ >> started; ${until('go')}`;
const names = (count) => Array.from({ length: count }, (_, n) => `${n}.txt`);

async function expectLoad({ host, work }, running, waiting) {
  await expect.poll(() => host.status()).toMatchObject({ running, waiting });
  await expect.poll(() => work.lines('started')).toHaveLength(running);
}

test('3.1 every enabled hook that matches is enqueued, even before the engine is up', async () => {
  const subject = createHost(
    scratch([
      onSave('all', { command: 'true' }),
      onSave('glob', { command: 'true', files: ['*.ts', '!*.test.ts'] }),
      onSave('matcher', { command: 'true', matcher: 'src/.*|lib' }),
      onSave('part-of-path', { command: 'true', matcher: 'src' }),
      onSave('other-glob', { command: 'true', files: '*.md' }),
      onSave('off', { command: 'true', enabled: false }),
      manual('other-trigger', { command: 'true' }),
    ]),
  );
  const loading = subject.host.load();
  await expect.poll(() => subject.saveListeners.size, { interval: 0 }).toBe(1);
  subject.save('src/a.ts');
  await loading;
  expect(hookIds(await subject.settled()).sort()).toEqual(['all', 'glob', 'matcher']);
});

describe('3.3 hooks run concurrently up to the limit', () => {
  test('7.5 a change of settings applies at once and loses no run', async () => {
    const subject = await startHost([onSave('it', { command: held })], { workers: { count: 1 } });
    for (const name of names(5)) subject.save(name);
    await expectLoad(subject, 1, 4);
    await subject.host.update({ workers: { ...DEFAULT_SETTINGS, count: 3, memoryMb: 128 } });
    await expectLoad(subject, 3, 2);
    subject.work.write('go');
    expect(statuses(await subject.settled())).toEqual(Array(5).fill('succeeded'));
  });

  test('7.5 idle workers are released', async () => {
    const { save, settled, work, runs } = await startHost([onSave('it', { module: 'm.mjs' })], {
      workers: { idleTimeoutMs: 0 },
    });
    work.write(
      'm.mjs',
      `import { appendFileSync, readFileSync } from 'node:fs';
      import { setTimeout } from 'node:timers/promises';
      import { threadId } from 'node:worker_threads';
      export default async () => {
        appendFileSync('met', 'x');
        while (readFileSync('met').length < 4) await setTimeout(10);
        return String(threadId);
      }`,
    );
    // Four runs wait for each other, so each round takes four threads.
    const threadsUsed = async () => {
      work.remove('met');
      for (const name of names(4)) save(name);
      await settled();
      return new Set(runs.map((run) => run.output)).size;
    };
    await expect.poll(threadsUsed).toBeGreaterThan(4);
  });
});

test('ten saves of a busy hook’s file make two runs, and the last sees the last content', async () => {
  const { host, work, settled } = await startHost([
    onSave('it', { command: `cat \${file}; ${held}` }),
  ]);
  for (let n = 1; n <= 10; n++) {
    const file_path = work.write('a', `v${n}`);
    await host.fire({ fields: { hook_event_name: 'FileSave', file_path } }, work.path);
    await expect.poll(() => work.lines('started')).toHaveLength(1);
  }
  work.write('go');
  expect((await settled()).map((run) => `${run.status} ${run.code ?? run.output}`)).toEqual([
    ...Array(8).fill('skipped RUN_SUPERSEDED'),
    'succeeded v1',
    'succeeded v10',
  ]);
});

describe('4.3 retries', () => {
  const retry = { count: 2, delayMs: 10 };

  test.each([
    ['a non-zero exit', { command: 'echo x >> tries; exit 3' }],
    ['an error', { module: 'm.cjs' }],
  ])('%s is retried up to the count, and the final failure is logged once', async (_name, keys) => {
    const { run, work, logged } = await startHost([manual('it', { ...keys, retry })]);
    work.write(
      'm.cjs',
      `module.exports = () => { require('fs').appendFileSync('tries', 'x\\n'); throw new Error('no') }`,
    );
    expect(await run('it')).toMatchObject({ status: 'failed', attempts: 3 });
    expect(work.lines('tries')).toHaveLength(3);
    expect(logged('HOOK_RETRY')).toHaveLength(2);
    expect(logged('HOOK_FAILED')).toMatchObject([
      { hook: 'it', message: expect.stringContaining('3 attempts') },
    ]);
  });

  test('a cancel is not retried, and ends the process', async () => {
    const { start, host, work, settled } = await startHost([
      manual('it', { command: held, retry }),
    ]);
    const [id] = await start('it');
    const pids = await pidsIn(work, 'started', 1);
    host.cancel({ code: 'RUN_CANCELLED', reason: 'Asked.' }, id);
    expect(await settled()).toMatchObject([
      { status: 'cancelled', attempts: 1, code: 'RUN_CANCELLED' },
    ]);
    await expectGone(pids);
  });
});
