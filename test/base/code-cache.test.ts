// @module-tag posix
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../support/scratch';

/** The built loader, in front of a program that prints a word. */
function program() {
  const folder = scratch().work;
  copyFileSync('dist/engine.js', folder.at('program.js'));
  const prints = (word) => folder.write('program.code.js', `console.log('${word}')`);
  const run = () =>
    execFileSync(process.execPath, [folder.at('program.js')], { encoding: 'utf8' }).trim();
  const caches = () => readdirSync(folder.path).filter((name) => name.endsWith('.cache'));
  const cache = () => folder.at(caches()[0]);
  prints('one');
  return { folder, prints, run, cache, caches };
}

test('a later start takes the code that the first has kept', () => {
  const { run, cache } = program();
  run();
  const { mtimeNs } = statSync(cache(), { bigint: true });
  expect([run(), statSync(cache(), { bigint: true }).mtimeNs]).toEqual(['one', mtimeNs]);
});

test('a bundle that changes and keeps its length is compiled anew', () => {
  const { prints, run } = program();
  run();
  prints('two');
  expect(run()).toBe('two');
});

test('damaged code is never run, and is replaced', () => {
  const { run, cache } = program();
  run();
  const damaged = Buffer.from(readFileSync(cache(), 'latin1').replace('one', 'bad'), 'latin1');
  expect(damaged.includes('bad')).toBe(true);
  writeFileSync(cache(), damaged);
  expect([run(), readFileSync(cache()).includes('bad')]).toEqual(['one', false]);
});

test.each([
  ['another system', `Object.defineProperty(process, 'platform', { value: 'freebsd' })`],
  ['another embedder', `process.versions.electron = '32.0.0'`],
  ['another build of the same version', 'process.execPath = __filename'],
])('%s with the same V8 gets a cache of its own', (_name, disguise) => {
  const { folder, run, caches } = program();
  run();
  folder.write('program.js', `${disguise};\n${folder.read('program.js')}`);
  expect([run(), caches().length]).toEqual(['one', 2]);
});
