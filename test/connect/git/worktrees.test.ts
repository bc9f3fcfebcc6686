// @module-tag posix
import { chmodSync, cpSync, renameSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../../support/cli';
import {
  blockedWith,
  gitGate,
  gitPlace,
  installedPlace,
  PASSED,
  recordsEvent,
} from '../../support/git-gates';

const refuse = (words = 'No') =>
  gitGate('refuse', 'pre-commit', { command: `echo ${words}; false` });
const recorders = ['pre-commit', 'commit-msg', 'pre-push'].map((name) => recordsEvent(name));

function addWorktree({ work }, path) {
  work.git('worktree', 'add', '--detach', path);
  return work.child(path);
}

/** The line that version 0.1.0 wrote for each worktree in which it was installed. */
function listAsRelease({ work, state }, folders) {
  const launcher = state.at('agent-hooks/bin/agent-hooks');
  const lines = folders.map(
    ({ path }) =>
      `AGENT_HOOKS_LIST="$0" ${launcher} dispatch git pre-commit --workspace '${path}' || exit $?\n`,
  );
  work.write('.git/agent-hooks-pre-commit', lines.join(''));
}

describe.each(['../linked é', '.claude/worktrees/x'])('the worktree %s', (path) => {
  test('is served by the one install, with its own hook file', async () => {
    const place = await installedPlace(recorders);
    const tree = addWorktree(place, path);
    const cwd = tree.path;
    place.stage('a.txt', 'Text', tree);
    expect(await place.commit({ cwd })).toEqual(PASSED);
    expect(await place.git(['push', '-q', 'origin', 'HEAD:refs/heads/x'], { cwd })).toEqual(PASSED);
    const own = { repository_root: cwd, files: expect.arrayContaining([tree.at('a.txt')]) };
    expect(place.events()).toMatchObject([own, own, own]);
    expect((await cli(place, ['validate'], { cwd })).stderr).toBe('');

    tree.writeHooks([refuse('Its own')]);
    expect(await place.commit({ cwd })).toEqual(blockedWith('Its own'));
    expect(await place.commit()).toEqual(PASSED);
  });

  test('that has no hook file meets the main checkout’s gates, on its own files', async () => {
    const place = await installedPlace([
      gitGate('where', 'pre-commit', { files: 'src/*.js', command: 'echo "$PWD" ${files}; false' }),
    ]);
    place.work.git('rm', '--cached', '.kiro/hooks.json');
    place.work.git('commit', '--no-verify', '-m', 'Keep it private');
    const tree = addWorktree(place, path);
    place.stage('src/a.js', 'Text', tree);
    expect(await place.commit({ cwd: tree.path })).toEqual(
      blockedWith(`${tree.path} ${tree.at('src/a.js')}`),
    );
  });

  test('can install for all, and then be removed', async () => {
    const place = gitPlace(recorders);
    await place.install({ cwd: addWorktree(place, path).path });
    place.work.git('worktree', 'remove', path);
    expect(await place.commit()).toEqual(PASSED);
    expect(place.events()).toHaveLength(2);
  });

  test('that had its own line from version 0.1.0 has no gate run twice, and can be removed', async () => {
    const place = await installedPlace([recordsEvent('pre-commit')]);
    const tree = addWorktree(place, path);
    listAsRelease(place, [tree, place.work]);
    const rootsAfterCommitIn = async (cwd) => {
      expect((await place.commit({ cwd })).code).toBe(0);
      return place.events().map((event) => event.repository_root);
    };
    expect(await rootsAfterCommitIn(tree.path)).toEqual([tree.path]);
    expect(await rootsAfterCommitIn(place.work.path)).toEqual([place.work.path]);
    place.work.git('worktree', 'remove', path);
    expect(await place.commit()).toEqual(PASSED);
    expect(place.events()).toHaveLength(1);
    listAsRelease(place, [tree]);
    expect(await rootsAfterCommitIn(place.work.path)).toEqual([place.work.path]);
  });
});

test('a global gate that names the main checkout guards its worktrees, and no other repository', async () => {
  const place = gitPlace([]);
  place.home.writeHooks([{ ...refuse(), repositoryRoot: place.work.path }]);
  await place.install();
  const cwd = addWorktree(place, '../linked').path;
  expect(await place.commit({ cwd })).toEqual(blockedWith('No'));
  const other = place.work.child('vendor/other').init().path;
  await place.install({ cwd: other });
  expect(await place.commit({ cwd: other })).toEqual(PASSED);
});

test('each package of a monorepo is served in each worktree, and uninstalls alone', async () => {
  const place = gitPlace([]);
  const { work, events } = place;
  const hooks = JSON.stringify({ hooks: [recordsEvent('pre-push', { repositoryRoot: '..' })] });
  for (const name of ['a', "b's"]) work.commit(name, `${name}/.kiro/hooks.json`, hooks);
  for (const name of ['a', "b's"]) await place.install({ cwd: work.at(name) });
  const tree = addWorktree(place, '../linked');
  const foldersAfterPush = async (branch) => {
    const args = ['push', '-q', 'origin', `HEAD:refs/heads/${branch}`];
    expect(await place.git(args, { cwd: tree.path })).toEqual(PASSED);
    return events().map(({ context }) => context.workspaceFolder);
  };
  expect(await foldersAfterPush('x')).toEqual([tree.at('a'), tree.at("b's")]);
  await cli(place, ['uninstall', 'git'], { cwd: tree.at('a') });
  expect(await foldersAfterPush('y')).toEqual([tree.at("b's")]);
});

test.each([
  ['moved', renameSync],
  ['copied', (from, to) => cpSync(from, to, { recursive: true })],
])('a clone that was %s keeps its gates, and says so until it installs again', async (_, move) => {
  const place = await installedPlace([refuse()]);
  const cwd = place.root.at('elsewhere');
  move(place.work.path, cwd);
  const { code, output } = await place.commit({ cwd });
  expect([code, output]).toEqual([1, expect.stringMatching(/which is gone[^]*"refuse" blocked/)]);
  await place.install({ cwd });
  expect((await place.commit({ cwd })).output).toBe('The hook "refuse" blocked the commit.\nNo\n');
});

test('hooks that each worktree has for itself still run there, after the gates', async () => {
  const place = gitPlace([recordsEvent('pre-commit')]);
  const { work, root, events } = place;
  const bare = addWorktree(place, '../bare');
  chmodSync(work.write('hooks/pre-commit', '#!/bin/sh\necho Ran >> ../theirs\n'), 0o755);
  work.git('add', 'hooks');
  work.commit('Hooks');
  work.git('config', 'core.hooksPath', 'hooks');
  const settings = work.read('.git/config');
  await place.install();
  const later = addWorktree(place, '../later');
  for (const { path: cwd } of [bare, later]) {
    expect(await place.commit({ cwd })).toEqual(PASSED);
    expect(events()).toMatchObject([{ repository_root: cwd }]);
    expect((await cli(place, ['validate'], { cwd })).stderr).toBe('');
  }
  expect(root.lines('theirs')).toEqual(['Ran']);
  await cli(place, ['uninstall', 'git'], { cwd: later.path });
  expect([work, later].map(({ git }) => git('status', '--short'))).toEqual(['', '']);
  expect(work.read('.git/config')).toBe(settings);
});

test.each([false, true])(
  'a worktree that is added under husky runs each gate once. The scripts are committed: %s',
  { tags: 'slow' },
  async (isCommitted) => {
    const place = gitPlace(recorders);
    const { work, root, events } = place;
    const husky = (cwd) => place.run(resolve('node_modules/.bin/husky'), [], { cwd });
    work.commit('Husky', '.husky/pre-push', 'cat > ../theirs\n');
    await husky(work.path);
    await place.install();
    if (isCommitted) {
      work.git('add', '.husky');
      work.git('-c', 'core.hooksPath=none', 'commit', '-m', 'Connect');
    }
    const cwd = addWorktree(place, '../later').path;
    for (const branch of ['before-husky', 'after-husky']) {
      expect(await place.commit({ cwd })).toEqual(PASSED);
      const push = ['push', '-q', 'origin', `HEAD:refs/heads/${branch}`];
      expect(await place.git(push, { cwd })).toEqual(PASSED);
      expect(events().map((event) => event.repository_root)).toEqual([cwd, cwd, cwd]);
      await husky(cwd);
    }
    expect(root.read('theirs')).toContain('refs/heads/after-husky');
    work.git('worktree', 'remove', cwd);
  },
);
