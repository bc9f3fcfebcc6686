// @module-tag posix
import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { gateEnv } from '../../src/git/gate-env';
import { commitGate, commitPlace } from '../support/commit-place';
import { scratch } from '../support/scratch';

const LIST = `printf '%s\\n' \${files} >> ../files`;

describe.each(['main', 'linked'])("git's variables in the %s worktree", (where) => {
  const SCRATCH = `
    top=$PWD; s=$(mktemp -d ../scratch.XXXXXX); s=$(cd $s; pwd)
    git init -q $s/one && git clone -q . $s/two && git -C $s/two rm -q a &&
    cd $s/one && touch junk && git add . && git commit -qm Junk && git ls-files | grep -qx junk &&
    cd "$top" && git --git-dir=$s/one/.git --work-tree=$s/one add -A`;
  const MODULE = `import { execSync } from 'node:child_process';
    export default (event) => void execSync(${JSON.stringify(SCRATCH)}, { cwd: event.repository_root });`;
  const SEE = 'mkdir -p sub; git -C sub diff --cached --name-only >> ../seen';

  async function placeWith(hooks) {
    const place = await commitPlace(hooks);
    place.work.write('.kiro/scratch.mjs', MODULE);
    place.base({ a: 'one', b: 'one', c: 'one' });
    const tree = where === 'main' ? place.work : place.root.child('linked');
    if (where === 'linked') place.work.git('worktree', 'add', '-q', tree.path);
    return { ...place, tree };
  }

  test.each([
    [[], ['a']],
    [['-a'], ['a', 'b', 'c']],
    [['b'], ['b']],
  ])(
    'git commit %j is untouched by scratch repositories, and shows its index',
    async (args, own) => {
      const { root, tree, startGit } = await placeWith([
        commitGate('tests', { command: `${SCRATCH} && ${SEE}` }),
        commitGate('module', { module: '.kiro/scratch.mjs' }),
        commitGate('message', { trigger: 'commit-msg', command: `${SCRATCH} && ${SEE}` }),
      ]);
      for (const name of ['a', 'b', 'c']) tree.write(name, 'two');
      tree.git('add', 'a');
      expect(await startGit(['commit', '-m', 'Change', ...args], tree).done).toMatchObject({
        code: 0,
      });
      expect(root.lines('seen')).toEqual([...own, ...own]);
      expect(tree.git('show', '--name-only', '--format=').split('\n')).toEqual(own);
      expect([tree.git('ls-files'), tree.git('config', 'core.bare')]).toEqual(['a\nb\nc', 'false']);
    },
  );

  test('so is a repository that is being pushed', async () => {
    const { root, tree, startGit } = await placeWith([
      commitGate('tests', { trigger: 'pre-push', command: `${SCRATCH} && touch ../ran` }),
    ]);
    root.child('remote').git('init', '--bare');
    expect(await startGit(['push', root.at('remote'), 'HEAD'], tree).done).toMatchObject({
      code: 0,
    });
    expect([root.has('ran'), tree.git('log', '--format=%s'), tree.git('ls-files')]).toEqual([
      true,
      'Base',
      'a\nb\nc',
    ]);
  });
});

test("a gate's git in another repository that reaches the commit's index blocks the commit", async () => {
  // As on Windows, where the whole gate has the variable.
  const stray = `export GIT_INDEX_FILE="../$(basename "$(dirname "$(git rev-parse --git-common-dir)")")/.git/worktrees/linked/index.lock"
    git init -q ../beside; cd ../beside; echo one > junk; git add junk`;
  const place = await commitPlace([commitGate('tests', { command: stray })]);
  place.base({ a: 'one\n' });
  const tree = place.root.child('linked');
  place.work.git('worktree', 'add', '-q', tree.path);
  tree.write('a', 'two');
  expect(await place.startGit(['commit', '-am', 'Change'], tree).done).toEqual({
    code: 1,
    output: expect.stringMatching(/"tests" ran git in .*beside on this commit's index/),
  });
  expect([tree.git('ls-files'), tree.read('a')]).toEqual(['a', 'two']);
});

test('a merge commit runs the gates on what it brings, deletions included', async () => {
  const { root, work, base, startGit } = await commitPlace([
    commitGate('lint', { command: LIST }),
    commitGate('types', { files: '*.ts', command: 'touch ../typed' }),
  ]);
  base({ 'gone.ts': 'one' });
  work.git('checkout', '-qb', 'side');
  work.remove('gone.ts');
  base({ 'a.js': 'two' });
  work.git('checkout', '-q', 'main');
  base({ 'b.js': 'three' });
  expect(await startGit(['merge', '--no-edit', 'side']).done).toMatchObject({ code: 0 });
  expect([root.lines('files'), root.has('typed')]).toEqual([[work.at('a.js')], true]);
});

test.each([
  ['main', 0],
  ['linked', 128],
])('on Windows, a gate in the %s worktree cannot write to the commit', async (where, code) => {
  const { work, root } = scratch();
  work.init().commit('One', 'a');
  const tree = where === 'main' ? work : root.child('linked');
  if (where === 'linked') work.git('worktree', 'add', '-q', tree.path);
  const indexFile = `${tree.git('rev-parse', '--absolute-git-dir')}/index.lock`;
  const git = (cwd, env, ...args) => spawnSync('git', args, { cwd, env, encoding: 'utf8' });
  const given = { PATH: process.env.PATH, GIT_INDEX_FILE: indexFile };
  tree.write('b');
  git(tree.path, given, 'add', 'a', 'b');
  const env = await gateEnv(given, { root: tree.path }, root.path, 'win32');
  const other = root.child('temp/other');
  other.write('junk');
  git(other.path, env, 'init');
  expect(git(other.path, env, 'add', '.').status).toBe(code);
  expect(git(tree.child('sub').path, env, 'diff', '--cached', '--name-only').stdout).toBe('b\n');
});
