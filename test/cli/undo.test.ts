// @module-tag posix
import { randomBytes } from 'node:crypto';
import { chmodSync, linkSync, statSync, symlinkSync, utimesSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli, startCli } from '../support/cli';
import { openAiRunner, startModelServer } from '../support/model-server';
import { manual, scratch, until } from '../support/scratch';
import { token, tokenPattern } from '../support/secrets';
import { EDITED, expectReviewable, treeOf, writeDraft } from '../support/undo';

const edits = (command, keys?) => manual('edit', { command, access: 'edit', ...keys });
const run = async (place, options?) =>
  (await cli(place, ['run', 'edit', '--json'], options)).json()[0];

test('the command runner: an edit of uncommitted text is shown, undone and redone', async () => {
  const place = scratch({
    runners: {
      perl: { type: 'command', command: "perl -pi -e 's/not committed/by the hook/' notes.txt" },
    },
    hooks: [manual('edit', { prompt: 'Do it', runner: 'perl', access: 'edit' })],
  });
  writeDraft(place.work.init());
  await expectReviewable(place, await run(place));
});

test('the openai runner: the same', async () => {
  const model = await startModelServer(
    { calls: [{ name: 'Read', args: { file_path: 'notes.txt' } }] },
    {
      calls: [
        {
          name: 'Edit',
          args: { file_path: 'notes.txt', old_string: 'not committed', new_string: 'by the hook' },
        },
      ],
    },
    { text: 'Done' },
  );
  const place = scratch({
    runners: { model: openAiRunner(model, { apiKeyEnv: 'KEY' }) },
    hooks: [manual('edit', { prompt: 'Do it', runner: 'model', access: 'edit' })],
  });
  writeDraft(place.work.init());
  const key = randomBytes(12).toString('hex');
  await expectReviewable(place, await run(place, { env: { KEY: key } }));
  expect(JSON.stringify(treeOf(place.state))).not.toContain(key);
});

test('a module that asks for it: the same', async () => {
  const place = scratch([manual('edit', { module: '.kiro/edit.mjs', access: 'edit' })]);
  place.work.write(
    '.kiro/edit.mjs',
    `import fs from 'node:fs'; export default () => fs.writeFileSync('notes.txt', ${JSON.stringify(EDITED)});`,
  );
  writeDraft(place.work.init());
  await expectReviewable(place, await run(place));
});

const UPHEAVAL = [
  'mkdir -p new/deep && echo new > new/deep/file && : > empty',
  'rm -r gone && mv moved.txt "möved here.txt"',
  "printf '\\000\\377changed' > image.bin",
  "printf 'a\\nb\\n' | tee crlf.txt mixed.txt no-end.txt latin1.txt > .env",
  'chmod -x run.sh && chmod +x plain.sh && ln -sfn plain.sh link',
  'mv folder moved-folder && echo more >> hard',
  'rm swap && mkdir swap && echo inside > swap/file',
].join(' && ');

