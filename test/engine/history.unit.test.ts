// @module-tag posix
import { appendFileSync, readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workspaceStateFolder } from '../../src/base/state-folder';
import { History } from '../../src/engine/history/history';
import { statuses } from '../support/host';
import { startInProcess } from '../support/in-process';
import { manual, scratch } from '../support/scratch';

const record = (id, output = '') => ({
  id,
  hook: 'h',
  status: 'succeeded',
  endedAt: 't',
  files: [],
  output,
});

test('records carry a format version, and only their owner can read them', () => {
  const { state } = scratch();
  new History(state.at('w')).append([record('a')]);
  expect(JSON.parse(state.read('w/history-1.jsonl'))).toEqual({ v: 1, ...record('a') });
  expect(statSync(state.at('w/history-1.jsonl')).mode & 0o077).toBe(0);
});

test('a torn line costs only itself', () => {
  const { state } = scratch();
  const history = new History(state.path);
  history.append([record('a')]);
  appendFileSync(state.at('history-1.jsonl'), '{"v":1,"id":"torn');
  history.append([record('b')]);
  expect(history.read()).toEqual({ records: [record('a'), record('b')], unreadable: 1 });
});

test('two writers keep the history bounded, in order, and whole at its newer end', () => {
  const { state } = scratch();
  const writers = [new History(state.path), new History(state.path)];
  for (let n = 0; n < 60; n++) writers[n % 2].append([record(String(n), 'x'.repeat(1_000_000))]);
  const ids = writers[0].read().records.map(({ id }) => Number(id));
  expect(readdirSync(state.path)).toHaveLength(4);
  expect(ids).toEqual(Array.from({ length: ids.length }, (_, n) => 60 - ids.length + n));
  expect(ids.length).toBeGreaterThan(24);
});

const pass = (id, output = '') => ({
  ...record(id, output),
  trigger: 'PreToolUse',
  decision: 'allow',
});
const NOTABLE = [
  { ...pass('block'), decision: 'block' },
  { ...pass('ask'), decision: 'ask' },
  { ...pass('rewrite'), rewrite: { updatedInput: {} } },
  { ...pass('end of turn'), continue: false },
  { ...pass('warning'), trigger: 'GitPreCommit', reason: 'Careful' },
  { ...pass('refusal'), status: 'skipped', attempts: 0, decision: 'block' },
  { ...record('failure'), status: 'failed' },
  { ...record('answer'), prompt: 'Why?' },
  { ...record('edit'), changedFiles: ['/a'] },
];
const MEGABYTE = 'x'.repeat(1_000_000);
const bytesIn = ({ path }) =>
  readdirSync(path).reduce((sum, name) => sum + statSync(`${path}/${name}`).size, 0);

test('passing gates push out only each other, and what stays is in order', () => {
  const { state } = scratch();
  const writers = [new History(state.path), new History(state.path)];
  const written = [
    ...NOTABLE.flatMap((each, n) => [each, ...[0, 1, 2].map((m) => pass(`${n}.${m}`, MEGABYTE))]),
    ...Array.from({ length: 45 }, (_, n) => pass(String(n), MEGABYTE)),
  ];
  for (const [n, each] of written.entries()) writers[n % 2].append([each]);
  const ids = writers[0].read().records.map(({ id }) => id);
  const all = written.map(({ id }) => id);
  expect(ids).toEqual([...NOTABLE.map(({ id }) => id), ...all.slice(NOTABLE.length - ids.length)]);
  expect([...writers[1].latest()].map(({ id }) => id)).toEqual(ids.toReversed());
  expect(bytesIn(state)).toBeLessThan(37e6);
  expect(statSync(state.at('kept-1.jsonl')).mode & 0o077).toBe(0);
});

test('what is kept is bounded too, and loses its oldest first', () => {
  const { state } = scratch();
  const history = new History(state.path);
  for (let n = 0; n < 90; n++)
    history.append([{ ...record(String(n), MEGABYTE), status: 'failed' }]);
  const ids = history.read().records.map(({ id }) => Number(id));
  expect(ids).toEqual(Array.from({ length: ids.length }, (_, n) => 90 - ids.length + n));
  expect(ids.length).toBeGreaterThan(50);
  expect(bytesIn(state)).toBeLessThan(70e6);
});

test('a host that is killed as it retires a file doubles no record, and leaves nothing for good', () => {
  const { state } = scratch();
  const history = new History(state.path);
  history.append([NOTABLE[0], pass('a')]);
  state.write('kept-1.jsonl', `${state.lines('history-1.jsonl')[0]}\n`);
  state.write('kept-1.jsonl.draft', '{"v":1,');
  expect(history.read().records).toEqual([NOTABLE[0], pass('a')]);
  for (let n = 0; n < 6; n++) history.append([pass(String(n), MEGABYTE.repeat(9))]);
  expect(history.read().records.map(({ id }) => id)).toEqual(['block', '2', '3', '4', '5']);
  expect(state.has('kept-1.jsonl.draft')).toBe(false);
});

test('the editor gets a block from behind more passes than it asks for, and can search all', async () => {
  const { host, work, state } = await startInProcess([manual('it', { command: 'true' })]);
  const runs = [
    { ...NOTABLE[0], toolInput: { command: 'npm publish', description: 'Release it' } },
    ...Array.from({ length: 50 }, (_, n) => pass(String(n), `Output ${n}.`)),
  ].map((run, n) => ({
    ...run,
    workspaceFolder: work.path,
    endedAt: new Date(n >> 1).toISOString(),
  }));
  new History(workspaceStateFolder(state.path, work.path)).append(runs);
  const found = (filter?) => host.ask('pastRuns', [work.path], 3, filter);
  expect((await found()).map(({ id }) => id)).toEqual(['49', '48', '47', 'block']);
  expect(await found({ text: 'output 7.' })).toMatchObject([{ id: '7', output: undefined }]);
  expect((await found({ text: 'RELEASE' })).map((run) => run.toolInput)).toEqual([
    { command: 'npm publish' },
  ]);
});

test('hooks go on when the history cannot be stored, and the cause is logged once', async () => {
  const place = scratch();
  const stateRoot = place.root.write('a-file');
  const { run, logged } = await startInProcess(
    [manual('it', { command: 'true' })],
    undefined,
    { stateRoot },
    place,
  );
  expect(statuses([await run('it'), await run('it')])).toEqual(['succeeded', 'succeeded']);
  expect(logged('HISTORY_FAILED')).toHaveLength(1);
});
