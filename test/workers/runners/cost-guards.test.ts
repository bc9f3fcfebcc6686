// @module-tag posix
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { cli, startWatch } from '../../support/cli';
import { startHost, statuses } from '../../support/host';
import { startModelHost } from '../../support/model-host';
import { call, openAiRunner, startModelServer } from '../../support/model-server';
import { echoRunner, manual, onCommit, onSave, scratch } from '../../support/scratch';

const ownCli = [process.execPath, resolve('dist/cli.js')];

test('after an auto-save a prompt waits ten seconds, unless a manual save follows', async () => {
  const hooks = [
    onSave('prompt', { prompt: '${event.save_reason}', runner: 'echo' }),
    onSave('eager', { prompt: 'x', runner: 'echo', debounceMs: 0 }),
    onSave('command', { command: 'true' }),
  ];
  const { host, work, runs, settled } = await startHost({ runners: echoRunner, hooks });
  const save = (save_reason) =>
    host.fire(
      { fields: { hook_event_name: 'FileSave', file_path: work.at('a'), save_reason } },
      work.path,
    );
  await save('auto');
  await expect.poll(() => runs.length).toBe(2);
  expect(host.runs.map((run) => [run.hook.id, run.progress.notBefore - run.queuedAt])).toEqual([
    ['prompt', 10_000],
  ]);
  await save('manual');
  const prompts = (await settled()).filter((run) => run.hook === 'prompt');
  expect(prompts.map((run) => run.code ?? run.output)).toEqual(['RUN_SUPERSEDED', 'manual']);
});

test('maxRunsPerHour skips further runs, across restarts, and explain says so', async () => {
  const place = scratch([manual('a', { command: 'echo x >> ran', maxRunsPerHour: 2 })]);
  const first = await cli(place, [
    'emit',
    'Manual',
    '--json',
    ...['a', 'b', 'c'].flatMap((name) => ['--file', name]),
  ]);
  expect(statuses(first.json())).toEqual(['succeeded', 'succeeded', 'skipped']);
  expect((await cli(place, ['run', 'a', '--json'])).json()).toMatchObject([
    { code: 'RATE_LIMITED', reason: expect.stringMatching(/can run again at \d{4}-/) },
  ]);
  expect((await cli(place, ['explain', 'Manual'])).stdout).toContain('has used its 2 run(s)');
  expect(place.work.lines('ran')).toHaveLength(2);
});

test('runs of over an hour ago do not count', async () => {
  const place = scratch([manual('a', { command: 'true', maxRunsPerHour: 1 })]);
  const [{ startedAt }] = (await cli(place, ['run', 'a', '--json'])).json();
  const [name] = place.state.list().filter((path) => path.endsWith('.jsonl'));
  place.state.write(
    name,
    place.state.read(name).replaceAll(startedAt, new Date(Date.now() - 3_601_000).toISOString()),
  );
  expect(statuses((await cli(place, ['run', 'a', '--json'])).json())).toEqual(['succeeded']);
});

test('a model gets 60 runs an hour; runs that never reach it, and local programs, are free', async () => {
  const hooks = [
    manual('passing', {
      steps: [{ command: 'true' }, { if: 'failed', prompt: 'Mend', runner: 'model' }],
    }),
    manual('local', { prompt: 'x', runner: 'echo' }),
  ];
  const place = scratch();
  place.home.writeHooks({ runners: echoRunner });
  const { model, start, settled, runs } = await startModelHost([{ text: 'Hi' }], { hooks, place });
  for (let n = 0; n < 61; n++) {
    await Promise.all(['ask', 'passing', 'local'].map((id) => start(id)));
    await settled();
  }
  expect(runs.filter((run) => run.status !== 'succeeded')).toMatchObject([
    { hook: 'ask', code: 'RATE_LIMITED' },
  ]);
  expect(model.requests).toHaveLength(60);
});

test('a program that a hook started cannot start that hook again, but can start another', async () => {
  const place = scratch([
    manual('again', { command: [...ownCli, 'emit', 'Manual'] }),
    manual('other', { command: 'echo x >> other' }),
  ]);
  const [{ status, output }] = (await cli(place, ['run', 'again', '--json'])).json();
  expect(status).toBe('succeeded');
  expect(output).toContain('[again] RUN_RECURSIVE Skipped');
  expect(place.work.lines('other')).toEqual(['x']);
});

test('hooks that start each other stop three deep', async () => {
  const place = scratch(
    [1, 2, 3, 4].map((n) => manual(`h${n}`, { command: [...ownCli, 'run', `h${n + 1}`] })),
  );
  expect((await cli(place, ['run', 'h1'])).stdout).toMatch(/\[h4\] RUN_RECURSIVE .* 3 deep/);
});

test('a commit hook that commits does not run again', async () => {
  const place = scratch();
  place.work.init().commit('First');
  const command =
    'git -c user.name=T -c user.email=t@example.com commit --allow-empty -m "By the hook"';
  const { work, logged, settled } = await startHost([onCommit('commits', { command })], {}, place);
  work.commit('Second');
  await expect.poll(() => logged('RUN_RECURSIVE')).toHaveLength(1);
  expect(statuses(await settled())).toEqual(['succeeded']);
  expect(work.git('log', '--format=%s')).toBe('By the hook\nSecond\nFirst');
});

test('under watch, a model’s own edit does not run its hook again, but a person’s does', async () => {
  const model = await startModelServer(call('Write', { file_path: 'b.txt', content: 'model' }), {
    text: 'Done',
  });
  const hooks = [
    onSave('ask', { files: '*.txt', prompt: '${fileContent}', runner: 'model', access: 'edit' }),
  ];
  const place = scratch({ runners: { model: openAiRunner(model) }, hooks });
  const watch = await startWatch(place);
  place.work.write('a.txt', 'first');
  await expect.poll(() => watch.stdout).toContain('RUN_RECURSIVE Skipped on FileSave b.txt');
  await expect.poll(() => watch.stdout).toContain('Succeeded on FileSave a.txt');
  place.work.write('b.txt', 'person');
  await expect.poll(() => watch.stdout).toContain('Succeeded on FileSave b.txt');
  expect(model.requests.map(({ body }) => body.messages[1].content)).toEqual([
    'first',
    'first',
    'person',
  ]);
});
