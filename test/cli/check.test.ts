// @module-tag posix
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { cli, startCli } from '../support/cli';
import { gitGate, gitPlace, recordsEvent } from '../support/git-gates';
import { expectGone, pidsIn } from '../support/processes';

const lint = gitGate('lint', 'pre-commit', { files: '*.js', command: '! grep -H bad ${files}' });

test('check judges what is staged, every file, or what the branch changed, with no install', async () => {
  const place = gitPlace([
    recordsEvent('pre-commit'),
    recordsEvent('pre-push'),
    recordsEvent('GitPreCommit', { background: true }),
  ]);
  const { work, root } = place;
  work.commit('Old', 'old.txt');
  work.commit('Edited', 'edited.txt');
  work.git('branch', 'topic');
  work.commit('Only on main', 'main.txt');
  work.git('checkout', 'topic');
  work.commit('Topic', 'src/é.txt');
  place.stage('staged.txt');
  work.write('edited.txt', 'Not staged');
  work.write('untracked.txt');
  const filesOf = async (...args) => {
    const options = { cwd: work.at('src'), env: { EVENTS: root.at('events.jsonl') } };
    expect(await cli(place, ['check', ...args], options)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^passed +record-pre-commit +[\d.]+ s\n$/),
    });
    const events = place.events();
    expect(events).toMatchObject([{ branch: 'topic' }]);
    return events[0].files.map((file) => relative(work.path, file));
  };
  expect(await filesOf()).toEqual(['staged.txt']);
  expect(await filesOf('--from', 'main')).toEqual(['edited.txt', 'src/é.txt', 'staged.txt']);
  expect(await filesOf('--all-files')).toEqual([
    '.kiro/hooks.json',
    'edited.txt',
    'old.txt',
    'src/é.txt',
    'staged.txt',
  ]);
});

test('a block exits 1, with the output, or with the records as JSON', async () => {
  const place = gitPlace([lint]);
  place.work.commit('Bad', 'a.js', 'bad');
  expect(await cli(place, ['check', '--all-files'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^blocked +lint/),
    stderr: expect.stringMatching(/"lint" blocked[^]*a\.js:bad/),
  });
  const { code, json } = await cli(place, ['check', '--from', 'HEAD~', '--json']);
  expect([code, json()]).toMatchObject([1, [{ hook: 'lint', decision: 'block' }]]);
  const idle = await cli(place, ['check', '--json']);
  expect([idle.code, idle.json()]).toEqual([0, []]);
  expect(idle.stderr).toContain('None matches what is staged');
});

test.each([
  ['an invalid file', '{ "hooks": [', [], 2, /CONFIG_INVALID/],
  ['a gate without allowGit', [{ ...lint, allowGit: undefined }], [], 1, /"lint" cannot run/],
  ['a root that is none', [{ ...lint, repositoryRoot: '.kiro' }], [], 1, /GIT_FAILED .*"\.\."/],
  ['an unknown ref', [lint], ['--from', 'nowhere'], 2, /names no commit.*"nowhere"/],
  ['an empty ref', [lint], ['--from', ''], 2, /names no commit/],
  ['an option for a ref', [lint], ['--from=--all'], 2, /names no commit/],
  ['both choices', [lint], ['--all-files', '--from', 'main'], 2, /cannot be used with/],
  [
    'a gate that cannot start',
    [{ ...lint, files: '*', command: ['no-such'] }],
    ['--all-files'],
    1,
    /no-such/,
  ],
  ['no gate', [{ ...lint, enabled: false }], [], 0, /No GitPreCommit gate is switched on/],
  [
    'a gate that mends a file',
    [{ ...lint, files: '*', command: 'echo >> ${files}' }],
    ['--all-files'],
    0,
    /wrote to 1 file.*hooks\.json/,
  ],
])('check does not pass in silence with %s', async (_name, hooks, args, code, message) => {
  expect(await cli(gitPlace(hooks), ['check', ...args])).toMatchObject({
    code,
    stderr: expect.stringMatching(message),
  });
});

test('a shallow clone that lacks the common commit is told to fetch it', async () => {
  const place = gitPlace([lint]);
  const { work, root } = place;
  work.git('checkout', '-b', 'topic');
  work.commit('Bad', 'a.js', 'bad');
  root.git('clone', '--depth=1', '--no-single-branch', `file://${work.path}`, 'shallow');
  for (const ref of ['origin/main', 'HEAD~']) {
    expect(await cli(place, ['check', '--from', ref], { cwd: root.at('shallow') })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('git fetch --unshallow'),
    });
  }
});

test('Ctrl+C stops the gate, none after it runs, and the work is back before check ends', async () => {
  const place = gitPlace([
    gitGate('slow', 'pre-commit', { command: 'echo $$ > ../pids; sleep 600', onError: 'continue' }),
    gitGate('next', 'pre-commit', { command: 'touch ../next' }),
  ]);
  place.stage('a.txt', 'Staged');
  place.work.write('a.txt', 'Not staged');
  const running = startCli(place, ['check']);
  const pids = await pidsIn(place.root, 'pids', 1);
  expect(place.work.read('a.txt')).toBe('Staged');
  running.child.kill('SIGINT');
  expect(await running.closed).toEqual([130, null]);
  expect(place.work.read('a.txt')).toBe('Not staged');
  await expectGone(pids);
  expect(place.root.has('next')).toBe(false);
});

test.each(['pre-commit', 'pre-push', 'GitCommit'])('run --file is used on %s', async (trigger) => {
  const place = gitPlace([gitGate('show', trigger, { command: 'echo ${files}' })]);
  const files = ['a.js', 'b.js'].map((name) => place.work.write(name));
  place.stage('staged.js');
  for (const args of [
    ['run', 'show'],
    ['emit', trigger],
  ]) {
    const { json } = await cli(place, [...args, '--file', 'a.js', '--file', 'b.js', '--json']);
    expect(json()).toMatchObject([{ output: `${files.join(' ')}\n` }]);
  }
});

test('check names the gates that it leaves out', async () => {
  const place = gitPlace([]);
  const cwd = place.work.child('package').path;
  place.work.child('package').writeHooks([{ ...lint, repositoryRoot: '..' }]);
  place.home.writeHooks([{ ...lint, id: 'everywhere' }]);
  await cli(place, ['disable', 'lint'], { cwd });
  expect(await cli(place, ['check'], { cwd })).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/"lint" did not run. You switched[^]*"everywhere" did not run/),
  });
});

test('run --file gives a gate the file, whatever its own "files" say', async () => {
  const place = gitPlace([lint]);
  place.work.write('notes.md', 'bad');
  expect((await cli(place, ['run', 'lint', '--file', 'notes.md'])).code).toBe(1);
  place.work.git('add', 'notes.md');
  expect((await cli(place, ['run', 'lint'])).code).toBe(0);
});

test('a branch that only deletes a file meets the gates on it, which are not handed that file', async () => {
  const place = gitPlace([
    lint,
    gitGate('types', 'pre-commit', { files: '*.js', command: 'false' }),
  ]);
  place.work.commit('Add', 'a.js');
  place.work.git('rm', 'a.js');
  place.work.git('commit', '-m', 'Remove');
  expect((await cli(place, ['check', '--from', 'HEAD~', '--json'])).json()).toMatchObject([
    { hook: 'lint', output: expect.stringContaining('no file for') },
    { hook: 'types', decision: 'block' },
  ]);
});
