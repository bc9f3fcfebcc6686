// @module-tag posix
import { chownSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli, startCli } from '../support/cli';
import { expectGone, pidsIn } from '../support/processes';
import { manual, onCommit, onSave, scratch, until } from '../support/scratch';
import { githubToken } from '../support/secrets';

const hooks = [
  onSave('name', { command: 'echo saved ${relativeFile}', files: '*.ts' }),
  manual('fails', { command: 'echo oops; exit 3' }),
];

test('init writes a file that validates and runs, and never overwrites one', async () => {
  const place = scratch();
  expect((await cli(place, ['validate'])).stderr).toContain('agent-hooks init');
  expect((await cli(place, ['init'])).code).toBe(0);
  expect(await cli(place, ['validate'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 hooks'),
  });
  expect((await cli(place, ['run', 'hello'])).stdout).toContain('| Hello from Agent Hooks');
  place.work.writeHooks('// mine');
  expect((await cli(place, ['init'])).code).toBe(2);
  expect(place.work.read('.kiro/hooks.json')).toBe('// mine');
});

test.each([['validate'], ['list', '--json'], ['emit', 'Manual', '--json'], ['run', 'a']])(
  '%s exits 2 on an invalid file, with its line',
  async (...args) => {
    const result = await cli(scratch('{\n"secretPatterns": ["(?<=a)b"]}'), args);
    expect(result).toMatchObject({ code: 2, stdout: '' });
    expect(result.stderr).toMatch(/CONFIG_INVALID .*hooks\.json:2:20: .*look-behind.*RE2 has none/);
  },
);

test('list shows the hooks, redacted', async () => {
  const place = scratch([
    ...hooks,
    manual('secret', { command: ['curl', githubToken], env: { A: githubToken } }),
  ]);
  expect((await cli(place, ['list', '--json'])).json()).toMatchObject([
    {
      id: 'name',
      trigger: 'FileSave',
      enabled: true,
      concurrency: 4,
      timeoutMs: 60_000,
      retry: { count: 0 },
    },
    { id: 'fails' },
    { steps: [{ type: 'command', command: ['curl', '[REDACTED]'] }], env: { A: '[REDACTED]' } },
  ]);
  expect((await cli(place, ['list'])).stdout).toMatch(
    /secret +Manual +workspace +curl \[REDACTED\] +on/,
  );
});

test('emit fires once for each file, from any subfolder, and history keeps the runs', async () => {
  const place = scratch(hooks);
  const args = [
    'emit',
    'file.save',
    '--json',
    ...['a.ts', '../b.ts', 'c.md'].flatMap((f) => ['--file', f]),
  ];
  const result = await cli(place, args, { cwd: place.work.child('src').path });
  expect(result.code).toBe(0);
  expect(result.json()).toMatchObject([
    {
      hook: 'name',
      trigger: 'FileSave',
      status: 'succeeded',
      attempts: 1,
      output: 'saved src/a.ts\n',
    },
    { output: 'saved b.ts\n' },
  ]);
  const [record] = result.json();
  expect((await cli(place, ['history', '--json'])).json()).toContainEqual(record);
  expect((await cli(place, ['history'])).stdout).toMatch(/name +FileSave b\.ts +succeeded/);
  expect((await cli(place, ['history', record.id.slice(0, 8)])).stdout).toContain(
    'Output:\nsaved src/a.ts',
  );
});

test('run ignores the filters, prints the log, and exits 1 on a failure', async () => {
  const place = scratch(hooks);
  const elsewhere = { cwd: place.home.path };
  const named = await cli(
    place,
    ['run', 'name', '--file', 'a.md', '--workspace', place.work.path],
    elsewhere,
  );
  expect(named.stdout).toMatch(/^\d{4}-\S+Z \[name\] \| saved a\.md$/m);
  expect(await cli(place, ['run', 'fails'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/\[fails\] HOOK_FAILED .*exited with code 3/),
  });
});

test('4.1 emit and run take the commit at HEAD, and need allowGit too', async () => {
  const command = 'printf %s ${commitHash}';
  const place = scratch([
    onCommit('yes', { command }),
    onCommit('no', { command, allowGit: false }),
  ]);
  const hash = place.work.init().commit('one');
  const emitted = await cli(place, ['emit', 'GitCommit', '--json']);
  expect(emitted.json()).toMatchObject([{ hook: 'yes', output: hash }]);
  expect(emitted.stderr).toContain('GIT_NOT_ALLOWED');
  expect((await cli(place, ['run', 'no', '--json'])).json()).toMatchObject([
    { status: 'skipped', output: '' },
  ]);
});

test('--runner and the worker flags apply', async () => {
  const files = ['a', 'b', 'c'].flatMap((file) => ['--file', file]);
  const place = scratch({
    runners: { slow: { type: 'command', command: `${until('go')}; cat` } },
    hooks: [onSave('it', { prompt: 'hi' })],
  });
  const emitting = cli(place, [
    'emit',
    'FileSave',
    '--json',
    '--runner',
    'slow',
    '--workers',
    '1',
    '--queue-max',
    '1',
    ...files,
  ]);
  await expect.poll(async () => (await cli(place, ['history', '--json'])).json()).toHaveLength(1);
  place.work.write('go');
  expect((await emitting).json().map((run) => run.code ?? run.output)).toEqual([
    'hi',
    'hi',
    'QUEUE_FULL',
  ]);
});

test.each([
  [['emit', 'FileSaev'], 'Did you mean "FileSave"?'],
  [['emit', 'FileSave'], 'Add --file'],
  [['emit', 'FileSave', '--file', '/elsewhere'], 'must lie in the workspace'],
  [['run', 'nmae'], 'Did you mean "name"?'],
  [['run', 'name', '--workers', '0'], 'from 1 to 64'],
  [['run', 'name', '--runner', 'nobody'], 'no runner named "nobody"'],
  [['list', '--workspace', 'missing'], 'must name a folder'],
  [['history', 'zzz'], "No run's id"],
  [['lsit'], 'Did you mean list?'],
])('%j is bad usage', async (args, advice) => {
  expect(await cli(scratch(hooks), args)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(advice),
  });
});

test('Ctrl+C cancels the run and records it', async () => {
  const place = scratch([manual('it', { command: 'echo $$ > pids; sleep 300' })]);
  const running = startCli(place, ['run', 'it', '--json']);
  const pids = await pidsIn(place.work, 'pids', 1);
  running.child.kill('SIGINT');
  expect((await running.closed)[0]).toBe(130);
  expect(JSON.parse(running.stdout)).toMatchObject([{ status: 'cancelled' }]);
  await expectGone(pids);
});

describe('the upward search', () => {
  test('stops at the git root', async () => {
    const place = scratch(hooks);
    const cwd = place.work.child('clone').init().path;
    expect((await cli(place, ['list'], { cwd })).stderr).toContain('clone/.kiro/hooks.json');
  });

  test.runIf(process.getuid?.() === 0)(
    'refuses another user’s file, unless it is named',
    async () => {
      const place = scratch(hooks);
      chownSync(place.work.at('.kiro/hooks.json'), 12345, 12345);
      expect((await cli(place, ['list'])).stderr).toContain('belongs to another user');
      expect((await cli(place, ['list', '--workspace', '.'])).code).toBe(0);
    },
  );
});

test('doctor names a module that is missing', async () => {
  const { code, stdout } = await cli(
    scratch([{ id: 'it', trigger: 'Manual', module: 'gone.mjs' }]),
    ['doctor'],
  );
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/problem +hook it .*gone\.mjs does not exist/),
  ]);
});
