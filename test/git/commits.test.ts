// @module-tag posix
import { expect, test } from 'vitest';
import { createHost, hookIds, startHost } from '../support/host';
import { echoRunner, onCommit, scratch } from '../support/scratch';

const report = (id, keys = {}) => onCommit(id, { command: 'printf %s ${commitHash}', ...keys });

async function inRepository(hooks = [report('it')]) {
  const place = scratch();
  place.work.init().commit('before');
  return startHost({ concurrency: 1, runners: echoRunner, hooks }, {}, place);
}

/** The last hash is a marker: once it is in, every earlier reflog entry has been handled. */
async function expectCommits({ runs, settled }, hashes) {
  await expect.poll(() => runs.map((run) => run.output)).toContain(hashes.at(-1));
  expect((await settled()).map((run) => run.output)).toEqual(hashes);
}

test('two quick commits are two events, each with its own hash, message, branch and diff', async () => {
  const prompt = '${commitHash} ${commitMessage} on ${branch}\n${files}\n${diff}';
  const { work, runs } = await inRepository([onCommit('it', { prompt, runner: 'echo' })]);
  const first = work.commit('one $(touch X)', 'a b.txt');
  work.git('checkout', '-qb', 'topic');
  const second = work.commit('two', 'é.txt');
  await expect.poll(() => runs).toHaveLength(2);
  expect(runs[0].output).toContain(`${first} one $(touch X) on main\n${work.at('a b.txt')}\ndiff`);
  expect(runs[1].output).toContain(`${second} two on topic\n${work.at('é.txt')}\ndiff`);
  expect(runs[1].output).toMatch(/@@\n\+two\n$/);
});

test('amends, merges, picks and reverts fire; a failed commit, checkout, reset, rebase or fast-forward does not', async () => {
  const subject = await inRepository();
  const { git, commit } = subject.work;
  const hashes = [];
  const fires = (...args) => {
    git(...args);
    hashes.push(git('rev-parse', 'HEAD'));
  };
  expect(() => git('commit', '-m', 'nothing staged')).toThrow();
  git('checkout', '-b', 'topic');
  hashes.push(commit('topic', 'topic.txt'));
  fires('commit', '--amend', '-m', 'amended');
  git('checkout', 'main');
  hashes.push(commit('main', 'main.txt'));
  git('checkout', 'topic');
  git('rebase', 'main');
  git('checkout', 'main');
  git('merge', '--ff-only', 'topic');
  git('reset', '--hard', 'HEAD~1');
  fires('merge', '--no-ff', '-m', 'merge', 'topic');
  git('reset', '--hard', 'HEAD~1');
  fires('cherry-pick', '-x', 'topic');
  fires('revert', '--no-edit', 'HEAD');
  await expectCommits(subject, hashes);
});

test('4.1 only a hook with allowGit and this very root runs', async () => {
  const place = scratch();
  place.root.child('other').init();
  place.work.init();
  const hooks = [
    report('no-permission', { allowGit: undefined }),
    report('refused', { allowGit: false }),
    report('no-root', { repositoryRoot: undefined }),
    report('other-root', { repositoryRoot: '../other' }),
    report('other-files', { files: '*.md' }),
    report('absolute', { repositoryRoot: place.work.path, files: '*.txt' }),
    report('relative'),
  ];
  const { work, runs, settled, logged, run } = await startHost(hooks, {}, place);
  work.commit('the first commit');
  await expect.poll(() => runs).toHaveLength(2);
  expect(hookIds(await settled()).sort()).toEqual(['absolute', 'relative']);
  expect(logged('GIT_NOT_ALLOWED')).toHaveLength(3);
  expect(await run('no-permission')).toMatchObject({ status: 'skipped', code: 'GIT_NOT_ALLOWED' });
});

test.each(['worktree', 'submodule'])(
  'a commit in a linked %s fires for its root alone',
  async (kind) => {
    const place = scratch();
    const { work } = place;
    work.init().commit('outer');
    if (kind === 'worktree') {
      work.git('worktree', 'add', '-b', 'side', 'linked');
    } else {
      place.root.child('library').init().commit('library');
      work.git(
        '-c',
        'protocol.file.allow=always',
        'submodule',
        'add',
        place.root.at('library'),
        'linked',
      );
    }
    const hooks = [report('outer'), report('inner', { repositoryRoot: 'linked' })];
    const { runs, settled } = await startHost(hooks, {}, place);
    const inner = work.child('linked').commit('inside');
    const outer = work.commit('outside');
    await expect.poll(() => runs).toHaveLength(2);
    const seen = (await settled()).map((run) => `${run.hook} ${run.output}`);
    expect(seen.sort()).toEqual([`inner ${inner}`, `outer ${outer}`]);
  },
);

test('a folder inside a larger repository has to name that repository’s root', async () => {
  const place = scratch();
  place.root.init();
  const subject = await startHost(
    [report('dot'), report('up', { repositoryRoot: '..' })],
    {},
    place,
  );
  expect(subject.logged('LISTENER_FAILED')).toMatchObject([
    { message: expect.stringContaining('which is ".."') },
  ]);
  await expectCommits(subject, [place.root.commit('anywhere')]);
});

test('a global hook with an absolute root fires once for two folders of that repository', async () => {
  const place = scratch();
  place.root.init();
  place.home.writeHooks([report('it', { repositoryRoot: place.root.path })]);
  const folders = [place.work.path, place.root.child('second').path];
  const subject = await startHost(undefined, { folders }, place);
  await expectCommits(subject, [place.root.commit('one')]);
  expect(subject.host.status().listeners).toHaveLength(1);
});

test('with the reflog off, the listener fails with the remedy', async () => {
  const place = scratch();
  place.work.init().git('config', 'core.logAllRefUpdates', 'false');
  const { log } = await startHost([report('it')], {}, place);
  expect(log()).toMatch(/LISTENER_FAILED .*git config core.logAllRefUpdates true/);
});

test('a commit is seen while the engine starts, across its death, and after the reflog expires', async () => {
  const place = scratch([report('it', { concurrency: 1 })]);
  const { work } = place;
  work.init().commit('before');
  const subject = createHost(place);
  const loading = subject.host.load();
  await expect.poll(() => subject.host.status().listeners, { interval: 0 }).toHaveLength(1);
  const hashes = [work.commit('while starting')];
  await loading;
  await expectCommits(subject, hashes);

  process.kill(subject.host.status().enginePid, 'SIGKILL');
  hashes.push(work.commit('while dead'));
  await expectCommits(subject, hashes);

  work.git('reflog', 'expire', '--expire=all', '--all');
  hashes.push(work.commit('after expiry'));
  await expectCommits(subject, hashes);
});
