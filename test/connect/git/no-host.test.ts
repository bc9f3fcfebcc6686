// @module-tag posix
// git's gates while no editor or other host serves the folder.
import { describe, expect, test } from 'vitest';
import { cli, startWatch } from '../../support/cli';
import { enginesOf, headlessHosts } from '../../support/dispatch';
import {
  blockedWith,
  gitGate,
  installedPlace,
  PASSED,
  recordsEvent,
} from '../../support/git-gates';
import { expectGone, pidsIn } from '../../support/processes';
import { until } from '../../support/scratch';

const COMMIT = ['git', 'commit', '--quiet', '--allow-empty', '-m', 'Change'];
const refuses = gitGate('no', 'pre-commit', { command: 'echo Refused; false' });

test('a command runs under the process that git started, is recorded, and leaves none behind', async () => {
  const place = await installedPlace([
    gitGate('who', 'pre-commit', { command: 'ps -o args= -p $PPID > ../parent' }),
  ]);
  expect(await place.commit()).toEqual(PASSED);
  expect(place.root.read('parent')).toContain('dispatch git pre-commit');
  expect([headlessHosts(place), enginesOf(place)]).toEqual([[], []]);
  expect(await place.history()).toMatchObject([{ hook: 'who', status: 'succeeded' }]);
});

test.each([
  ['command', { command: `trap '' TERM; echo $$ > ../pid; sleep 300` }],
  ['module', { module: 'spin.cjs' }],
])('the timeout of a %s is hard', async (_kind, action) => {
  const place = await installedPlace([
    gitGate('slow', 'pre-commit', { ...action, timeoutMs: 500 }),
  ]);
  const spin = `require('fs').writeFileSync('../pid', '' + process.pid); for (;;);`;
  place.work.write('spin.cjs', `module.exports = () => { ${spin} };`);
  expect(await place.commit()).toEqual(blockedWith('Timed out after 500 ms'));
  await expectGone(await pidsIn(place.root, 'pid', 1));
  expect(headlessHosts(place)).toEqual([]);
});

test('a call for a folder that is gone blocks a commit whose own folder has gates', async () => {
  const place = await installedPlace([refuses]);
  const args = ['dispatch', 'git', 'pre-commit', '--workspace', place.root.at('gone')];
  expect(await cli(place, args)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('gone'),
  });
});

describe.each([false, true])('with a host: %s', (hasHost) => {
  test.each([
    ['deleted', (work) => work.remove('.kiro/hooks.json')],
    ['emptied', (work) => work.writeHooks('')],
  ])('a commit tells once of gates whose file was %s', async (_how, lose) => {
    const place = await installedPlace([refuses]);
    if (hasHost) await startWatch(place);
    expect(await place.commit()).toEqual(blockedWith('Refused'));
    lose(place.work);
    const copies = () => place.state.list().filter((name) => name.endsWith('.valid'));
    if (hasHost) await expect.poll(copies).toEqual([]);
    const told = { code: 0, output: expect.stringContaining('no longer hold') };
    expect([await place.commit(), await place.commit()]).toEqual([told, PASSED]);
  });
});

test('a background hook gets a host, and the commit does not wait for it', async () => {
  const command = `${until('../go')}; touch ../done`;
  const { commit, root } = await installedPlace([
    gitGate('later', 'pre-commit', { command, background: true }),
  ]);
  expect(await commit()).toEqual(PASSED);
  root.write('go');
  await expect.poll(() => root.has('done')).toBe(true);
});

describe('in a sandbox that refuses sockets', { tags: ['linux', 'slow'] }, () => {
  const [PRCTL, SOCKET] = process.arch === 'arm64' ? [167, 198] : [157, 41];
  /** A seccomp filter: load the call's number, and if it is `socket` fail with EPERM, or else allow. */
  const SANDBOX = `
    my $filter = pack '(SCCL)*', 0x20, 0, 0, 0, 0x15, 0, 1, ${SOCKET}, 6, 0, 0, 0x50001, 6, 0, 0, 0x7fff0000;
    my $program = pack 'S x6 P', 4, $filter;
    syscall(${PRCTL}, 38, 1, 0, 0, 0) == 0 && syscall(${PRCTL}, 22, 2, $program) == 0 or die $!;
    exec @ARGV`;
  const commitIn = (place) => place.run('perl', ['-e', SANDBOX, ...COMMIT]);

  test.each([false, true])('the gates run. A host is up: %s', async (hasHost) => {
    const place = await installedPlace([gitGate('it', 'pre-commit', { module: 'it.mjs' })]);
    place.work.write('it.mjs', `export default () => ({ decision: 'block', reason: 'Refused' });`);
    if (hasHost) await startWatch(place);
    expect(await commitIn(place)).toEqual(blockedWith('Refused'));
    place.work.writeHooks([{ ...refuses, command: 'true' }]);
    expect(await commitIn(place)).toEqual(PASSED);
  });

  test('a pull runs its hooks with its files, and a squash runs none', async () => {
    const place = await installedPlace([recordsEvent('GitPull')]);
    const { work, run, events } = place;
    const sandboxed = (...args) => run('perl', ['-e', SANDBOX, 'git', ...args]);
    const base = work.git('rev-parse', 'HEAD');
    work.git('config', 'core.hooksPath', 'none');
    const ahead = work.commit('Two', 'new.txt');
    work.git('push', '--quiet', 'origin', 'main');
    work.git('config', '--unset', 'core.hooksPath');
    work.git('reset', '--hard', base);
    expect((await sandboxed('merge', '--squash', ahead)).code).toBe(0);
    expect(events()).toEqual([]);
    work.git('reset', '--hard', base);
    expect((await sandboxed('pull', '--quiet', 'origin', 'main')).code).toBe(0);
    expect(events()).toMatchObject([{ files: [work.at('new.txt')] }]);
  });

  test('a background hook runs too, before the commit ends', async () => {
    const place = await installedPlace([
      refuses,
      gitGate('later', 'pre-commit', { command: 'touch ../done', background: true }),
    ]);
    expect(await commitIn(place)).toEqual(blockedWith('Refused'));
    expect(place.root.has('done')).toBe(true);
  });
});
