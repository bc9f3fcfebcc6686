// @module-tag posix
import { describe, expect, test } from 'vitest';
import { watchCommits } from '../../src/git/commit-watch';
import { shell } from '../support/disk-watch';
import { startHost } from '../support/host';
import { onCommit, scratch } from '../support/scratch';

/** `main` is checked out. `ahead` follows it, `topic` has left it, and `clash` conflicts with it. */
const HISTORY = `
  change() { echo "$2" > "$1"; git add "$1"; git commit -qm "$2"; }
  git init -q -b main; change a base; git tag v1.0
  git checkout -qb topic; change t 'topic (finish): one'; change u two
  git checkout -qb clash main; change a clash
  git checkout -q main; change a main; change m more
  git checkout -qb ahead; change lock ahead
  git checkout -q main; git remote add origin .; git fetch -q origin
`;
const RESOLVE = 'echo both > a; git add a';
/** Each script is followed by this, whose event shows that all earlier ones are in. */
const LAST = {
  GitPull: `git checkout -qfb last; git merge --ff-only $(git commit-tree -p HEAD -m last HEAD^{tree})`,
  GitCheckout: 'git checkout -qb last',
};

describe('seen as it happens', () => casesSeen('as it happens'));
describe('seen afterwards', { tags: 'slow' }, () => casesSeen('afterwards'));

function casesSeen(when) {
  async function eventsOf(trigger, script, history = HISTORY) {
    const { work } = scratch();
    await shell(work, history);
    const events = [];
    let cursor;
    const watch = () =>
      watchCommits(
        { trigger, root: work.path, since: Date.now() + 1000, cursor },
        {
          advanced(more, next) {
            events.push(...more);
            cursor = next;
          },
          madeByHook: () => undefined,
          failed: (error) => events.push(error),
        },
      );
    let watcher = await watch();
    try {
      if (when === 'afterwards') watcher.dispose();
      await shell(work, `${script}; ${LAST[trigger]}`);
      if (when === 'afterwards') watcher = await watch();
      await expect.poll(() => events.at(-1)?.branch).toBe('last');
    } finally {
      watcher.dispose();
    }
    const names = (files) => files.map((file) => file.slice(work.path.length + 1)).join(' ');
    return events.slice(0, -1).map((event) => ({ ...event, files: names(event.files) }));
  }

  test.each([
    ['git merge ahead', ['main: lock']],
    ['git pull --ff-only origin ahead', ['main: lock']],
    ['git pull --rebase origin ahead', ['main: lock']],
    ['git pull --no-rebase "file://$PWD" topic', ['main: t u']],
    ['git pull --rebase "file://$PWD" topic', ['main: t u']],
    ['git merge ahead; git merge topic', ['main: lock', 'main: t u']],
    ['git merge --no-commit topic; git commit -m merged; git commit --amend', ['main: t u']],
    [`! git merge clash; ${RESOLVE}; git commit`, ['main: a']],
    ['git rebase ahead', ['main: lock']],
    ['git rebase --apply ahead', ['main: lock']],
    ['git rebase --apply topic', ['main: t u']],
    ['git rebase main topic', ['topic: t u']],
    ['git checkout topic; git rebase main', ['topic: a m']],
    ['git checkout --detach topic; git rebase main', ['HEAD: a m']],
    [`! git pull --rebase origin clash; ${RESOLVE}; git rebase --continue`, ['main: a']],
    ['! git rebase clash; git rebase --skip', ['main: a']],
    ['git rebase --exec "git merge ahead -s ours" topic', ['main: t u']],
    ['! git merge clash; git merge --abort; ! git rebase clash; git rebase --abort', []],
    ['git merge v1.0; git rebase v1.0; git fetch origin; git pull origin main', []],
    ['git merge --squash topic; git commit -m "merge: pull"; git reset --hard ahead', []],
  ])('GitPull on %s', async (script, expected) => {
    const events = await eventsOf('GitPull', script);
    expect(events.map(({ branch, files }) => `${branch}: ${files}`)).toEqual(expected);
  });

  test('a first pull brings every file', async () => {
    const history = `mkdir ../up; (cd ../up; ${HISTORY}); git init -q -b main`;
    expect(await eventsOf('GitPull', 'git pull ../up main', history)).toMatchObject([
      { branch: 'main', files: 'a m' },
    ]);
  });

  test(
    'a long rebase that began before the watch is one pull, from its start',
    { tags: 'slow' },
    async () => {
      const history = `${HISTORY}
      git checkout -q topic; for i in $(seq 60); do change t $i; done; change a late
      ! git rebase main`;
      const events = await eventsOf('GitPull', `${RESOLVE}; git rebase --continue`, history);
      expect(events).toMatchObject([{ branch: 'topic', files: 'a m' }]);
    },
  );

  test.each([
    ['git checkout v1.0', ['main HEAD']],
    ['git checkout origin/topic; git checkout v1.0', ['main HEAD', 'HEAD HEAD']],
    [
      'git checkout $(git rev-parse --short=4 topic); git checkout main',
      ['main HEAD', 'HEAD main'],
    ],
    ['git switch --detach topic', ['main HEAD']],
    ['git checkout --detach main', ['main HEAD']],
    ['git checkout refs/heads/topic', ['main HEAD']],
    ['git checkout v1.0; git checkout v1.0; git checkout -b fix', ['main HEAD', 'HEAD fix']],
    ['git checkout topic; git checkout -; git branch -D topic', ['main topic', 'topic main']],
    ['git tag topic v1.0; git checkout topic', ['main topic']],
    ['git checkout topic; git branch -m renamed', ['main topic']],
    ['git checkout topic; git rebase main', ['main topic']],
    ['git checkout origin/topic; git rebase main', ['main HEAD']],
  ])('GitCheckout on %s', async (script, expected) => {
    const events = await eventsOf('GitCheckout', script);
    expect(events.map((event) => `${event.previous_branch} ${event.branch}`)).toEqual(expected);
  });
}

test('a post-merge hook runs when its files came, on request too, and its own merge starts no other', async () => {
  const place = scratch();
  await shell(place.work, HISTORY);
  const merge = 'git -c user.name=T -c user.email=t@e merge -q --no-edit topic';
  const install = onCommit('install', {
    trigger: 'post-merge',
    files: ['lock', 't'],
    command: `echo \${branch} \${commitHash} \${files}; ${merge}`,
  });
  const { work, runs, run, logged, settled } = await startHost([install], {}, place);
  work.git('merge', 'ahead');
  const output = `main ${work.git('rev-parse', 'ahead')} ${work.at('lock')}`;
  await expect.poll(() => logged('RUN_RECURSIVE')).toHaveLength(1);
  await settled();
  expect(runs.map((it) => it.output.trim())).toEqual([output]);
  expect((await run('install')).output.trim()).toBe(output);
});

test('a rebase with no branch is a pull as soon as it ends', async () => {
  const place = scratch();
  await shell(place.work, `${HISTORY} git checkout -q --detach`);
  const hook = onCommit('it', { trigger: 'GitPull', command: 'echo ${branch} ${files}' });
  const { work, runs } = await startHost([hook], {}, place);
  await shell(work, `! git rebase clash; ${RESOLVE}; git rebase --continue`);
  await expect.poll(() => runs.map((run) => run.output.trim())).toEqual([`HEAD ${work.at('a')}`]);
});
