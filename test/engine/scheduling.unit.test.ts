// @module-tag posix
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { OtherWriters } from '../../src/engine/changes/other-writers';
import { retryDelay } from '../../src/engine/scheduling/retry';
import { ACTION, heldAttempts, neverEnding } from '../support/attempts';
import { hookIds, statuses } from '../support/host';
import { FAILED, startInProcess } from '../support/in-process';
import { manual, onSave, scratch } from '../support/scratch';

const names = (count) => Array.from({ length: count }, (_, n) => `${n}.txt`);

/** A host whose attempts last until `release`. */
async function startHeld(file, workers = {}) {
  const held = heldAttempts();
  const subject = await startInProcess(file, held.attempt, { workers });
  async function expectLoad(running, waiting) {
    await expect.poll(() => subject.host.status()).toMatchObject({ running, waiting });
    await expect.poll(() => held.begun).toHaveLength(running);
  }
  return { ...subject, ...held, expectLoad };
}

describe('3.3 hooks run concurrently up to the limit', () => {
  test.each([
    ['4 by default', {}, {}, {}, 4],
    ['the file’s concurrency', { concurrency: 2 }, {}, {}, 2],
    ['the hook’s own', {}, { concurrency: 3 }, {}, 3],
    ['7.5 the setting, over the file', { concurrency: 2 }, {}, { count: 5 }, 5],
  ])('%s', async (_name, file, keys, workers, limit) => {
    const { save, expectLoad, release, settled } = await startHeld(
      { ...file, hooks: [onSave('it', { ...ACTION, ...keys })] },
      workers,
    );
    for (const name of names(7)) save(name);
    await expectLoad(limit, 7 - limit);
    release();
    expect(statuses(await settled())).toEqual(Array(7).fill('succeeded'));
  });

  test('the largest concurrency of all files wins', async () => {
    const place = scratch({ concurrency: 2, hooks: [manual('it', ACTION)] });
    place.home.writeHooks({ concurrency: 6 });
    const { host } = await startInProcess(undefined, undefined, {}, place);
    expect(host.hooks()[0].concurrency).toBe(6);
  });

  test('waiting does not count against the timeout', async () => {
    const hooks = [
      manual('hog', { ...ACTION, timeoutMs: 200 }),
      manual('brief', { ...ACTION, timeoutMs: 50 }),
    ];
    const { start, settled } = await startInProcess(
      { concurrency: 1, hooks },
      heldAttempts('hog').attempt,
    );
    await start('hog');
    await start('brief');
    expect(statuses(await settled())).toEqual(['timedOut', 'succeeded']);
  });

  test('one hook’s burst does not starve another', async () => {
    const { save, start, expectLoad, release, settled } = await startHeld({
      concurrency: 1,
      hooks: [onSave('burst', ACTION), manual('other', ACTION)],
    });
    for (const name of names(7)) save(name);
    await expectLoad(1, 6);
    await start('other');
    release();
    const runs = await settled();
    expect(statuses(runs)).toEqual(Array(8).fill('succeeded'));
    expect(hookIds(runs).indexOf('other')).toBeLessThan(3);
  });
});

test.each([
  ['"restart" cancels the run', 'restart', ['cancelled RUN_SUPERSEDED', 'succeeded'], 2],
  ['"skip" drops the event', 'skip', ['skipped HOOK_BUSY', 'succeeded'], 1],
])('for a busy hook, %s', async (_name, onBusy, expected, attempts) => {
  const { save, runs, begun, expectLoad, release, settled } = await startHeld([
    onSave('it', { ...ACTION, onBusy }),
  ]);
  save('a');
  await expectLoad(1, 0);
  save('a');
  await expect.poll(() => runs).toHaveLength(1);
  release();
  await settled();
  expect(runs.map(({ status, code }) => (code ? `${status} ${code}` : status))).toEqual(expected);
  expect(begun).toHaveLength(attempts);
});

describe('a debounced run', () => {
  test('is enqueued at once, and takes the place of the one that waits', async () => {
    const { save, runs, expectLoad } = await startHeld([
      onSave('it', { ...ACTION, debounceMs: 600_000 }),
    ]);
    for (let n = 0; n < 3; n++) save('a');
    await expect.poll(() => statuses(runs)).toEqual(['skipped', 'skipped']);
    await expectLoad(0, 1);
  });

  test('starts after the quiet', async () => {
    const { save, settled } = await startInProcess([onSave('it', { ...ACTION, debounceMs: 100 })]);
    save('a');
    const [{ status, queuedAt, startedAt }] = await settled();
    expect(status).toBe('succeeded');
    expect(Date.parse(startedAt) - Date.parse(queuedAt)).toBeGreaterThan(90);
  });
});

