// @module-tag posix
import { execFileSync } from 'node:child_process';
import { renameSync, utimesSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as authorship from '../../../src/git/work-tree/authorship';
import * as lockHolder from '../../../src/git/work-tree/lock-holder';
import { shell, watchDisk } from '../../support/disk-watch';
import { scratch, until } from '../../support/scratch';

/** `topic` and `clash` have both left `main`, which is checked out. Only `clash` conflicts with it. */
const HISTORY = `
  git init -q -b main
  mkdir lib; for f in a b c gone lib/x 'we"ird [1].txt'; do echo "$f" > "$f"; done
  git add -A; git commit -qm base
  git checkout -qb topic
  echo topic > b; echo topic > 'we"ird [1].txt'; git rm -qr gone lib
  mkdir -p new/deep; echo topic > new/deep/n; git add -A; git commit -qm topic
  git checkout -qb clash main; echo clash > a; git commit -qam clash
  git checkout -q main; echo main > a; git commit -qam main
`;
const EDITS = 'echo edit > a; rm c; mkdir loose; echo loose > loose/u; echo loose > u';

async function repository(setup = '') {
  const { work, root } = scratch();
  await shell(work, `${HISTORY}\n${setup}`);
  return { work, root, ...(await watchDisk(work)) };
}

const CASES = [
  ['a checkout', '', 'git checkout topic'],
  ['checkouts back and forth', '', 'git checkout topic; git checkout clash; git checkout topic'],
  ['a merge', '', 'git merge topic'],
  ['a squash', '', 'git merge --squash topic'],
  ['a conflict', '', '! git merge clash'],
  ['an aborted merge', '! git merge clash', 'git merge --abort'],
  ['taking their side', '! git merge clash', 'git checkout --theirs a'],
  ['making the conflict again', '! git merge clash; echo x > a', 'git checkout --conflict=diff3 a'],
  [
    'a recorded resolution',
    'git config rerere.enabled true; ! git merge clash; echo both > a; git rerere; git merge --abort',
    '! git merge clash; grep both a',
  ],
  ['a pull', '', 'git pull --no-rebase . topic'],
  ['a pull that stashes', 'echo edit > c', 'git pull --rebase --autostash . topic'],
  ['a rebase that stops', '', '! git rebase clash'],
  ['a rebase by patches', '', 'git rebase --apply topic'],
  ['a pick', '', 'git cherry-pick topic'],
  ['a revert', '', 'git revert --no-commit HEAD'],
  ['am', 'git format-patch -1 --stdout topic > ../patch', 'git am ../patch'],
  ['a stash', EDITS, 'git stash'],
  ['a stash with untracked files', EDITS, 'git stash -u'],
  ['a stash of one path', EDITS, 'git stash push -- a'],
  ['a stash of hunks', 'echo edit > a', 'echo y | git stash -p'],
  ['a pop', `${EDITS}; git stash -u`, 'git stash pop'],
  ['a quiet pop', `${EDITS}; git stash -u`, 'git stash pop -q'],
  ['a hard reset', `${EDITS}; git add u`, 'git reset --hard'],
  ['a restore', EDITS, 'git restore .'],
  ['a restore from a commit', '', 'git restore --source topic .'],
  ['a checkout of paths', '', 'git checkout topic -- b new'],
  ['rm and mv', '', 'git rm c; git mv lib src'],
  ['a sparse checkout', '', 'git sparse-checkout set nothing'],
  [
    'line ends',
    'git config core.autocrlf true',
    'git checkout topic; git merge main; ! git merge clash',
  ],
  ['a new worktree inside', '', 'git worktree add inner topic'],
  ['a checkout in a worktree inside', 'git worktree add -d inner', 'git -C inner checkout topic'],
  ['a clone inside', '', 'git clone . inner'],
  [
    'a submodule',
    'git clone -q . ../library; git -C ../library branch topic origin/topic',
    'git -c protocol.file.allow=always submodule add ../library sub; git -C sub checkout topic',
    ['FileCreate .gitmodules'],
  ],
  ['touching what git wrote', '', 'git checkout topic; touch b; chmod +x new/deep/n'],
];

// Each case is heard of late too, but only in the slow tier: a case takes half a second.
describe('heard of as it happens', () => casesHeardOf('as it happens'));
describe('heard of afterwards', { tags: 'slow' }, () => casesHeardOf('afterwards'));

function casesHeardOf(when) {
  const run = (work, script) =>
    when === 'afterwards'
      ? execFileSync('sh', ['-ec', script], { cwd: work.path, stdio: 'pipe' })
      : shell(work, script);
  const identity = 'git config user.name T; git config user.email t@e; git config core.editor true';

  test.each(CASES)('%s fires nothing', async (_name, setup, script, allowed = []) => {
    const { work, changes, warnings } = await repository(`${identity}; ${setup}`);
    await run(work, script);
    expect((await changes()).filter((line) => !allowed.includes(line))).toEqual([]);
    work.write('a', 'by a person');
    expect([await changes(), warnings]).toEqual([['FileChange a'], []]);
  });

  test.each([
    ['an edit that is committed at once', 'echo me > c; git commit -am me', 'FileChange c'],
    ['a removal that is committed at once', 'rm c; git commit -am me', 'FileDelete c'],
    ['a new folder that is added at once', 'mkdir d; echo me > d/e; git add d', 'FileCreate d/e'],
    ['an edit between two gits', 'git checkout topic; echo me > b; git add b', 'FileChange b'],
    ['a resolution', '! git merge clash; echo me > a', 'FileChange a'],
    ['a resolution to the old text', '! git merge clash; echo main > a; git add a', 'FileChange a'],
    [
      'a resolution in a rebase',
      '! git rebase clash; echo me > a; git add a; git rebase --continue',
      'FileChange a',
    ],
    ['an edit after a pop', 'git stash apply -q; echo me > c; git add c', 'FileChange c'],
  ])('%s fires', async (_name, script, change) => {
    const { work, changes } = await repository(`${identity}; echo u > u; git stash -u`);
    await run(work, script);
    expect(await changes()).toEqual([change]);
  });
}

test('an edit after a stash fires, though it is added while git is asked about it', async () => {
  const { work, changes } = await repository('echo u > u; git stash -u');
  const { writtenByGit } = authorship;
  const asks = vi.spyOn(authorship, 'writtenByGit').mockImplementation(async (...question) => {
    const isEdit = question[1].some(({ path }) => path === work.at('c'));
    if (isEdit && !work.has('../added')) await shell(work, 'git add c; touch ../added');
    return writtenByGit(...question);
  });
  onTestFinished(() => asks.mockRestore());
  await shell(work, 'git stash apply -q; echo me > c');
  expect([await changes(), work.has('../added')]).toEqual([['FileChange c'], true]);
});

test('a rebase of sixty commits fires nothing', { tags: 'slow' }, async () => {
  const { work, changes } = await repository(`
    git checkout -q topic
    for i in $(seq 60); do
      echo $i > b; rm -rf d*; mkdir d$((i % 3)); echo $i > d$((i % 3))/f; echo $i > f$i
      git add -A; git commit -qm $i
    done`);
  await shell(work, 'git rebase main');
  expect(await changes()).toEqual([]);
});

test(
  'a worktree fires nothing, whenever its folder comes to be watched',
  { tags: 'slow' },
  async () => {
    const { work, changes } = await repository();
    await shell(work, 'for i in $(seq 40); do git worktree add -d inner$i; done');
    expect(await changes()).toEqual([]);
  },
);

test.each([
  ['a linked worktree', 'git worktree add -d ../linked', '../linked', 'a'],
  ['a folder inside the repository', 'echo 2 > lib/x; git commit -qam 2', 'lib', 'x'],
])('the watched folder may be %s', async (_name, setup, folder, file) => {
  const { work } = scratch();
  await shell(work, `${HISTORY}\n${setup}`);
  const watched = work.child(folder);
  const { changes } = await watchDisk(watched);
  await shell(watched, 'git checkout -d clash; git restore --source main .');
  expect(await changes()).toEqual([]);
  watched.write(file, 'by a person');
  expect(await changes()).toEqual([`FileChange ${file}`]);
});

const age = (file) =>
  utimesSync(file, new Date(Date.now() - 60_000), new Date(Date.now() - 60_000));

test('a checkout fires nothing however long it takes, and edits made meanwhile are kept', async () => {
  const { work, root, changes, seen } = await repository(`
    echo 'b filter=slow' > .git/info/attributes
    git config filter.slow.smudge 'touch ../waiting; ${until('../go')}; cat'`);
  const checkout = shell(work, 'git checkout topic');
  await expect.poll(() => root.has('waiting')).toBe(true);
  age(work.at('.git/index.lock'));
  renameSync(root.write('saved', 'by a person'), work.at('notes'));
  // Each edit in place is reported at once, however often the old lock has been looked into.
  const looks = vi.spyOn(lockHolder, 'isAbandoned');
  onTestFinished(() => looks.mockRestore());
  for (const count of [0, 1]) {
    await expect.poll(() => looks.mock.settledResults[count]?.value).toBe(false);
    work.write('c', `edit ${count} by a person`);
    await expect.poll(() => seen).toEqual(['FileChange c']);
    seen.pop();
  }
  root.write('go');
  await checkout;
  expect(await changes()).toEqual(['FileCreate notes']);
});

test('changes fire while a commit waits for its message', async () => {
  const { work, root, changes } = await repository('echo edit > a');
  const editor = `touch ../waiting; ${until('../go')}; echo message >`;
  const commit = shell(work, `GIT_EDITOR='${editor}' git commit -a`);
  await expect.poll(() => root.has('waiting')).toBe(true);
  renameSync(root.write('saved', 'topic\n'), work.at('b'));
  work.remove('c');
  expect(await changes()).toEqual(['FileChange b', 'FileDelete c']);
  root.write('go');
  await commit;
});

test('the lock of a git that crashed hides nothing', { tags: 'linux' }, async () => {
  const { work, changes } = await repository('echo u > u');
  age(work.write('.git/index.lock'));
  work.write('fresh', 'by a person');
  work.remove('u');
  expect(await changes()).toEqual(['FileCreate fresh', 'FileDelete u']);
});

test('changes under a lock that writes no files, as that of git status, fire', async () => {
  const { work, root, changes } = await repository();
  work.write('.git/index.lock');
  renameSync(root.write('saved', 'by a person'), work.at('b'));
  work.write('fresh', 'by a person');
  work.remove('c');
  work.remove('.git/index.lock');
  expect(await changes()).toEqual(['FileChange b', 'FileCreate fresh', 'FileDelete c']);
});
