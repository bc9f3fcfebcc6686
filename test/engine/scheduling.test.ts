// @module-tag posix
import { describe, expect, test } from 'vitest';
import { retryDelay } from '../../src/engine/scheduling/retry';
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
  test.each([
    ['4 by default', {}, {}, {}, 4],
    ['the file’s concurrency', { concurrency: 2 }, {}, {}, 2],
    ['the hook’s own', {}, { concurrency: 3 }, {}, 3],
    ['7.5 the setting, over the file', { concurrency: 2 }, {}, { count: 5 }, 5],
  ])('%s', async (_name, file, keys, workers, limit) => {
    const subject = await startHost(
      { ...file, hooks: [onSave('it', { command: held, ...keys })] },
      { workers },
    );
    for (const name of names(7)) subject.save(name);
    await expectLoad(subject, limit, 7 - limit);
    subject.work.write('go');
    expect(statuses(await subject.settled())).toEqual(Array(7).fill('succeeded'));
  });

  test('the largest concurrency of all files wins', async () => {
    const place = scratch();
    place.home.writeHooks({ concurrency: 6 });
    const { host } = await startHost(
      { concurrency: 2, hooks: [manual('it', { command: 'true' })] },
      {},
      place,
    );
    expect(host.hooks()[0].concurrency).toBe(6);
  });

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
      `import { threadId } from 'node:worker_threads';
      export default () => new Promise((done) => setTimeout(done, 200, String(threadId)))`,
    );
    const threadsUsed = async () => {
      for (const name of names(4)) save(name);
      await settled();
      return new Set(runs.map((run) => run.output)).size;
    };
    await expect.poll(threadsUsed).toBeGreaterThan(4);
  });

  test('waiting does not count against the timeout, and one hook’s burst does not starve another', async () => {
    const { save, start, settled } = await startHost({
      concurrency: 1,
      hooks: [
        onSave('burst', { command: 'sleep 0.4', timeoutMs: 2000 }),
        manual('other', { command: 'true' }),
      ],
    });
    for (const name of names(7)) save(name);
    await start('other');
    const runs = await settled();
    expect(statuses(runs)).toEqual(Array(8).fill('succeeded'));
    expect(hookIds(runs).indexOf('other')).toBeLessThan(7);
  });
});

describe('a busy hook', () => {
  async function saveDuringRun(keys, saves) {
    const command = `cat \${file}; ${held}`;
    const subject = await startHost([onSave('it', { command, ...keys })]);
    const { host, work } = subject;
    for (let n = 1; n <= saves; n++) {
      await host.fire(
        { fields: { hook_event_name: 'FileSave', file_path: work.write('a', `v${n}`) } },
        work.path,
      );
      await expect
        .poll(() => work.lines('started'))
        .toHaveLength(keys.onBusy === 'restart' ? n : 1);
    }
    work.write('go');
    return (await subject.settled()).map((run) => `${run.status} ${run.code ?? run.output}`);
  }

  test('ten saves make two runs, and the last sees the last content', async () => {
    expect(await saveDuringRun({}, 10)).toEqual([
      ...Array(8).fill('skipped RUN_SUPERSEDED'),
      'succeeded v1',
      'succeeded v10',
    ]);
  });

  test('"restart" cancels the run', async () => {
    expect(await saveDuringRun({ onBusy: 'restart' }, 2)).toEqual([
      'cancelled RUN_SUPERSEDED',
      'succeeded v2',
    ]);
  });

  test('"skip" drops the event', async () => {
    expect(await saveDuringRun({ onBusy: 'skip' }, 2)).toEqual([
      'skipped HOOK_BUSY',
      'succeeded v1',
    ]);
  });
});

test('a debounced run is enqueued at once, and starts after the quiet', async () => {
  const { save, settled, host } = await startHost([
    onSave('it', { command: 'true', debounceMs: 1500 }),
  ]);
  for (let n = 0; n < 3; n++) save('a');
  await expect.poll(() => host.status().waiting).toBe(1);
  const runs = await settled();
  expect(statuses(runs)).toEqual(['skipped', 'skipped', 'succeeded']);
  expect(Date.parse(runs[2].startedAt) - Date.parse(runs[2].queuedAt)).toBeGreaterThan(1400);
});