test('Save All on 200 files runs each once', async () => {
  const { save, settled, history, work } = await startInProcess(
    [onSave('it', ACTION)],
    ({ files }) => ({ output: files.join() }),
  );
  for (const name of names(200)) save(name);
  expect((await settled()).map((run) => run.output).sort()).toEqual(names(200).map(work.at).sort());
  expect(history()).toHaveLength(200);
});

test('the saves of a Save All are told in two messages, each before its runs', async () => {
  const heard = vi.spyOn(OtherWriters.prototype, 'personWrote');
  const posted = vi.spyOn(OtherWriters.prototype, 'heard').mockImplementation(({ event }) => {
    if (!heard.mock.calls.flat(2).includes(event.files[0])) early.push(event.files[0]);
  });
  onTestFinished(() => [heard, posted].forEach((spy) => spy.mockRestore()));
  const early = [];
  const editor = { ...manual('editor', ACTION), access: 'edit' };
  const { host, save, settled, work } = await startInProcess([onSave('it', ACTION), editor]);
  for (const name of names(50)) {
    host.personWrote([work.at(name)]);
    save(name);
  }
  await settled();
  const told = heard.mock.calls.map(([paths]) => paths);
  expect([told.length, told.flat(), early]).toEqual([2, names(50).map(work.at), []]);
  expect(posted).toHaveBeenCalledTimes(50);
});

test('a file is within reach of a run only from when that is accepted until it ends', async () => {
  const { host, save, settled, work } = await startInProcess([onSave('it', ACTION)], neverEnding);
  const reach = () => ['a', 'b'].map((name) => host.mayBeWriting(work.at(name)));
  expect(reach()).toEqual([false, false]);
  save('a');
  await expect.poll(reach).toEqual([true, false]);
  host.cancel({ code: 'CANCELLED', reason: 'Enough.' });
  await settled();
  expect(reach()).toEqual([false, false]);
});

test('7.5 past queue.max, runs are recorded as skipped', async () => {
  const { save, runs, expectLoad } = await startHeld([onSave('it', ACTION)], {
    count: 1,
    queueMax: 2,
  });
  for (const name of names(5)) save(name);
  await expect.poll(() => runs.map((run) => run.code)).toEqual(['QUEUE_FULL', 'QUEUE_FULL']);
  await expectLoad(1, 2);
});

describe('4.3 retries', () => {
  const retry = { count: 2, delayMs: 10 };

  test('a timeout is retried up to the count, and the final failure is logged once', async () => {
    const { run, logged } = await startInProcess(
      [manual('it', { ...ACTION, timeoutMs: 20, retry })],
      neverEnding,
    );
    expect(await run('it')).toMatchObject({ status: 'timedOut', attempts: 3 });
    expect([logged('HOOK_TIMEOUT').length, logged('HOOK_RETRY').length]).toEqual([3, 2]);
    expect(logged('HOOK_FAILED')).toMatchObject([
      { hook: 'it', message: expect.stringContaining('3 attempts') },
    ]);
  });

  test('a success ends them', async () => {
    const outcomes = [FAILED];
    const { run, logged } = await startInProcess([manual('it', { ...ACTION, retry })], () =>
      outcomes.pop(),
    );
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
});

describe.each([
  ['disabled', (hook) => [{ ...hook, enabled: false }]],
  ['removed', () => []],
])('a hook that is %s', (_name, change) => {
  test('does not start the run that waits', async () => {
    const [blocker, hook] = [manual('blocker', ACTION), manual('it', ACTION)];
    const { start, reload, release, begun, settled } = await startHeld({
      concurrency: 1,
      hooks: [blocker, hook],
    });
    await start('blocker');
    await start('it');
    await reload({ concurrency: 1, hooks: [blocker, ...change(hook)] });
    release();
    expect(await settled()).toContainEqual(
      expect.objectContaining({ hook: 'it', status: 'cancelled', code: 'HOOK_DISABLED' }),
    );
    expect(begun).toEqual(['blocker']);
  });

  test('does not start the retry that is due, which held no worker', async () => {
    const hook = manual('it', { ...ACTION, retry: { count: 1, delayMs: 600_000 } });
    const begun = [];
    const { start, run, reload, settled, logged } = await startInProcess(
      { concurrency: 1, hooks: [hook, manual('other', ACTION)] },
      ({ hook: { id } }) => (begun.push(id), id === 'it' ? FAILED : undefined),
    );
    await start('it');
    await expect.poll(() => logged('HOOK_RETRY')).toHaveLength(1);
    await run('other');
    await reload(change(hook));
    expect((await settled())[1]).toMatchObject({
      status: 'cancelled',
      attempts: 1,
      code: 'HOOK_DISABLED',
    });
    expect(begun).toEqual(['it', 'other']);
  });
});
