// @module-tag linux
import { execFileSync } from 'node:child_process';
import {
  existsSync,
  readdirSync,
  renameSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { RunFolder } from '../../src/changes/store/kept-run';
import { KEPT } from '../../src/changes/store/limits';
import { Recording } from '../../src/changes/recording/recording';
import { prune } from '../../src/changes/recording/retention';
import { Store } from '../../src/changes/store/store';
import { createHost, startHost } from '../support/host';
import { startModelHost } from '../support/model-host';
import { bash, gate, manual, onSave, scratch, until } from '../support/scratch';
import { token, tokenPattern } from '../support/secrets';

const edits = (id, command, keys?) => manual(id, { command, access: 'edit', ...keys });
const storeOf = ({ state, work }) => Store.of(state.path, work.path);
const timelineOf = (subject) => storeOf(subject).timeline.reader(0)();
const undo = ({ host, work }, id, more?) =>
  host.ask('undo', work.path, id, { direction: 'undo', ...more });

/** A command that has yet to start is quiet too, and writes as it does. */
const BEGIN = ': > ../edit-began';

/** Resolves once each of these hooks has been seen to write nothing for a while, up to now. */
async function quiet(subject, ...hooks) {
  await expect.poll(() => hooks.every((hook) => subject.root.has(`${hook}-began`))).toBe(true);
  const since = Date.now();
  await expect
    .poll(() => {
      const [recording] = Recording.allIn(storeOf(subject));
      const phases = timelineOf(subject);
      const isQuiet = (hook) =>
        phases.findLast(
          (phase) => phase.hook === hook && phase.state === (subject.stillness ?? 'quiet'),
        )?.isOn;
      return hooks.every(isQuiet) && recording.lastSeenAt > since + 100;
    })
    .toBe(true);
}

test('what another program writes while the run is idle is not passed off as the run’s', async () => {
  const subject = await startHost([
    edits('edit', `${BEGIN}; ${until('../go')}; sed -i 1s/.*/hook/ shared; echo x > own`),
  ]);
  const { work, root } = subject;
  work.write('shared', '1\n2\n3\n');
  const [id] = await subject.start('edit');
  await quiet(subject, 'edit');
  work.write('theirs', 'mine');
  work.write('shared', '1\n2\nmine\n');
  await quiet(subject, 'edit');
  root.write('go');
  expect(await subject.settled()).toMatchObject([
    {
      changedFiles: ['own', 'shared'].map(work.at),
      doubtfulFiles: ['shared', 'theirs'].map(work.at),
    },
  ]);
  await undo(subject, id);
  expect(['own', 'shared', 'theirs'].map(work.read)).toEqual(['', '1\n2\nmine\n', 'mine']);
});

test('nor while it only prints, even if it then rewrites that file', async () => {
  const chatter = 'until [ -e ../go ]; do echo token; sleep 0.02; done';
  const subject = await startHost([
    edits('edit', `${BEGIN}; ${chatter}; sed -i s/ugly/neat/ file.txt new`),
  ]);
  const { work, root } = subject;
  work.init().commit('ugly');
  const [id] = await subject.start('edit');
  await quiet(subject, 'edit');
  work.write('new', 'mine, ugly\n');
  work.write('file.txt', 'ugly\nmine\n');
  await expect
    .poll(
      () =>
        new Set(
          timelineOf(subject)
            .filter((seen) => seen.stamp)
            .map((seen) => seen.path),
        ).size,
    )
    .toBeGreaterThan(1);
  await quiet(subject, 'edit');
  root.write('go');
  await subject.settled();
  await undo(subject, id);
  expect(['new', 'file.txt'].map(work.read)).toEqual(['mine, ugly\n', 'ugly\nmine\n']);
});

test('nor what it removes or renames while the run sleeps', async () => {
  const place = scratch();
  const { work, root } = place;
  for (const name of ['a', 'b']) work.write(name, name);
  execFileSync('mkfifo', [root.at('pipe')]);
  const subject = {
    ...(await startHost([edits('edit', `${BEGIN}; read line < ../pipe`)], {}, place)),
    stillness: 'asleep',
  };
  await subject.start('edit');
  await quiet(subject, 'edit');
  work.remove('a');
  renameSync(work.at('b'), work.at('c'));
  await quiet(subject, 'edit');
  root.write('pipe', '\n');
  const [{ changedFiles, doubtfulFiles }] = await subject.settled();
  expect([changedFiles, doubtfulFiles]).toEqual([undefined, ['a', 'b', 'c'].map(work.at)]);
});

test('after a Save All, each run of a formatter has its own file', async () => {
  const both = ['a', 'b']
    .map((name) => `until [ -s ${name} ]; do echo busy > ../log; done`)
    .join('; ');
  const subject = await startHost([
    onSave('format', {
      access: 'edit',
      command: `touch ../$$; until [ $(ls .. | grep -c '^[0-9]') = 2 ]; do sleep 0.02; done; echo x > \${file}; ${both}`,
    }),
  ]);
  for (const name of ['a', 'b']) subject.work.write(name);
  for (const name of ['a', 'b']) subject.save(name);
  const runs = await subject.settled();
  expect(runs.map((run) => [run.changedFiles, run.doubtfulFiles])).toEqual(
    runs.map((run) => [run.files, undefined]),
  );
  expect(runs).toHaveLength(2);
});

test.each(['the same host', 'another host'])(
  'nor is what another run writes, in %s',
  async (where) => {
    const subject = await startHost([
      edits('edit', `${BEGIN}; echo x > own; ${until('../go')}`),
      manual('other', { command: 'echo x > theirs' }),
    ]);
    const { work, root } = subject;
    const other = where === 'the same host' ? subject : createHost(subject);
    await other.host.load();
    await subject.start('edit');
    await expect.poll(() => work.has('own')).toBe(true);
    await quiet(subject, 'edit');
    await other.run('other');
    root.write('go');
    const record = (await subject.settled()).at(-1);
    expect(record).toMatchObject({
      changedFiles: [work.at('own')],
      doubtfulFiles: [work.at('theirs')],
    });
    expect(await subject.host.ask('changes', work.path, record.id)).toMatchObject({
      files: [{ kind: 'created' }, { doubt: expect.stringContaining('"other"') }],
    });
  },
);

test('a run that writes nothing casts no doubt on one beside it', async () => {
  const subject = await startHost([
    edits('edit', `${BEGIN}; ${until('../go')}; echo x > own; ${until('../end')}`),
    manual('other', { command: `: > ../other-began; ${until('../end')}` }),
  ]);
  const { work, root } = subject;
  await Promise.all([subject.start('edit'), subject.start('other')]);
  await quiet(subject, 'edit', 'other');
  root.write('go');
  await expect.poll(() => work.has('own')).toBe(true);
  await quiet(subject, 'edit', 'other');
  root.write('end');
  const { changedFiles, doubtfulFiles } = (await subject.settled()).find(
    ({ hook }) => hook === 'edit',
  );
  expect([changedFiles, doubtfulFiles]).toEqual([[work.at('own')], undefined]);
});

test('a model’s run has only its own edits, whatever else changes meanwhile', async () => {
  const place = scratch();
  const { work } = place;
  const edit = (old_string, new_string) => ({
    calls: [{ name: 'Edit', args: { file_path: 'a', old_string, new_string } }],
  });
  const read = { calls: [{ name: 'Read', args: { file_path: 'a' } }] };
  work.write('a', `one\ntwo\nthree\n${token}\n`);
  const person = gate('person', {
    matcher: 'Read',
    command: "sed -i 's/two/& and mine/' a; touch theirs",
  });
  const subject = await startModelHost(
    [read, edit('one', '1'), read, edit('three', '3'), { text: 'Done' }],
    { hook: { access: 'edit' }, hooks: [person], place },
  );
  const { id, changedFiles, doubtfulFiles } = await subject.run('ask');
  expect([changedFiles, doubtfulFiles]).toEqual([[work.at('a')], undefined]);
  expect(await subject.host.ask('fileVersions', work.path, id, work.at('a'))).toEqual({
    before: 'one\ntwo and mine and mine\nthree\n[REDACTED]\n',
    after: '1\ntwo and mine and mine\n3\n[REDACTED]\n',
  });
  await undo(subject, id);
  expect(work.read('a')).toBe(`one\ntwo and mine and mine\nthree\n${token}\n`);
});

test('a file with unsaved edits in the editor stops the undo', async () => {
  const place = scratch();
  const editor = { unsavedFiles: () => [place.work.at('a')] };
  const subject = await startHost([edits('edit', 'echo x | tee a > b')], { editor }, place);
  const { id } = await subject.run('edit');
  expect(await undo(subject, id)).toEqual({
    clashes: [{ path: place.work.at('a'), reason: expect.stringContaining('unsaved') }],
  });
  expect(['a', 'b'].map(place.work.has)).toEqual([true, true]);
});

test('an undo does not set off the hook whose run it undoes, and the next change does', async () => {
  const fix = {
    id: 'fix',
    trigger: 'FileChange',
    files: 'a',
    access: 'edit',
    command: 'grep -q fixed a || echo fixed >> a',
  };
  const place = scratch();
  place.work.write('a');
  const subject = await startHost([fix], {}, place);
  const { work, runs } = subject;
  work.write('a', 'mine\n');
  await expect.poll(() => runs.length).toBeGreaterThan(1);
  await subject.settled();
  await undo(subject, runs.find((run) => run.changedFiles).id);
  await expect.poll(() => runs.at(-1).reason).toMatch(/an undo/);
  expect(work.read('a')).toBe('mine\n');
  work.write('a', 'again\n');
  await expect.poll(() => work.read('a')).toBe('again\nfixed\n');
});

test('an undo deletes no file that holds the only copy of moved text', async () => {
  const place = scratch();
  const { work, root } = place;
  work.write('old', 'mine\n');
  root.write('outside', 'mine too\n');
  const subject = await startHost(
    [edits('edit', 'mv old new; echo more >> new; mv ../outside arrived')],
    {},
    place,
  );
  const { id } = await subject.run('edit');
  expect(await undo(subject, id, { paths: [work.at('new')] })).toEqual({
    written: [],
    left: [{ path: work.at('new'), reason: expect.stringContaining('came from old') }],
  });
  expect(await undo(subject, id)).toMatchObject({ left: [{ path: work.at('arrived') }] });
  expect(['old', 'new', 'arrived'].map(work.read)).toEqual(['mine\n', '', 'mine too\n']);
});

test('a gate can ask for its changes to be kept', async () => {
  const subject = await startHost([gate('tidy', { command: 'echo x > a', access: 'edit' })]);
  await subject.emit(bash('ls'));
  const [{ id, decision }] = await subject.settled();
  expect([decision, await undo(subject, id)]).toEqual([
    'allow',
    { written: [subject.work.at('a')], left: [] },
  ]);
});

test('a nested repository is covered, dependencies are not, and no link is written through', async () => {
  const command = 'mkdir node_modules; echo x | tee node_modules/a inner/file.txt > sub/a';
  const subject = await startHost({
    secretPatterns: [tokenPattern],
    hooks: [edits('edit', command)],
  });
  const { work, root } = subject;
  work.init().commit('outer', 'sub/a');
  work.child('inner').init().commit('inner');
  const { id, changedFiles } = await subject.run('edit');
  expect(changedFiles).toEqual(['inner/file.txt', 'sub/a'].map(work.at));
  work.remove('sub');
  root.write('outside/a', 'x\n');
  symlinkSync(root.at('outside'), work.at('sub'));
  expect(await undo(subject, id)).toMatchObject({ clashes: [{ path: work.at('sub/a') }] });
  await undo(subject, id, { paths: [work.at('inner/file.txt')] });
  expect([work.read('inner/file.txt'), root.read('outside/a')]).toEqual(['inner\n', 'x\n']);
});

const age = (path, days) => utimesSync(path, new Date(), new Date(Date.now() - days * 86_400_000));

test('what is kept goes with age, in every folder', async () => {
  const subject = await startHost([edits('edit', 'echo x >> a')]);
  const [old, young] = [await subject.run('edit'), await subject.run('edit')];
  const store = storeOf(subject);
  age(new RunFolder(store, old.id).path, KEPT.days + 1);
  await startHost([manual('any', { command: 'true' })], { stateRoot: subject.state.path });
  await expect.poll(() => existsSync(new RunFolder(store, old.id).path)).toBe(false);
  expect(await undo(subject, old.id)).toMatchObject({
    unavailable: { reason: expect.stringContaining('14 days') },
  });
  expect(readdirSync(store.runs)).toEqual([young.id]);
});

// With no engine, whose own pruning would drop a backdated version that it had not seen named.
test('the oldest runs make room', async () => {
  const { root, state, work } = scratch();
  const store = storeOf({ state, work });
  const versions = root.child(relative(root.path, store.versions));
  const keep = (id, days, share, isRoutine = false) => {
    truncateSync(versions.write(id), KEPT.bytes * share);
    const edit = { before: { hash: id, mode: 0 }, after: null };
    new RunFolder(store, id).write({ files: [{ path: id, edits: [edit] }], isRoutine });
    for (const path of [versions.at(id), new RunFolder(store, id).path]) age(path, days);
  };
  for (const days of [1, 2, 3]) keep(`days-${days}`, days, 0.375);
  // A formatter's runs yield first, however new they are.
  for (const [id, days] of Object.entries({ format: 0.1, 'earlier-format': 0.2 }))
    keep(id, days, 0.1875, true);
  await prune(store, 0);
  const left = ['days-1', 'days-2', 'format'];
  expect(readdirSync(store.runs).sort()).toEqual(left);
  expect(versions.list().sort()).toEqual(left);
});
