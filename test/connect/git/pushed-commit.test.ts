// @module-tag posix
// @module-tag slow
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli } from '../../support/cli';
import { blockedWith, gitGate, installedPlace, PASSED } from '../../support/git-gates';
import { until } from '../../support/scratch';

const CHECK = 'grep -qx good app.txt';
const pushGate = (keys) => gitGate('tests', 'pre-push', keys);
const BLOCKED = blockedWith('"tests" blocked the push');

/** A repository whose last commit is broken, with a gate that notes where it runs. */
async function brokenPlace(command = CHECK, keys?) {
  const place = await installedPlace([
    pushGate({ command: `pwd >> "$EVENTS"; ${command}`, ...keys }),
  ]);
  place.work.commit('Ignore', '.gitignore', 'node_modules/\n.env\ndist/\n.venv/\n');
  place.work.commit('Broken', 'app.txt', 'bad\n');
  return {
    ...place,
    push: (...refs) => place.git(['push', '--quiet', 'origin', ...refs]),
    folders: () => place.root.lines('events.jsonl'),
  };
}

describe.each(['no host', 'a host'])('with %s', (mode) => {
  test('the gates judge what is pushed, wherever its fix is', async () => {
    const { work, push, folders, root, dispatch } = await brokenPlace();
    if (mode === 'a host') {
      const hooks = JSON.parse(work.read('.kiro/hooks.json')).hooks;
      work.writeHooks([...hooks, { id: 'start', trigger: 'PreToolUse', command: 'true' }]);
      await dispatch('claude', 'PreToolUse');
    }
    work.write('app.txt', 'good\n');
    expect(await push('main')).toEqual(blockedWith('refs/heads/main at'));
    work.git('update-index', '--assume-unchanged', 'app.txt');
    expect(await push('main')).toEqual(BLOCKED);
    work.git('update-index', '--no-assume-unchanged', 'app.txt');
    work.git('add', 'app.txt');
    expect(await push('main')).toEqual(BLOCKED);
    work.git('branch', 'broken');
    work.git('tag', '--annotate', '-m', 'Broken', 'v1');
    work.git('commit', '-m', 'Fix');
    for (const refs of [['HEAD~1:refs/heads/main'], ['broken'], ['v1'], ['main', 'broken']])
      expect(await push(...refs)).toEqual(BLOCKED);
    expect(root.child('remote.git').git('for-each-ref')).toBe('');

    work.write('app.txt', 'bad again\n');
    expect(await push('main')).toEqual(PASSED);
    expect(work.read('app.txt')).toBe('bad again\n');
    expect(folders().filter((folder) => folder !== work.path && existsSync(folder))).toEqual([]);
  });
});

test('a clean HEAD is judged once and in place, and an untracked file is no part of a push', async () => {
  const { work, push, folders } = await brokenPlace('test ! -e extra.txt && test -e app.txt');
  work.write('.env');
  work.writeHooks(`${work.read('.kiro/hooks.json')}\n`);
  expect(await push('main')).toEqual(PASSED);
  expect(folders()).toEqual([work.path]);
  work.git('rm', '--cached', 'app.txt');
  work.git('commit', '-m', 'Forget the file');
  expect(await push('main')).toEqual(BLOCKED);
});

test('a fix that is saved while the gate runs does not pass the commit', async () => {
  const { work, root, push, folders } = await brokenPlace(`${until('"$EVENTS.go"')}; ${CHECK}`);
  const pushed = push('main');
  await expect.poll(folders).toHaveLength(1);
  work.write('app.txt', 'good\n');
  root.write('events.jsonl.go');
  expect(await pushed).toEqual(BLOCKED);
  expect(work.read('app.txt')).toBe('good\n');
});

test('nor does a fix that is taken back before the gate ends', async () => {
  const { work, root, push, folders } = await brokenPlace(
    `${until('"$EVENTS.go"')}; ${CHECK}; s=$?; touch "$EVENTS.read"; ${until('"$EVENTS.end"')}; exit $s`,
  );
  const pushed = push('main');
  await expect.poll(folders).toHaveLength(1);
  work.write('app.txt', 'good\n');
  root.write('events.jsonl.go');
  await expect.poll(() => root.has('events.jsonl.read')).toBe(true);
  work.write('app.txt', 'bad\n');
  root.write('events.jsonl.end');
  expect(await pushed).toEqual(BLOCKED);
});

test.each([
  ['small', 0],
  ['large', 2100],
])('a %s node_modules is there, with its workspace links in the checkout', async (_size, count) => {
  const command =
    'cat .env ../beside; tool; git status --short; rm -rf node_modules/* dist/* .env; false';
  const { work, root, push } = await brokenPlace(command);
  work.commit('Package', 'packages/own/index.js', 'module.exports = "pushed";');
  work.write('packages/own/index.js', 'module.exports = "unstaged";');
  work.write('node_modules/dep/index.js', 'module.exports = "dep";');
  for (let index = 0; index < count; index++) work.write(`node_modules/dep/${index}`);
  mkdirSync(work.at('node_modules/@my'));
  symlinkSync('../../packages/own', work.at('node_modules/@my/own'));
  const tool = `#!/bin/sh\nnode -p 'require("dep") + " " + require("@my/own")'\n`;
  chmodSync(work.write('node_modules/.bin/tool', tool), 0o755);
  work.write('.env', 'setting\n');
  work.write('dist/built.js');
  root.write('beside', 'neighbour\n');
  const ownFiles = () => work.list().filter((name) => !name.startsWith('.git/'));
  const before = ownFiles();
  expect(await push('main')).toEqual(
    blockedWith('setting\nneighbour\ndep pushed\n\nThe gates judged'),
  );
  expect(ownFiles()).toEqual(before);
  expect(root.has('beside')).toBe(true);
});

