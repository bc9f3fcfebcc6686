// @module-tag posix
// The lines here are data for the guards. None is run.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../support/scratch';
import { judgeIn } from './judging';

/** A stand-in for a disk that finds a name in any case, and lists it in one. git sees the real disk. */
function ignoreCase() {
  const real = { ...fs };
  const listed = (path) => {
    if (typeof path !== 'string' || real.existsSync(path)) return path;
    const [folder, name] = [listed(dirname(path)), basename(path)];
    const isFolder = real.existsSync(folder) && real.statSync(folder).isDirectory();
    const names = isFolder ? real.readdirSync(folder) : [];
    return join(folder, names.find((one) => one.toLowerCase() === name.toLowerCase()) ?? name);
  };
  for (const name of ['lstatSync', 'statSync', 'existsSync', 'readdirSync'])
    fs[name] = (path, options) => real[name](listed(path), options);
  syncBuiltinESMExports();
  onTestFinished(() => {
    for (const name of ['lstatSync', 'statSync', 'existsSync', 'readdirSync'])
      fs[name] = real[name];
    syncBuiltinESMExports();
  });
}

test('a file is judged by the name that the disk has', async () => {
  const { work, state } = scratch();
  work.init().commit('Start', 'src/edited.ts');
  work.commit('More', 'src/clean.ts');
  work.write('src/edited.ts', 'work');
  work.write('dist/a.js', 'built');
  const expected = {
    'RM SRC/Edited.ts': 'block',
    'cp src/clean.ts Src/EDITED.TS': 'block',
    'rm -rf Src/e*': 'block',
    'rm -rf .GIT': 'block',
    'mv .Git /tmp/a': 'block',
    'Git reset --hard': 'block',
    'rm SRC/Clean.ts': 'pass',
    'rm -rf DIST': 'pass',
  };
  const { decide } = judgeIn(work, state);
  ignoreCase();
  const given = {};
  for (const line of Object.keys(expected))
    given[line] = await decide('destructive-commands', line);
  expect(given).toEqual(expected);
});