test('Save All on 200 files runs each once', async () => {
  const { save, settled, history } = await startHost([
    onSave('it', { command: 'printf %s ${fileBasename}' }),
  ]);
  for (const name of names(200)) save(name);
  expect((await settled()).map((run) => run.output).sort()).toEqual(names(200).sort());
  expect(history()).toHaveLength(200);
});

test('7.5 past queue.max, runs are recorded as skipped', async () => {
  const subject = await startHost([onSave('it', { command: held })], {
    workers: { count: 1, queueMax: 2 },
  });
  for (const name of names(5)) subject.save(name);
  await expect
    .poll(() => subject.runs.map((run) => run.code))
    .toEqual(['QUEUE_FULL', 'QUEUE_FULL']);
  await expectLoad(subject, 1, 2);
});

describe('4.3 retries', () => {
  const retry = { count: 2, delayMs: 10 };

  test.each([
    ['a non-zero exit', { command: 'echo x >> tries; exit 3' }, 'failed'],
    ['an error', { module: 'm.cjs' }, 'failed'],
    ['a timeout', { command: 'sleep 300', timeoutMs: 200 }, 'timedOut'],
  ])(
    '%s is retried up to the count, and the final failure is logged once',
    async (_n, keys, status) => {
      const { run, work, logged } = await startHost([manual('it', { ...keys, retry })]);
      work.write(
        'm.cjs',
        `module.exports = () => { require('fs').appendFileSync('tries', 'x\\n'); throw new Error('no') }`,
      );
      expect(await run('it')).toMatchObject({ status, attempts: 3 });
      expect(status === 'failed' ? work.lines('tries') : logged('HOOK_TIMEOUT')).toHaveLength(3);
      expect(logged('HOOK_RETRY')).toHaveLength(2);
      expect(logged('HOOK_FAILED')).toMatchObject([
        { hook: 'it', message: expect.stringContaining('3 attempts') },
      ]);
    },
  );

  test('a success ends them', async () => {
    const command = '[ -e tried ] || { touch tried; exit 1; }';
    const { run, logged } = await startHost([manual('it', { command, retry })]);
    expect(await run('it')).toMatchObject({ status: 'succeeded', attempts: 2 });
    expect(logged('HOOK_FAILED')).toEqual([]);
  });

  test.each([
    ['exponential', [100, 200, 400, undefined]],
    ['fixed', [100, 100, 100, undefined]],
  ])('%s backoff', (backoff, delays) => {
    const policy = { count: 3, delayMs: 100, backoff };
    expect([1, 2, 3, 4].map((n) => retryDelay(policy, n, { status: 'failed' }))).toEqual(delays);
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

describe.each([
  ['disabled', (hook) => [{ ...hook, enabled: false }]],
  ['removed', () => []],
])('a hook that is %s', (_name, change) => {
  test('does not start the run that waits', async () => {
    const [blocker, hook] = [
      manual('blocker', { command: held }),
      manual('it', { command: 'touch ran' }),
    ];
    const { start, reload, work, settled } = await startHost({
      concurrency: 1,
      hooks: [blocker, hook],
    });
    await start('blocker');
    await start('it');
    await reload({ concurrency: 1, hooks: [blocker, ...change(hook)] });
    work.write('go');
    expect(await settled()).toContainEqual(
      expect.objectContaining({ hook: 'it', status: 'cancelled', code: 'HOOK_DISABLED' }),
    );
    expect(work.has('ran')).toBe(false);
  });

  test('does not start the retry that is due, which held no worker', async () => {
    const hook = manual('it', {
      command: 'echo x >> tries; exit 1',
      retry: { count: 1, delayMs: 600_000 },
    });
    const other = manual('other', { command: 'true' });
    const { start, run, reload, work, settled, logged } = await startHost({
      concurrency: 1,
      hooks: [hook, other],
    });
    await start('it');
    await expect.poll(() => logged('HOOK_RETRY')).toHaveLength(1);
    await run('other');
    await reload(change(hook));
    expect((await settled())[1]).toMatchObject({
      status: 'cancelled',
      attempts: 1,
      code: 'HOOK_DISABLED',
    });
    expect(work.lines('tries')).toHaveLength(1);
  });
});
