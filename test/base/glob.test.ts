// @module-tag posix
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlobs } from '../../src/base/glob';
import { scratch } from '../support/scratch';

test.each([
  ...['*.js', '**/*.js'].map((glob) => [[glob], ['a.js', 'src/a.js', '.cfg/a.js'], ['a.jsx']]),
  [['src/*.ts'], ['src/a.ts', 'src/.a.ts'], ['src/b/a.ts', 'lib/src/a.ts']],
  [
    ['./a.ts', '/b.ts'],
    ['a.ts', 'b.ts'],
    ['src/a.ts', 'src/b.ts'],
  ],
  [['docs/'], ['docs/a', 'x/docs/b/c'], ['docs']],
  [
    ['src/**/*.{ts,tsx}', '!**/*.test.ts'],
    ['src/a.tsx', 'src/b/c.ts'],
    ['src/a.test.ts', 'a.ts'],
  ],
  [['!*.md'], ['a.ts'], ['a.md', '../a.ts']],
  [['*.ts', '!gen/**', 'gen/keep.ts'], ['gen/keep.ts'], ['gen/a.ts']],
  [
    ['app/\\[id\\]/*', '[a-c]?.txt'],
    ['app/[id]/page', 'b😀.txt'],
    ['app/i/page', 'd1.txt'],
  ],
  [['{it\'s,"b"}.md', '${x}'], ["it's.md", '"b".md', '${x}'], ['b.md']],
  [['é*'], ['e\u0301a'], ['ea']],
  [['*.js', '../lib/*.c'], ['../lib/a.c'], ['../a.js']],
  [['**/*-*-*-*-*-*.log'], ['a-b-c-d-e-f.log'], ['-'.repeat(200), '-'.repeat(20_000)]],
])('%j', (globs, matching, others) => {
  expect([...matching, ...others].filter(compileGlobs(globs))).toEqual(matching);
});

test('braces that would expand without end are refused', () => {
  expect(() => compileGlobs(['{a,b}'.repeat(40)])).toThrow('over 1000 alternatives');
  expect(() => compileGlobs(['{1..999}'.repeat(5)])).toThrow('over 1000 alternatives');
});

test('a class of characters means what it means to git', () => {
  const work = scratch().work.init();
  const paths = Array.from('azAF09 \t-_]![^:\\~', (char) => `x${char}`);
  const named = 'alnum alpha blank cntrl digit graph lower print punct space upper xdigit';
  for (const members of [
    ...named.split(' ').map((name) => `[:${name}:]`),
    ...['![:digit:]', '[:upper:][:digit:]_', 'a[:digit:]-', '[:digit:]-z', ']a', '!]', '^a'],
    ...['a-', '-a', 'a\\-z', '\\]', 'A-\\]', 'z-a', '[', '[:', '\\\\'],
  ]) {
    const glob = `x[${members}]`;
    work.write('.gitignore', glob);
    const { stdout } = spawnSync('git', ['check-ignore', '--no-index', '-z', '--stdin'], {
      cwd: work.path,
      input: paths.join('\0'),
    });
    const expected = stdout.toString().split('\0').filter(Boolean);
    expect(paths.filter(compileGlobs([glob])), glob).toEqual(expected);
  }
});

test('a glob means what it means to git', () => {
  const work = scratch().work.init();
  const names = ['a', 'b', 'ab', '.a', 'ba.b'];
  const paths = names.flatMap((x) => [x, ...names.flatMap((y) => [`${x}/${y}`, `${x}/b/${y}`])]);
  const segment = fc.constantFrom('a', 'b', '*', '**', '?', 'a*', '*b', '*.*', '[ab]', '[!a]*');
  const glob = fc
    .tuple(
      fc.constantFrom('', '/'),
      fc.array(segment, { minLength: 1, maxLength: 3 }),
      fc.constantFrom('', '/'),
    )
    .map(([start, segments, end]) => start + segments.join('/') + end);
  fc.assert(
    fc.property(glob, (pattern) => {
      work.write('.gitignore', pattern);
      const { stdout } = spawnSync('git', ['check-ignore', '--no-index', ...paths], {
        cwd: work.path,
      });
      const expected = stdout.toString().split('\n').filter(Boolean);
      expect(paths.filter(compileGlobs([pattern]))).toEqual(expected);
    }),
    { seed: 1, numRuns: 150 },
  );
});