test.each([
  ['a folder that is no repository', () => undefined],
  ['a repository with no commit', (work) => work.init()],
  ['committed files', (work) => commitAll(work.init())],
  [
    'committed files whose line ends git converts',
    (work) => commitAll(work.init(), '* text=auto\n'),
  ],
  ['a folder below the top of a repository', (work, root) => commitAll(root.init())],
])('every kind of change comes back exactly: %s', async (_name, prepare) => {
  const place = scratch([edits(UPHEAVAL)]);
  const { work, root } = place;
  const files = {
    ...{ 'gone/a/b.txt': 'b', 'moved.txt': 'moved\n', 'image.bin': Buffer.of(0, 255, 13, 10) },
    ...{ 'crlf.txt': 'a\r\nb\r\n', 'mixed.txt': 'a\r\nb\n', 'no-end.txt': 'a\nb', swap: 'a file' },
    ...{ 'latin1.txt': Buffer.of(0xe9, 10), 'run.sh': 'true', 'plain.sh': 'true' },
    ...{ '.env': 'ignored', '.gitignore': '.env\n', 'folder/deep/a': 'a', hard: 'hard' },
  };
  for (const [name, content] of Object.entries(files)) work.write(name, content);
  chmodSync(work.at('run.sh'), 0o755);
  symlinkSync('run.sh', work.at('link'));
  linkSync(work.at('hard'), work.at('twin'));
  prepare(work, root);
  const repository = () => [treeOf(work, /^\.git\//), treeOf(root, /^\.git\//)];
  const [before, gitBefore] = [treeOf(work), repository()];

  const { id, status, changedFiles, doubtfulFiles } = await run(place);
  expect([status, changedFiles.length, doubtfulFiles]).toEqual(['succeeded', 20, undefined]);
  const after = treeOf(work);
  const { stdout } = await cli(place, ['diff', id]);
  expect(stdout).toContain('rename from moved.txt\nrename to möved here.txt');
  expect(stdout).toContain('Binary files a/image.bin and b/image.bin differ');
  expect(stdout).toContain('old mode 100755\nnew mode 100644');
  expect(await cli(place, ['undo', id])).toMatchObject({ code: 0, stderr: '' });
  expect(treeOf(work)).toEqual(before);
  expect(await cli(place, ['redo', id])).toMatchObject({ code: 0, stderr: '' });
  expect(treeOf(work)).toEqual(after);
  expect(repository()).toEqual(gitBefore);
  const kept = place.state.list().filter((name) => /changes\b/.test(name));
  expect(kept.length).toBeGreaterThan(10);
  expect(kept.filter((name) => statSync(place.state.at(name)).mode & 0o077)).toEqual([]);
});

function commitAll(folder, attributes?) {
  if (attributes) folder.write('.gitattributes', attributes);
  folder.git('add', '--all');
  folder.git('commit', '--quiet', '--message', 'all');
  // git would otherwise read the files again, as they are no older than its index.
  const later = new Date(Date.now() + 5000);
  utimesSync(folder.at('.git/index'), later, later);
}

test('what a run threw away with git, or committed, comes back', async () => {
  const commit = 'git -c user.name=T -c user.email=t@example.com commit -qam more';
  const place = scratch([
    edits(`git reset -q --hard && git clean -qf && echo x >> b && ${commit}`),
  ]);
  const { work } = place;
  work.init().commit('b', 'b');
  writeDraft(work);
  work.write('untracked', 'mine');
  const before = treeOf(work);
  await cli(place, ['undo', (await run(place)).id]);
  expect(treeOf(work)).toEqual(before);
});

test('the diff is redacted, and otherwise one that git applies', async () => {
  const place = scratch({
    secretPatterns: [tokenPattern],
    hooks: [edits('echo new | tee -a "a b" secret > made; rm old')],
  });
  const { work } = place;
  for (const [name, text] of Object.entries({
    'a b': 'no end',
    old: 'x\r\n',
    secret: `${token}\n`,
  }))
    work.write(name, text);
  const before = treeOf(work);
  const { id } = await run(place);
  // The patterns of the run still count when the hook file no longer has them, or is broken.
  work.writeHooks('{');
  const { stdout } = await cli(place, ['diff', id]);
  expect(stdout).toContain(' [REDACTED]\n+new\n');
  expect(stdout).not.toContain(token);
  work.git('apply', '--reverse', '--exclude=secret', place.root.write('patch', stdout));
  expect(await cli(place, ['undo', id])).toMatchObject({ code: 0, stdout: 'Undid secret\n' });
  expect(treeOf(work)).toEqual(before);
});

test('on a clash nothing changes, and the other files can be undone alone', async () => {
  const place = scratch([edits('echo hook | tee a b > made')]);
  const { work } = place;
  for (const name of ['a', 'b']) work.write(name, 'old\n');
  const { id } = await run(place);
  work.write('b', 'mine\n');
  work.write('made', 'hook\nmine\n');
  const before = treeOf(work);
  const { code, stderr } = await cli(place, ['undo', id]);
  expect([code, treeOf(work)]).toEqual([1, before]);
  expect(stderr).toMatch(/Nothing was undone.*\n {2}b: .*\n {2}made: .*\n$/);
  expect(await cli(place, ['undo', id, '--file', 'a'])).toMatchObject({
    code: 0,
    stdout: 'Undid a\n',
  });
  expect((await cli(place, ['undo', id, '--file', 'a'])).stdout).toMatch(/nothing left/);
  expect(await cli(place, ['undo', id, '--file', 'c'])).toMatchObject({ code: 2 });
  work.write('a', 'mine\n');
  expect([(await cli(place, ['redo', id])).code, work.read('a')]).toEqual([1, 'mine\n']);
});

test.each([
  ['failed', 'exit 1', {}],
  ['failed', 'exit 1', { retry: { count: 2, delayMs: 0 } }],
  ['timedOut', 'sleep 60', { timeoutMs: 1500 }],
])('a run that has %s is undone (%s, %j)', async (status, end, keys) => {
  const place = scratch([edits(`echo half >> a; ${end}`, keys)]);
  place.work.write('a', 'mine\n');
  const record = await run(place);
  expect(record).toMatchObject({ status, changedFiles: [place.work.at('a')] });
  await cli(place, ['undo', record.id]);
  expect(place.work.read('a')).toBe('mine\n');
});

test.each(['the host', 'the engine', 'both'])(
  'a run is undone after %s is killed',
  { tags: 'slow' },
  async (victim) => {
    const place = scratch([edits(`echo half >> a; echo $PPID > ../engine; ${until('never')}`)]);
    const { work, root } = place;
    work.write('a', 'mine\n');
    const running = startCli(place, ['run', 'edit']);
    await expect.poll(() => root.read('engine')).toMatch(/\d\n/);
    const engine = Number(root.read('engine'));
    if (victim === 'both') running.child.kill('SIGSTOP');
    if (victim !== 'the host') process.kill(engine, 'SIGKILL');
    if (victim !== 'the engine') running.child.kill('SIGKILL');
    await running.closed;
    const [record] = (await cli(place, ['history', '--json'])).json();
    expect(record.status).toBe('interrupted');
    // With no engine to see it, a change in the last moments may be anybody's.
    expect(record.changedFiles ?? record.doubtfulFiles).toEqual([work.at('a')]);
    expect((await cli(place, ['undo', record.id, '--doubtful'])).code).toBe(0);
    expect(work.read('a')).toBe('mine\n');
  },
);

test('a run that was not kept says why', async () => {
  const place = scratch([manual('plain', { command: 'touch x' })]);
  const [plain] = (await cli(place, ['run', 'plain', '--json'])).json();
  for (const name of ['diff', 'undo', 'redo'])
    expect(await cli(place, [name, plain.id])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^CANNOT_UNDO .*"access": "edit"/),
    });
  for (const start of ['', 'zz', '../x']) expect((await cli(place, ['undo', start])).code).toBe(2);
});

