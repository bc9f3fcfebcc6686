// @module-tag posix
// @module-tag slow
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { cli } from '../../support/cli';
import { gitGate, gitPlace } from '../../support/git-gates';

function lfsPlace() {
  const place = gitPlace([gitGate('tags', 'pre-push', { command: '! grep refs/tags/wip' })]);
  const { work, root } = place;
  async function git(...args) {
    expect(await place.git(args)).toMatchObject({ code: 0 });
  }
  work.git('remote', 'set-url', 'origin', `file://${root.at('remote.git')}`);
  return {
    ...place,
    async track() {
      await git('lfs', 'install', '--skip-repo');
      await git('lfs', 'track', '*.bin');
      work.write('big.bin', 'Large');
      await git('add', '.gitattributes', 'big.bin');
      await git('commit', '-m', 'Large');
    },
    push: () => git('push', 'origin', 'main'),
    uploaded: () =>
      root.list().filter((name) => /^remote\.git\/lfs\/objects\/.*\w{64}$/.test(name)).length,
  };
}

describe.skipIf(spawnSync('git-lfs', ['version']).error)('a push uploads Git LFS objects', () => {
  test.each([
    ['install', 'track'],
    ['track', 'install'],
  ])('after %s and then %s, if the gates let it', async (...steps) => {
    const place = lfsPlace();
    for (const step of steps) await place[step]();
    expect((await cli(place, ['validate'])).stderr).toBe('');
    place.work.git('tag', 'wip');
    expect([(await place.git(['push', 'origin', 'wip'])).code, place.uploaded()]).toEqual([1, 0]);
    await place.push();
    expect(place.uploaded()).toBe(1);
  });

  test('from a store in another place', async () => {
    const place = lfsPlace();
    await place.install();
    place.work.git('config', 'lfs.storage', place.root.at('store'));
    await place.track();
    await place.push();
    expect(place.uploaded()).toBe(1);
  });

  test('after uninstall', async () => {
    const place = lfsPlace();
    await place.install();
    await place.track();
    await cli(place, ['uninstall', 'git']);
    await place.push();
    expect(place.uploaded()).toBe(1);
  });

  test('once a hook of an earlier version, which is named, is installed again', async () => {
    const place = lfsPlace();
    await place.install();
    const hook = '.git/hooks/pre-push';
    place.work.write(hook, place.work.read(hook).replace(/.*git lfs.*\n/, ''));
    await place.track();
    expect((await cli(place, ['validate'])).stderr).toContain('uploads no Git LFS objects');
    await place.install();
    await place.push();
    expect(place.uploaded()).toBe(1);
  });
});
