// @module-tag posix
// @module-tag slow
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FORMAT } from '../../src/cli/bench/baseline';
import { cli, startCli, startWatch } from '../support/cli';
import { blocksOf, guide } from '../support/guide';
import { gate, onCommit, onSave, scratch } from '../support/scratch';

const PYTHON = [onSave('py', { files: '*.py', command: 'true' })];
const ONCE = ['bench', '--samples', '1', '--json'];
const IDS = ['first-start', 'later-start', 'listeners', 'enqueued-cold', 'enqueued'];
const SLOW = { timeout: 240_000 };

/** As if each measure had taken `ms`, on a machine that took `yardstickMs`. */
function baseline(ms, yardstickMs, changes = {}) {
  const times = (value) => Array(5).fill(value);
  return JSON.stringify({
    isBaseline: true,
    format: FORMAT,
    platform: process.platform,
    file: 'a.py',
    yardstick: { process: times(yardstickMs), work: times(yardstickMs) },
    results: IDS.map((id) => ({ id, samples: times(ms) })),
    ...changes,
  });
}

const contents = (folder) =>
  readdirSync(folder.path, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = `${entry.parentPath}/${entry.name}`;
    return [path, entry.isFile() && readFileSync(path, 'utf8')];
  });

test('it runs no action, and leaves the project, the history and a running host as they were', async () => {
  const place = scratch();
  const { root, work, home } = place;
  const command = `touch '${root.at('ran')}'`;
  work.init().write('lib/a.py');
  work.write('README.md');
  work.write('it.mjs', `import fs from 'fs'; fs.writeFileSync('${root.at('ran')}', '');`);
  work.writeHooks({
    runners: { own: { type: 'command', command } },
    hooks: [
      onSave('command', { files: '*.py', command }),
      onSave('module', { when: { languages: 'python' }, module: 'it.mjs', batch: true }),
      onSave('prompt', { matcher: 'lib/[a-z]+\\.py', prompt: 'Why?', runner: 'own' }),
      onSave('other', { files: '*.md', steps: [{ command }] }),
      onCommit('commit', { command }),
      gate('guard', { guard: 'destructive-commands', except: 'rm -rf build' }),
      gate('rule', { commands: 'npm publish', decision: 'block', reason: 'No.' }),
    ],
  });
  work.write('.kition/hooks.json', JSON.stringify({ PreToolUse: { Bash: command } }));
  home.writeHooks([onSave('global', { command })]);
  await startWatch(place);
  const tmp = root.child('tmp');
  const look = () => [contents(work), contents(home)];
  const before = look();

  // As in a hook of git's, which says where the repository is.
  const env = { TMPDIR: tmp.path, GIT_DIR: root.at('their.git') };
  const { code, json } = await cli(place, ONCE, { env });
  const { file, results, notes, hasPassed } = json();
  expect([code, file, results.at(-1).name, notes[0]]).toEqual([
    hasPassed ? 0 : 1,
    'lib/a.py',
    'Enqueued, engine up, 3 match',
    expect.stringContaining('8 hooks from .kiro/hooks.json and .kition/hooks.json'),
  ]);
  expect(results.map(({ budget }) => budget)).toEqual([2000, 2000, 500, 1000, 1000]);
  expect([root.has('ran'), root.has('their.git'), tmp.list()]).toEqual([false, false, []]);
  expect(look()).toEqual(before);
  expect((await cli(place, ['history', '--json'])).json()).toEqual([]);
  work.write('README.md', 'The host still listens.');
  await expect.poll(() => root.has('ran')).toBe(true);
});

test('a flag goes before the project’s editor settings, and those before the hook file', async () => {
  const place = scratch({ concurrency: 3, hooks: PYTHON });
  place.work.write(
    '.vscode/settings.json',
    `{ // Ours
      "agentHooks.workers.gates": 7, "agentHooks.workers.memoryMb": 99, "agentHooks.workers.count": null,
      "agentHooks": { "queue": { "max": 50 } }, }`,
  );
  const { workers, notes } = (await cli(place, [...ONCE, '--worker-gates', '2'])).json();
  expect(workers).toEqual({
    count: 3,
    gates: 2,
    idleTimeoutMs: 60_000,
    memoryMb: 99,
    queueMax: 50,
  });
  expect([place.state.list(), place.home.list()]).toEqual([[], []]);
  expect(notes.join('\n')).toMatch(
    /gates 2 \(flag\).* 99 \(\.vscode\/settings\.json\)[^]*None of your hooks matches/,
  );
});

test('a broken budget exits with 1, and is in every summary', async () => {
  const place = scratch(PYTHON);
  const { root, work } = place;
  const stall = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100)';
  const slow = root.write('slow.cjs', `if (/engine\\.js$/.test(process.argv[1])) ${stall};`);
  const env = {
    NODE_OPTIONS: `--require=${slow}`,
    GITHUB_STEP_SUMMARY: root.write('step', 'Old\n'),
  };
  const args = ['bench', '--samples', '1', '--out', 'out/it.json'];
  const { code, stdout } = await cli(place, args, { env });
  expect(code).toBe(1);
  for (const text of [stdout, work.read('out/it.md'), root.read('step')])
    expect(text).toMatch(/engine not yet up .* 1000: BROKEN[^]*Failed: a p95/);
  expect(root.read('step')).toMatch(/^Old\n/);
  expect(JSON.parse(work.read('out/it.json')).hasPassed).toBe(false);
});

