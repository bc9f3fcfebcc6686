// @module-tag posix
import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startWatch } from '../support/cli';
import { onCommit, onSave, scratch } from '../support/scratch';

const logSaves = onSave('save', { command: 'echo ${relativeFile} >> ../seen', concurrency: 1 });

test('a change on disk is a save, a commit is a commit, and a signal ends it', async () => {
  const place = scratch([
    logSaves,
    onCommit('commit', { command: 'echo ${commitMessage} >> ../seen' }),
  ]);
  const { work, root } = place;
  work.init().write('.gitignore', 'out/\n*.log\n');
  work.write('out/old.js');
  const watch = await startWatch(place);
  const expected = [];
  const expectNext = async (line) => {
    expected.push(line);
    await expect.poll(() => root.lines('seen')).toEqual(expected);
  };

  work.write('out/old.js', 'ignored');
  work.write('debug.log', 'ignored');
  work.write('a.txt', 'one');
  await expectNext('a.txt');
  work.write('new/deep/b.txt', 'one');
  await expectNext('new/deep/b.txt');
  renameSync(root.write('temporary', 'two'), work.at('new/deep/b.txt'));
  await expectNext('new/deep/b.txt');
  work.remove('new');
  work.write('new/deep/c.txt', 'one');
  await expectNext('new/deep/c.txt');
  work.write('new/deep/c.txt', 'two');
  await expectNext('new/deep/c.txt');
  work.git('add', 'a.txt');
  work.git('commit', '-m', 'committed');
  await expectNext('committed');

  watch.child.kill('SIGINT');
  expect(await watch.closed).toEqual([0, null]);
});

test('a formatter that rewrites its own file comes to rest, with no repository too', async () => {
  const format =
    'tr a-z A-Z < ${file} > ../upper; mv ../upper ${file}; echo ${relativeFile} >> ../seen';
  const place = scratch([onSave('format', { command: format, concurrency: 1 })]);
  const { work, root } = place;
  await startWatch(place);
  work.write('node_modules/x/index.js', 'ignored');
  work.write('a.txt', 'text');
  await expect.poll(() => root.lines('seen')).toEqual(['a.txt', 'a.txt']);
  work.write('b.txt', 'DONE');
  await expect.poll(() => root.lines('seen')).toEqual(['a.txt', 'a.txt', 'b.txt']);
  expect(work.read('a.txt')).toBe('TEXT');
});
