// @module-tag posix
import { expect, test } from 'vitest';
import { recordOwnWrites } from '../../../src/engine/watch/own-writes';
import { watchDisk } from '../../support/disk-watch';
import { scratch } from '../../support/scratch';

test('our own writes and removals fire nothing, and a later edit does', async () => {
  const { work } = scratch();
  const paths = ['a', 'lib/b'].map((name) => work.init().write(name, 'mine'));
  const { changes, seen } = await watchDisk(work);

  await recordOwnWrites(paths, async () => {
    work.write('a', 'half done');
    work.write('other', 'by a person');
    await expect.poll(() => seen).toContain('FileCreate other');
    work.write('a', 'staged');
    work.remove('lib');
  });
  expect(await changes()).toEqual(['FileCreate other']);
  await recordOwnWrites(paths, async () => ['a', 'lib/b'].map((name) => work.write(name, 'mine')));
  work.write('a', 'later');
  expect(await changes()).toEqual(['FileChange a']);
  work.write('a', 'mine');
  work.remove('lib/b');
  expect(await changes()).toEqual(['FileChange a', 'FileDelete lib/b']);
});