test('an engine that cannot start is no broken budget, and no held one', async () => {
  const place = scratch(PYTHON);
  const dies = place.root.write(
    'die.cjs',
    `if (/engine\\.js$/.test(process.argv[1])) process.exit(9)`,
  );
  const { code, stderr } = await cli(place, ONCE, { env: { NODE_OPTIONS: `--require=${dies}` } });
  expect([code, stderr]).toEqual([2, expect.stringContaining('A start could not be measured')]);
});

test('Ctrl+C leaves nothing behind, and saves no baseline', async () => {
  const place = scratch(PYTHON);
  const tmp = place.root.child('tmp');
  const args = ['bench', '--samples', '500', '--save-baseline', 'b.json'];
  const { child, closed } = startCli(place, args, { env: { TMPDIR: tmp.path } });
  await expect.poll(() => readdirSync(tmp.path)).not.toEqual([]);
  child.kill('SIGINT');
  expect([(await closed)[0], tmp.list(), place.work.has('b.json')]).toEqual([130, [], false]);
});

test('the guide’s baseline is saved, and a slower result fails against it', SLOW, async () => {
  const place = guide('bench-in-ci');
  const { work } = place;
  work.write('src/index.ts');
  const lines = blocksOf('docs/guides/bench-in-ci.md', 'sh').join('').split('\n');
  const run = (flag) => {
    const words = lines.find((line) => line.includes(` ${flag} `)).split(' ');
    return cli(place, [...words.slice(words.indexOf('bench')), '--samples', '5', '--json']);
  };
  const first = (await run('--save-baseline')).json();
  expect(first.results.at(-1).name).toBe('Enqueued, engine up, 2 match');

  // As if that machine had been far slower than any, and had still got these times.
  const saved = JSON.parse(work.read('.kiro/bench-baseline.json'));
  for (const times of Object.values<number[]>(saved.yardstick)) times.fill(1e9);
  work.write('.kiro/bench-baseline.json', JSON.stringify(saved));
  // It would be the busiest now, but the baseline's is saved again.
  work.write('src/a.ts');
  const { code, json } = await run('--baseline');
  expect([code, json().file, json().results[0].baseline.hasRegressed]).toEqual([
    1,
    'src/index.ts',
    true,
  ]);
  expect(work.read('.kiro/bench-baseline.json')).toBe(JSON.stringify(saved));
});

const HOOKS = '.kiro/hooks.json';
test.each([
  ['', { [HOOKS]: undefined }, /There is no .*hooks\.json\. Run "agent-hooks init"/],
  ['--hooks other.json', {}, /other\.json: It does not exist/],
  ['', { [HOOKS]: '{ "hooks": [' }, /CONFIG_INVALID .*hooks\.json:1:\d+/],
  ['', { [HOOKS]: '' }, /There are no hooks in/],
  [
    '',
    { [HOOKS]: JSON.stringify({ hooks: [{ ...PYTHON[0], enabled: false }] }) },
    /no enabled hook/,
  ],
  ['', { '.vscode/settings.json': '{\n"a" 1 }' }, /settings\.json.* Mend line 2/],
  ['', { '.vscode/settings.json': '{ "agentHooks.queue.max": 0 }' }, /queue\.max must be a whole/],
  ['--baseline b.json', {}, /There is no baseline b\.json\. Save one/],
  ['--baseline b.json', { 'b.json': baseline(9, 9).slice(0, 200) }, /is damaged/],
  ['--baseline b.json', { 'b.json': baseline(9, 0) }, /is damaged/],
  ['--baseline b.json', { 'b.json': baseline(9, 9, { results: [] }) }, /is damaged/],
  ['--baseline b.json', { 'b.json': baseline(9, 9, { file: '../a' }) }, /is damaged/],
  ['--baseline b.json', { 'b.json': baseline(9, 9, { format: FORMAT + 1 }) }, /in another way/],
  ['--baseline b.json', { 'b.json': baseline(9, 9, { platform: 'aix' }) }, /measured on aix/],
  ['--baseline b.json --file b.py', { 'b.json': baseline(9, 9) }, /a save of a\.py, not of b\.py/],
  ['--save-baseline b.json --samples 4', {}, /at least 5/],
  ['--save-baseline b.json', { 'b.json': baseline(9, 9) }, /overwrites nothing/],
  ['--save-baseline b.json --out ./b', {}, /would overwrite the baseline/],
  ['--out b', { 'b.json': baseline(9, 9) }, /b\.json, which is a baseline/],
  ['--out package', { 'package.json': '{}' }, /package\.json, which is not a result/],
  ['--out README', { 'README.md': '## Ours' }, /README\.md, which is not a result/],
  ['--out build/', {}, /must end in a name/],
])('bench %s is refused before it measures (%#)', async (args, files, message) => {
  const place = scratch();
  for (const [name, text] of Object.entries({
    [HOOKS]: JSON.stringify({ hooks: PYTHON }),
    ...files,
  }))
    if (text !== undefined) place.work.write(name, text);
  const before = contents(place.work);
  const { code, stderr } = await cli(place, ['bench', ...args.split(' ').filter(Boolean)]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/Timing|^\s+at /m);
  expect(contents(place.work)).toEqual(before);
});

test('a baseline whose save no longer matches a hook is not passed', async () => {
  const place = scratch(PYTHON);
  place.work.write('b.json', baseline(9, 9, { file: 'a.c' }));
  const { code, stderr } = await cli(place, ['bench', '--baseline', 'b.json']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('none of your hooks matches any')]);
});
