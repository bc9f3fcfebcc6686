// @module-tag linux
// @module-tag slow
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test } from 'vitest';
import { watchFile } from '../../../src/base/watch-file';
import { watchDisk } from '../../support/disk-watch';
import { pretendPlatform } from '../../support/platform';
import { scratch } from '../../support/scratch';

/** A stand-in for the one stream of macOS, which delivers nothing of the names in `lost`. */
function macStream() {
  const stream = { opened: [], lost: new Set() };
  const real = fs.watch;
  fs.watch = ((folder, options, listener) => {
    stream.opened.push(folder);
    return real(folder, options, (type, name) => stream.lost.has(name) || listener(type, name));
  }) as typeof real;
  syncBuiltinESMExports();
  onTestFinished(() => {
    fs.watch = real;
    syncBuiltinESMExports();
  });
  pretendPlatform('darwin');
  return stream;
}

test('a change that is lost while another watcher opens or closes is found, with no warning', async () => {
  const { work, home } = scratch();
  const stream = macStream();
  const { seen, warnings } = await watchDisk(work);
  stream.lost.add('a').add('b');
  const other = watchFile(home.at('file'), () => undefined);
  work.write('a', 'a');
  await expect.poll(() => seen).toContain('FileCreate a');
  other.dispose();
  work.write('b', 'b');
  await expect.poll(() => seen).toContain('FileCreate b');
  expect(warnings).toEqual([]);
  // A scan that opened a watcher would call for the next one, without end.
  expect(stream.opened.filter((folder) => folder === work.path)).toHaveLength(1);
});

test('a change that is lost in a flood is found', async () => {
  const { work, home } = scratch();
  const stream = macStream();
  const { seen } = await watchDisk(work);
  stream.lost.add('first').add('lost');
  // This waits out the scan that follows a start, so that only the flood can call for another.
  watchFile(home.at('file'), () => undefined).dispose();
  work.write('first', 'text');
  await expect.poll(() => seen).toContain('FileCreate first');
  for (let count = 0; count < 600; count++) work.write(`file-${count}`, 'text');
  work.write('lost', 'text');
  await expect.poll(() => seen).toContain('FileCreate lost');
});

test('a file that grows keeps its watcher, and one whose events are lost gets a new one', async () => {
  const { work } = scratch();
  const log = work.write('log', 'one');
  const stream = macStream();
  let calls = 0;
  const watcher = watchFile(log, () => calls++);
  onTestFinished(() => watcher.dispose());
  // Node's one poller of this file serves both listeners, in turn.
  let polls = 0;
  const count = () => polls++;
  fs.watchFile(log, count);
  onTestFinished(() => fs.unwatchFile(log, count));
  const growUntilPolled = (before = polls) =>
    expect.poll(() => (polls > before ? true : fs.appendFileSync(log, '.'))).toBe(true);

  await growUntilPolled();
  expect([calls > 0, stream.opened.length]).toEqual([true, 1]);
  stream.lost.add('log');
  await growUntilPolled();
  await growUntilPolled();
  expect(stream.opened.length).toBeGreaterThan(1);
});
