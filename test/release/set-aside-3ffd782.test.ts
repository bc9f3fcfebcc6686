// @module-tag linux
import { chmodSync, readFileSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { textsAside, treeOf } from '../support/commit-place';
import { manual, scratch } from '../support/scratch';

const { tree, store } = JSON.parse(
  readFileSync('test/fixtures/release-3ffd782/set-aside.json', 'utf8'),
);

test('work that a killed commit left aside comes back, and a kept version stays', async () => {
  const place = scratch([manual('any', { command: 'true' })]);
  const { work } = place;
  work.init();
  for (const [name, { mode, text }] of Object.entries({ ...tree, ...store }))
    chmodSync(work.write(name, text), Number.parseInt(mode, 8));
  // Its process lived on another machine, so only its age shows that it is dead.
  const claim = Object.keys(store).find((name) => name.includes('/claim_'));
  utimesSync(work.at(claim), 0, 0);

  expect((await cli(place, ['list'])).stderr).toContain(
    'Your unstaged work on deep/gone, half, intended, tool is back.',
  );
  expect(treeOf(work)).toMatchObject({
    '/half': '100644 mine again\n',
    '/intended': '100644 new\n',
    '/tool': '100755 one\n',
  });
  expect([work.has('deep'), textsAside(work)]).toEqual([false, ['saved\n']]);
  expect((await cli(place, ['doctor'])).stdout).toMatch(/kept-.* keeps what changed/);
});
