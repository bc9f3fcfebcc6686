// @module-tag posix
// @module-tag slow
import { describe, expect, test } from 'vitest';
import { cli, startWatch } from '../../support/cli';
import { gitGate, gitPlace } from '../../support/git-gates';

const HISTORY = `
  change() { echo "$2" > "$1"; git add "$1"; git commit -qm "$2"; }
  change a base; git tag base
  git checkout -qb topic; change t topic
  git checkout -qb clash base; change a clash
  git checkout -q main; change a main; git tag start
  git checkout -qb ahead; change lock ahead
  git checkout -q main`;
const RESOLVE = 'echo both > a; git add a';
const STEPS = [
  ['git pull --ff-only . ahead', 'main lock'],
  ['git merge ahead; git merge --squash topic; git commit -m squashed', 'main lock'],
  ['git merge topic; git commit --amend -m again; git commit --allow-empty -m more', 'main t'],
  [`! git merge clash; ${RESOLVE}; git commit`, 'main a'],
  ['git pull --rebase . topic', 'main t'],
  ['git rebase --apply topic', 'main t'],
  [`! git rebase clash; ${RESOLVE}; git rebase --continue`, 'main a'],
  ['git rebase --exec "git merge -s ours ahead" topic', 'main t'],
  ['git checkout --detach; git rebase topic', 'HEAD t'],
];

async function pulling(
  command = 'echo ${branch} $(basename ${files})$GIT_DIR >> "$HOME/../pulls"',
) {
  const place = gitPlace([gitGate('install', 'post-merge', { command })]);
  const shell = async (script, cwd?) => {
    const result = await place.run('sh', ['-ec', script], { cwd, env: { GIT_EDITOR: 'true' } });
    expect(result).toMatchObject({ code: 0 });
    return result.output;
  };
  await shell(HISTORY);
  await place.install();
  return { ...place, shell };
}

describe.each(['no watch', 'a watch'])('with git connected and %s', (mode) => {
  test('each pull runs the hook once', async () => {
    const place = await pulling();
    if (mode === 'a watch') await startWatch(place);
    const expected = [];
    for (const [script, line] of [...STEPS, STEPS[0]]) {
      const output = await place.shell(`git checkout -qB main start; ${script}`);
      expect(output.split('in the background').length - 1, script).toBe(mode === 'a watch' ? 0 : 1);
      expected.push(line);
      await expect.poll(() => place.root.lines('pulls'), { message: script }).toEqual(expected);
    }
  });
});

test('a watch that starts after a pull does not run it again', async () => {
  const place = await pulling();
  await place.shell('git merge ahead');
  await expect.poll(() => place.root.lines('pulls')).toHaveLength(1);
  await startWatch(place);
  await place.shell('git merge topic');
  await expect.poll(() => place.root.lines('pulls')).toEqual(['main lock', 'main t']);
});

test('a pull in a linked worktree runs the hook there, without git’s variables', async () => {
  const { shell, root } = await pulling('echo "$PWD$GIT_DIR$GIT_INDEX_FILE" >> ../pulls');
  await shell('git worktree add -b side ../linked; cd ../linked; git merge ahead');
  await expect.poll(() => root.lines('pulls')).toEqual([root.at('linked')]);
});

test('git does not wait for the hook, and its own merge starts no other', async () => {
  const place = await pulling(
    'until [ -e ../go ]; do sleep 0.02; done; git merge --no-edit topic; echo done >> ../pulls',
  );
  await place.shell('git merge ahead');
  place.root.write('go');
  const history = async () => (await cli(place, ['history'])).stdout;
  await expect.poll(history).toContain('succeeded');
  expect([place.root.lines('pulls'), place.work.has('t')]).toEqual([['done'], true]);
  expect((await history()).match(/GitPull/g)).toHaveLength(1);
});
