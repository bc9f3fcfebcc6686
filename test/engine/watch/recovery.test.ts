// @module-tag posix
// @module-tag slow
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shell, watchDisk } from '../../support/disk-watch';
import { scratch } from '../../support/scratch';

function filled() {
  const place = scratch();
  for (const name of ['a', 'b', 'lib/c', 'lib/d']) place.work.write(name, name);
  return place;
}

test('chmod, touch and writing the same content are no change, for a file never seen to change', async () => {
  const { work } = filled();
  work.write('large', 'x'.repeat(5_000_000));
  const { changes } = await watchDisk(work);
  await shell(work, 'chmod +x a large lib; touch b lib; touch -d 2001-01-01 lib/c; ln a ../link');
  work.write('lib/d', 'lib/d');
  expect(await changes()).toEqual([]);
  await shell(work, 'cp -p a ../was; printf A > a; touch -r ../was a; echo >> large');
  expect(await changes()).toEqual(['FileChange a', 'FileChange large']);
});

test.each([
  ['deleted and made again', 'cp -r "$1" copy; rm -rf "$1"; cp -r copy "$1"'],
  ['swapped for another', 'mv "$1" old; cp -r old "$1"'],
])('a folder that is %s is followed', async (_name, script) => {
  for (const folder of ['my wörk', 'my wörk/lib']) {
    const { work, root } = filled();
    const { changes } = await watchDisk(work);
    await shell(root, `set -- '${folder}'; ${script}`);
    await changes();
    work.write('lib/c', 'edit');
    work.write('lib/new', 'new');
    expect(await changes()).toEqual(['FileChange lib/c', 'FileCreate lib/new']);
  }
});

test.each(['the folder', 'its parent'])(
  'when %s is moved, the watch says that it has stopped, and goes on when it is back',
  async (which) => {
    const { root } = scratch();
    const work = root.child('parent/work');
    for (const name of ['a', 'b']) work.write(name, name);
    const { changes, warnings } = await watchDisk(work);
    const moved = which === 'the folder' ? work.path : root.at('parent');
    fs.renameSync(moved, root.at('away'));
    await expect.poll(() => warnings).toEqual([expect.stringMatching(/INTERRUPTED .* stopped/)]);
    root.write(which === 'the folder' ? 'away/a' : 'away/work/a', 'meanwhile');
    fs.renameSync(root.at('away'), moved);
    expect(await changes()).toEqual(['FileChange a']);
    expect(warnings[1]).toContain('is back');
  },
);

/** Fills the kernel's queue while this process reads none of it. Equal events in a row would merge. */
function overflow(work) {
  const length = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  for (let n = 0; n <= length; n++) fs.chmodSync(work.at(n % 2 ? 'a' : 'b'), 0o644);
}

test(
  'what an overflow of the queue hid is found by a scan, but for what git wrote',
  { tags: 'linux' },
  async () => {
    const { work } = filled();
    work.init().commit('one', 'tracked');
    work.commit('two', 'tracked');
    const { changes, warnings } = await watchDisk(work);
    overflow(work);
    work.write('lib/c', 'edit');
    work.write('new/deep/e', 'new');
    work.remove('lib/d');
    expect(await changes()).toEqual([
      'FileChange lib/c',
      'FileCreate new/deep/e',
      'FileDelete lib/d',
    ]);
    expect(warnings).toEqual([expect.stringMatching(/^WATCH_INTERRUPTED .*overflowed/)]);

    overflow(work);
    work.git('checkout', 'HEAD~');
    work.write('new/deep/e', 'edit');
    await expect.poll(() => warnings).toHaveLength(2);
    expect(await changes()).toEqual(['FileChange new/deep/e']);
  },
);

function spyOnWatch() {
  const spy = vi.spyOn(fs, 'watch');
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

test('a watcher that fails is replaced', { tags: 'linux' }, async () => {
  const { work } = filled();
  const spy = spyOnWatch();
  const { changes, warnings } = await watchDisk(work);
  const watcher = spy.mock.results[spy.mock.calls.findIndex(([it]) => it === work.at('lib'))].value;
  // This is what Node does when the system reports an error.
  watcher.close();
  watcher.emit('error', new Error('EIO'));
  work.write('lib/c', 'unheard');
  expect(await changes()).toEqual(['FileChange lib/c']);
  expect(warnings).toEqual([expect.stringMatching(/^WATCH_INTERRUPTED Cannot watch .*lib: EIO/)]);
  work.write('lib/d', 'heard');
  expect(await changes()).toEqual(['FileChange lib/d']);
});

test(
  'with no watches left, a new folder is scanned instead, and that is said once',
  { tags: 'linux' },
  async () => {
    const { work } = filled();
    const { changes, warnings, seen } = await watchDisk(work);
    const spy = spyOnWatch().mockImplementation(() => {
      throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
    });
    for (const [index, content] of ['one', 'two', 'three'].entries()) {
      work.write('new/e', content);
      await expect.poll(() => seen).toHaveLength(index + 1);
    }
    spy.mockReset();
    expect(await changes()).toEqual(['FileChange new/e', 'FileChange new/e', 'FileCreate new/e']);
    expect(warnings).toEqual([expect.stringContaining('max_user_watches')]);
  },
);
