// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { withInterval } from '../bench/interval';
import { rotated } from '../bench/timing';
import { onSave, scratch } from './support/scratch';
import { runScript } from './support/script';

const BENCH = ['bench/headless/main.ts', '--only', 'budgets', '--samples', '1'];

test('7.6 the bench fails when the engine is too slow for a budget', () => {
  const { root } = scratch();
  const stall = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2100)';
  const slow = root.write('slow.cjs', `if (/engine\\.js$/.test(process.argv[1])) ${stall};`);
  const args = [...BENCH, '--out', root.at('bench')];
  const { status, stdout } = runScript(args, { NODE_OPTIONS: `--require=${slow}` });
  expect(status).toBe(1);
  expect(stdout).toMatch(/Enqueued, engine not yet up .* BROKEN/);
  expect(root.read('bench.md')).toMatch(/Enqueued, engine not yet up .* BROKEN/);
});

test('the bench matches a user’s hooks, with their worker settings, and runs none of them', () => {
  const { root, work } = scratch();
  const command = `touch '${root.at('ran')}'`;
  const hooks = work.writeHooks([
    onSave('py', { files: '*.py', command }),
    onSave('ts', { files: '*.ts', command }),
    onSave('ask', { files: '*.md', prompt: 'Why?', runner: 'in-a-global-file' }),
    { id: 'open', trigger: 'WorkspaceOpen', command },
  ]);
  runScript([
    ...BENCH,
    '--out',
    root.at('bench'),
    '--hooks',
    hooks,
    '--file',
    'a.py',
    '--workers',
    '2',
  ]);
  const { workers, results } = JSON.parse(root.read('bench.json'));
  expect([workers.count, results.at(-1).name, root.has('ran')]).toEqual([
    2,
    expect.stringContaining(', 1 match'),
    false,
  ]);
});

test('paths start where the command was typed, and a save that matches nothing is pointed out', () => {
  const { work } = scratch();
  work.writeHooks([onSave('py', { files: '*.py', command: 'true' })]);
  const args = [...BENCH, '--hooks', '.kiro/hooks.json', '--out', 'out/bench'];
  const { stderr } = runScript(args, { INIT_CWD: work.path });
  expect(stderr).toContain('None of your hooks matches a save of src/app/main.ts');
  expect(work.read('out/bench.md')).toContain(', 0 match');
});

test.each([
  ['--samples 0', /whole number/],
  ['--file a.py', /Name them with --hooks/],
  ['--hooks .kiro/hooks.json --file ../a.py', /below the folder/],
  ['--hooks .kiro', /--hooks must name a hook file/],
  ['--hooks .kiro/hooks.json', /hooks\.json:\d+:\d+: .*matcher uses a look-ahead/],
  ['--out .kiro/hooks.json/bench', /--out must lie in a folder/],
])('the bench refuses %s, and not as a broken budget', (args, message) => {
  const { work } = scratch();
  work.writeHooks([onSave('it', { matcher: '(?=a)a', command: 'true' })]);
  const { status, stderr } = runScript([...BENCH, ...args.split(' ')], { INIT_CWD: work.path });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

// The ranks are those of the sign test's tables.
test.each([
  [5, undefined],
  [6, [1, 6]],
  [15, [4, 12]],
  [100, [40, 61]],
  [2000, [956, 1045]],
])('the interval for the median of 1 to %d is %j', (count, interval) => {
  const samples = Array.from({ length: count }, (_unset, n) => count - n);
  expect(withInterval({ name: '', unit: '', samples }).interval).toEqual(interval);
});

test('rotated sides take each place equally often, and stay paired by round', async () => {
  const order: string[] = [];
  const side = (name) => async (round) => (round > 0 && order.push(name), round);
  const samples = await rotated(6, { a: side('a'), b: side('b'), c: side('c') });
  expect(Object.values(samples)).toEqual(Array(3).fill([1, 2, 3, 4, 5, 6]));
  expect(new Set(order.join('').match(/.../g)).size).toBe(6);
  expect(await rotated(6, { a: side('a') }, 0)).toEqual({ a: [1] });
});
