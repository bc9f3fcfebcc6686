// @module-tag linux
// @module-tag slow
// Whatever is done to a folder, the baseline must be able to give back each file as it last was.
import * as fs from 'node:fs';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Notifications } from '../../src/base/notifications';
import { unlessThrown } from '../../src/base/unless-thrown';
import { Baseline, changedBetween } from '../../src/engine/turns/baseline';
import { earlierVersions } from '../../src/changes/snapshot/earlier';
import { TouchWatch } from '../../src/engine/turns/touch-watch';
import { Store } from '../../src/changes/store/store';
import { scratch } from '../support/scratch';
import { search } from '../support/search';

const COMMITTED = {
  '.gitignore': 'notes/\n',
  'a/one': '1',
  'a/b/two': '2',
  'build/three': '3',
  top: '4',
};
const path = fc.constantFrom(
  'top',
  'a',
  'a/b',
  'a/one',
  'a/b/two',
  'a/b/c/new',
  'build',
  'build/three',
  'notes',
  'notes/x/note',
  'fresh',
  'fresh/file',
);
const step = fc.record({
  does: fc.constantFrom(
    'write',
    'write',
    'remove',
    'move',
    'copy',
    'checkout',
    'begin',
    'end',
    'end',
  ),
  from: path,
  to: path,
});

class NoWatches extends Notifications {
  watch() {
    throw Object.assign(new Error('No watches are left.'), { code: 'ENOSPC' });
  }
}

test.each([
  ['with a watch', Notifications, 12],
  ['without', NoWatches, 4],
])(
  'a baseline knows every file’s text, and every change, %s',
  { timeout: 300_000 },
  async (_name, Kind, runs) => {
    const { work, state: folder } = scratch();
    work.init();
    for (const [name, text] of Object.entries(COMMITTED)) work.write(name, text);
    work.git('add', '.');
    work.git('commit', '--message', 'First');
    const store = new Store(folder.at('changes'));
    const baseline = new Baseline(store, work.path, [], new Kind());
    onTestFinished(() => baseline.dispose());
    const everSeen = new Set();
    const onDisk = () => {
      for (const name of work.list()) if (!name.startsWith('.git/')) everSeen.add(work.at(name));
      return new Map(
        [...everSeen].map((file) => [file, unlessThrown(() => fs.readFileSync(file, 'utf8'))]),
      );
    };
    async function expectKnown(state, disk) {
      const earlier = await earlierVersions(store, state.snapshot, [...disk.keys()]);
      const known = (file) =>
        store.read((state.changes.get(file) ?? earlier.get(file)).found)?.bytes.toString();
      expect(new Map([...disk.keys()].map((file) => [file, known(file)]))).toEqual(disk);
    }
    let [written, changes] = [0, 0];
    let [state, before] = [await baseline.keepAll(), onDisk()];
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 12, maxLength: 12 }),
      async (steps) => {
        for (const { does, from, to } of steps) {
          const acts = {
            write: () => work.write(to, `text ${++written}`),
            remove: () => work.remove(from),
            move: () => fs.renameSync(work.at(from), work.at(to)),
            copy: () => fs.cpSync(work.at(from), work.at(to), { recursive: true }),
            checkout: () => work.git('checkout', '--', '.'),
          };
          // Many make no sense where they come, as when a file is to go into another.
          unlessThrown(() => acts[does]?.());
          if (does in acts) continue;
          const next = await (does === 'begin' ? baseline.keepAll() : baseline.goOnFrom(state));
          const disk = onDisk();
          await expectKnown(next, disk);
          const changed = [...disk.keys()].filter((file) => disk.get(file) !== before.get(file));
          if (does === 'end')
            expect(changedBetween(state, next).map((seen) => seen.path)).toEqual(
              expect.arrayContaining(changed),
            );
          changes += changed.length;
          [state, before] = [next, disk];
        }
      },
    );
    await fc.assert(property, { ...search(runs), endOnFailure: true });
    expect(changes).toBeGreaterThan(3);
  },
);

test('no watch is trusted on a kind of disk that may keep writes from it', async () => {
  const watch = new TouchWatch('/proc/sys/fs/inotify', new Notifications());
  onTestFinished(() => watch.dispose());
  await watch.around(async () => ({ leftOut: [] }));
  expect(await watch.take()).toBeUndefined();
});
