// @module-tag posix
import { appendFileSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { releasePlace, storedName } from '../release/fixtures';
import { cli } from '../support/cli';
import { guide } from '../support/guide';
import { historyFolder, pastBurst, pastRun, storeRuns } from '../support/past-runs';
import { onSave, scratch } from '../support/scratch';

const HOUR = 3_600_000;
const ago = (hours) => Date.now() - hours * HOUR;

function placeWith(records, hooks: unknown = []) {
  const place = scratch(hooks);
  const hookFile = place.work.at('.kiro/hooks.json');
  storeRuns(
    place,
    records.map((record) => ({ ...record, hookFile })),
  );
  return place;
}

test('each hook has its counts, times and tokens, in the table and in JSON', async () => {
  const usage = { inputTokens: 100, outputTokens: 5 };
  const place = placeWith([
    ...Array.from({ length: 20 }, (_unset, n) =>
      pastRun({ at: ago(3), hook: 'review', waitMs: n + 1, runMs: (n + 1) * 100, usage }),
    ),
    pastRun({ at: ago(2), hook: 'review', status: 'skipped', attempts: 0, waitMs: 9000, runMs: 0 }),
    pastRun({ at: ago(1), hook: 'guard\x1b[2J', decision: 'block' }),
    pastRun({ at: ago(1), hook: 'guard\x1b[2J', decision: 'block', status: 'timedOut' }),
  ]);
  const { stdout } = await cli(place, ['stats']);
  expect(stdout).toMatch(/review +21 +1 +0 +0 +10 ms +19 ms +1 s +1.9 s +2,000 tokens in, 100 /);
  expect(stdout).toMatch(/guard�\[2J +2 +0 +1 +2 /);
  expect((await cli(place, ['stats', '--json', '--since', '90m'])).json()).toMatchObject({
    runs: 2,
    hooks: [{ failures: 1, blocks: 2, runningMs: { median: 200, p95: 200 } }],
  });
  expect((await cli(place, ['stats', '--since', '1m'])).stdout).toContain('an earlier --since');
});

test('the advice names the setting, the value and the flag, and heeds the hook’s own limit', async () => {
  const hooks = [onSave('it', { command: 'true', concurrency: 3 })];
  const place = placeWith(pastBurst({ at: ago(1), size: 1 }), hooks);
  const { stdout } = await cli(place, ['stats']);
  expect(stdout).toMatch(/background +1 +1 +31 of 32 runs \(97%\)/);
  expect(stdout).toContain('Raise workers.count from 1 to 3.');
  expect(stdout).toContain('--workers 3');

  place.work.writeHooks('{ "hooks": [');
  const broken = await cli(place, ['stats', '--json']);
  expect(broken).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^CONFIG_INVALID .*validate/),
  });
  expect(broken.json().runs).toBe(32);
});

test('no history, and a time that is none', async () => {
  const place = scratch([]);
  expect(await cli(place, ['stats'])).toMatchObject({
    code: 0,
    stdout: 'No runs yet.\n',
    stderr: '',
  });
  expect(await cli(place, ['stats', '--since', '2'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('such as 2h'),
  });
});

test('damaged lines are counted, damaged parts are left out, and a file that cannot be read is named', async () => {
  const at = ago(1);
  const place = placeWith([
    pastRun({ at, queuedAt: 'soon' }),
    pastRun({ at, pool: { name: 'background', size: 'many' }, usage: 'lots' }),
    pastRun({ at, pool: 7, attempts: 2, retries: [null] }),
  ]);
  appendFileSync(join(historyFolder(place), 'history-1.jsonl'), 'null\n{"v":1,"id":"torn');
  const { stderr, json } = await cli(place, ['stats', '--json']);
  expect(stderr).toBe('HISTORY_FAILED Passed over 3 unreadable line(s).\n');
  expect(json()).toMatchObject({ runs: 2, pools: [], hooks: [{ runningMs: { p95: 200 } }] });

  mkdirSync(join(historyFolder(place), 'history-2.jsonl'));
  expect(await cli(place, ['stats'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^HISTORY_FAILED The history in .*my.* cannot be read: .*delete/),
  });
});

test('what is kept of older runs skews nothing, and the span says so', async () => {
  const place = placeWith([pastRun({ at: ago(48), status: 'failed' })]);
  const file = (name) => join(historyFolder(place), `${name}.jsonl`);
  renameSync(file('history-1'), file('kept-1'));
  const whole = [pastRun({ at: ago(5) }), pastRun({ at: ago(1) })];
  storeRuns(place, whole);
  const { stdout } = await cli(place, ['stats']);
  expect(stdout).toContain(`2 runs from ${whole[0].queuedAt} to ${whole[1].endedAt}. Earlier runs`);
  expect((await cli(place, ['stats', '--json', '--since', '2h'])).json().isThinned).toBe(false);
});

test('a gate whose caller left has blocked nothing', async () => {
  const place = scratch([]);
  const gate = (status) => pastRun({ at: ago(1), status, decision: 'block' });
  storeRuns(place, [gate('succeeded'), gate('cancelled')]);
  expect((await cli(place, ['stats', '--json'])).json().hooks).toMatchObject([
    { runs: 2, blocks: 1 },
  ]);
});

test('the runs of release c42eb29 count', async () => {
  const place = releasePlace();
  place.work.writeHooks([]);
  place.stored.write(
    `${storedName.history(place.work.path)}/history-1.jsonl`,
    place.text('state/project-3fb6b7da6cbc1907/history-1.jsonl'),
  );
  const { stderr, json } = await cli(place, ['stats', '--json']);
  const of = (id) => json().hooks.find(({ hook }) => hook === id);
  expect(stderr).toBe('');
  expect(json()).toMatchObject({ runs: place.json('state/history.json').length, advice: [] });
  expect(of('fails')).toMatchObject({ failures: 1, runningMs: { median: 294 } });
  expect(of('block')).toMatchObject({ blocks: 1, waitingMs: { median: 2 } });
  expect(of('limited')).toMatchObject({ runs: 2, skipped: 1 });
});

test(
  'the guide’s hook file gets advice, and following it ends the queue',
  { tags: 'slow' },
  async () => {
    const place = guide('tune-workers');
    const files = [1, 2, 3, 4, 5, 6].flatMap((n) => ['--file', place.work.write(`${n}.txt`)]);
    const burst = async (...flags) => {
      expect((await cli(place, ['emit', 'FileSave', ...files, ...flags])).code).toBe(0);
      return (await cli(place, ['stats', '--json'])).json();
    };
    const before = await burst();
    expect(before.pools).toMatchObject([{ size: 2, runs: 6, full: 4 }]);
    const [{ change }] = before.advice;
    expect(change).toMatchObject({ setting: 'workers.count', from: 2 });
    const after = await burst('--workers', String(change.to));
    expect(after.pools).toMatchObject([{ size: change.to, full: 4 + 6 - change.to }]);
    expect(after.advice).toEqual([]);
  },
);