test("an editable Python install leads to the checkout's sources", async () => {
  const { work, push } = await brokenPlace('cat "$PYTHONPATH/own.py"; false');
  work.commit('Package', 'src/own.py', 'pushed\n');
  work.write('src/own.py', 'unstaged\n');
  work.write('.venv/pyvenv.cfg');
  work.write('.venv/lib/python3.12/site-packages/own.pth', `${work.at('src')}\n`);
  expect(await push('main')).toEqual(blockedWith('\npushed\n'));
});

test('git works in the checkout, and changes nothing of the repository', async () => {
  const show = 'git branch --show-current; git log --format=%s origin/main..; git config own.key';
  const { work, push, git } = await brokenPlace(
    `${show}; git tag made; git reset -q --hard @~; false`,
  );
  await git(['push', '--no-verify', 'origin', 'HEAD~1:refs/heads/main']);
  work.git('config', 'own.key', 'value');
  work.write('app.txt', 'good\n');
  const refs = work.git('for-each-ref');
  expect(await push('main')).toEqual(blockedWith('\nmain\nBroken\nvalue\n'));
  expect(work.git('for-each-ref')).toBe(refs);
  expect(work.read('app.txt')).toBe('good\n');
});

test('a submodule is at its pushed commit, and a push stops if that cannot be shown', async () => {
  const { work, root, push } = await brokenPlace('cat lib/file.txt; false');
  root.child('lib').init().commit('Recorded');
  work.git('-c', 'protocol.file.allow=always', 'submodule', 'add', root.at('lib'), 'lib');
  work.git('commit', '-m', 'Add');
  work.child('lib').commit('Later');
  expect(await push('main')).toEqual(blockedWith('\nRecorded\n'));
  work.git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},lib`);
  work.git('commit', '-m', 'Unknown');
  expect(await push('main')).toEqual(blockedWith('could not be checked out for the gates'));
});

test('variables, cwd, modules and uncommitted scripts all see the pushed commit', async () => {
  const show = (id, keys) => gitGate(id, 'pre-push', { repositoryRoot: '..', ...keys });
  const place = await installedPlace([]);
  const app = place.work.child('app');
  app.writeHooks([
    show('files', {
      files: '*.txt',
      command: 'cat ${files} ${workspaceFolder}/src/a.txt >> "$EVENTS"',
    }),
    show('cwd', { cwd: 'src', command: 'cat a.txt >> "$EVENTS"' }),
    show('absolute', { cwd: app.at('src'), command: 'cat a.txt >> "$EVENTS"' }),
    show('script', { command: 'sh ../tools/show.sh >> "$EVENTS"' }),
    show('module', { module: 'show.mjs' }),
  ]);
  place.work.write('tools/show.sh', 'cat "$(dirname "$0")/../app/src/a.txt"');
  app.write(
    'show.mjs',
    `import fs from 'node:fs';
    export default ({ files }) => {
      for (const file of ['src/a.txt', files.at(-1)]) fs.appendFileSync(process.env.EVENTS, fs.readFileSync(file));
    };`,
  );
  expect(await cli({ ...place, work: app }, ['install', 'git'])).toMatchObject({ code: 0 });
  place.work.commit('Text', 'app/src/a.txt', 'pushed\n');
  app.write('src/a.txt', 'unstaged\n');
  expect(await place.git(['push', '--quiet', 'origin', 'main'])).toEqual(PASSED);
  expect(place.root.lines('events.jsonl')).toEqual(Array(7).fill('pushed'));
});

test('a linked worktree, a shallow clone and `run` judge the commit too', async () => {
  const place = await brokenPlace();
  const { work, root, git } = place;
  work.git('worktree', 'add', '-b', 'topic', root.at('linked'));
  root.write('linked/app.txt', 'good\n');
  expect(await git(['push', 'origin', 'topic'], { cwd: root.at('linked') })).toEqual(BLOCKED);
  root.git('clone', '--depth=1', `file://${work.path}`, 'shallow');
  const shallow = root.child('shallow');
  shallow.write('app.txt', 'good\n');
  const run = await cli({ ...place, work: shallow }, ['run', 'tests'], {
    env: { EVENTS: root.at('log') },
  });
  expect(run).toMatchObject({ code: 1, stdout: expect.stringContaining('judged what is pushed') });
});

test('a scanner says so when the files of a push are gone from its last commit', async () => {
  const { work, push } = await brokenPlace('false ${files}', { files: '*.key' });
  work.commit('Add', 'a.key');
  work.git('rm', 'a.key');
  work.git('commit', '-m', 'Remove');
  expect(await push('main')).toEqual({
    code: 0,
    output: expect.stringContaining('ran no command'),
  });
});

test('what a killed push leaves is removed by the next, and git has no record of it', async () => {
  const { work, root, start, push, folders } = await brokenPlace(until('"$EVENTS.go"'));
  work.write('node_modules/dep/index.js', 'kept');
  work.write('app.txt', 'good\n');
  const running = start('git', ['push', 'origin', 'main']);
  await expect.poll(folders).toHaveLength(1);
  process.kill(-running.child.pid, 'SIGKILL');
  await running.closed;
  expect(readdirSync(work.at('.git'))).not.toContain('worktrees');
  root.write('events.jsonl.go');
  expect(await push('main')).toEqual(PASSED);
  expect(folders().filter((folder) => existsSync(folder))).toEqual([]);
  expect(work.read('node_modules/dep/index.js')).toBe('kept');
  expect(work.read('app.txt')).toBe('good\n');
});