test('what may be left of a repository that was too large to keep is deleted only when it is named', async () => {
  const place = scratch([edits('tar cf inner.tar --exclude large inner; rm -rf inner')]);
  const [left, why] = ['inner.tar', /repository in .*inner was removed/];
  place.work.child('inner').init().commit('inner');
  truncateSync(place.work.write('inner/.git/large', ''), 201 * 1024 * 1024);
  const { id, cannotUndo } = await run(place);
  const { code, stderr } = await cli(place, ['undo', id, '--doubtful']);
  expect([cannotUndo, code, stderr, place.work.has(left)]).toEqual([
    expect.any(String),
    1,
    expect.stringMatching(why),
    true,
  ]);
  await cli(place, ['undo', id, '--file', left]);
  expect(place.work.has(left)).toBe(false);
});

test('a run that changed nothing says so, and a secret in a name is never printed', async () => {
  const place = scratch({
    secretPatterns: [tokenPattern],
    hooks: [edits(`mkdir -p sub; touch sub/${token}`)],
  });
  const [first, second] = [await run(place), await run(place)];
  expect((await cli(place, ['history'])).stdout).toMatch(
    /succeeded \[1 changed\] .*\n.*succeeded +\d/,
  );
  for (const name of ['diff', 'undo'])
    expect(await cli(place, [name, second.id])).toMatchObject({
      code: 0,
      stdout: '',
      stderr: 'The run changed no file.\n',
    });
  expect((await cli(place, ['undo', first.id, '--file', 'sub'])).stdout).toBe(
    'Undid sub/[REDACTED]\n',
  );
});

test(
  'a change that may be someone else’s is asked about at a terminal, and otherwise left',
  { tags: 'linux' },
  async () => {
    const place = scratch([edits(`echo hook | tee own >> shared; ${until('../go')}`)]);
    const { work, root } = place;
    const running = startCli(place, ['run', 'edit', '--json']);
    await expect.poll(() => work.read('shared')).toBe('hook\n');
    work.write('shared', 'hook\nmine\n');
    await cli(place, ['emit', 'FileSave', '--file', 'shared']);
    root.write('go');
    await running.closed;
    const [{ id, ...record }] = JSON.parse(running.stdout);
    expect(record).toMatchObject({
      changedFiles: [work.at('own')],
      doubtfulFiles: [work.at('shared')],
    });
    const diff = await cli(place, ['diff', id]);
    expect([diff.stdout.includes('mine'), diff.stderr]).toEqual([
      false,
      expect.stringContaining('shared: You changed it'),
    ]);
    expect((await cli(place, ['diff', id, '--doubtful'])).stdout).toContain('+mine');
    expect(await cli(place, ['undo', id])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('--doubtful'),
    });
    expect([work.has('own'), work.read('shared')]).toEqual([false, 'hook\nmine\n']);

    const answer = async (text) => {
      const under = ['sh', '-c', 'script -qec "$*" /dev/null', 'sh'];
      const asking = startCli(place, ['undo', id], { under });
      await expect.poll(() => asking.stdout).toContain('[y/N]');
      asking.child.stdin.write(`${text}\n`);
      await asking.closed;
      return work.has('shared');
    };
    expect([await answer(''), await answer('y')]).toEqual([true, false]);
    await cli(place, ['redo', id]);
    expect([work.has('own'), work.read('shared')]).toEqual([true, 'hook\nmine\n']);
  },
);
