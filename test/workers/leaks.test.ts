// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { startHost } from '../support/host';
import { bash, gate, scratch } from '../support/scratch';

const megabytes = (count) =>
  `Array.from({ length: ${count * 8} }, () => new Array(16384).fill(0.5))`;
const pause = 'await new Promise((end) => setTimeout(end, 60));';

test.each([
  ['in each run', `kept.push(${megabytes(3)})`, `${megabytes(12)}.length`],
  ['into one array', 'for (let n = 0; n < 4e5; n++) kept.push(n)', `${megabytes(12)}.length`],
  ['into one map', 'for (let n = 0; n < 1e5; n++) map.set(map.size, n)', ''],
  [
    'from a timer',
    'setInterval(() => { for (let n = 0; n < 1e5; n++) kept.push(n) }, 1).unref()',
    pause,
  ],
  [
    'from a loop that outlives its run',
    `(async () => { for (;;) { await wait(5, 0, { ref: false }); if (globalThis.isGuarding) for (;;) kept.push(${megabytes(1)}) } })()`,
    `globalThis.isGuarding = true; ${pause} globalThis.isGuarding = false`,
  ],
])('a module that leaks %s never fails the guard beside it', async (_how, leak, work) => {
  const place = scratch();
  place.work.write(
    'leak.mjs',
    `import { setTimeout as wait } from 'node:timers/promises';
     const kept = [], map = new Map(); export default () => { ${leak} }`,
  );
  place.work.write('guard.mjs', `export default async () => { ${work} }`);
  const { emit, logged } = await startHost(
    [
      gate('leak', { module: 'leak.mjs', onError: 'continue' }),
      gate('guard', { module: 'guard.mjs' }),
    ],
    { workers: { memoryMb: 64, gates: 1 } },
    place,
  );
  for (let n = 0; n < 25; n++) expect((await emit(bash('ls'))).decision).toBeUndefined();
  expect(logged('ENGINE_DIED')).toEqual([]);
});

test("a timer of an earlier run cannot set a guard's exit code", async () => {
  const { emit, work } = await startHost([
    gate('early', { module: 'early.mjs' }),
    gate('guard', { module: 'guard.mjs' }),
  ]);
  work.write(
    'early.mjs',
    'export default () => { setInterval(() => { if (globalThis.go) process.exitCode = 2 }, 1).unref() }',
  );
  work.write('guard.mjs', `export default async () => { globalThis.go = true; ${pause} }`);
  expect(await emit(bash('ls'))).toEqual({});
});
