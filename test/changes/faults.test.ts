// @module-tag posix
// @module-tag slow
// Ways in which an edit run could cost a person their text. A rename that changes only letter case needs
// a disk that ignores case, so it is in test/windows/undo.ts.
import { createHash, randomBytes } from 'node:crypto';
import { linkSync, readFileSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { commitGate, commitPlace } from '../support/commit-place';
import { startHost } from '../support/host';
import { manual, onSave, scratch, until } from '../support/scratch';
import { treeOf, untilObserved } from '../support/undo';

const MB = 1024 * 1024;
const edits = (command) => manual('edit', { command, access: 'edit' });

/** Starts the hook `edit`, and gives a promise of its record. */
async function run(place, options?) {
  const { stdout, stderr } = await cli(place, ['run', 'edit', '--json'], options);
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout)[0];
}

const reached = ({ root }, flag) => expect.poll(() => root.has(flag)).toBe(true);

async function expectSuccess(place, ...args) {
  const { code, stderr } = await cli(place, args);
  expect(code, stderr).toBe(0);
}

describe('a line that the person saves between the run’s reading and its writing stays', () => {
  const BEFORE = 'teh first\n2\n3\n4\n';
  const SAVED = `${BEFORE}mine\n`;
  const REWRITE = `sed s/teh/the/ notes.txt > ../new; touch ../read; ${until('../go')}`;
  const MODULE = `
    import fs from 'node:fs';
    import { setTimeout } from 'node:timers/promises';
    export default async () => {
      const text = fs.readFileSync('notes.txt', 'utf8');
      fs.writeFileSync('../read', '');
      while (!fs.existsSync('../go')) await setTimeout(20);
      fs.writeFileSync('notes.txt', text.replace('teh', 'the'));
    };`;

  async function expectMerged(place, { id, status }) {
    const { work } = place;
    expect([status, work.read('notes.txt')]).toEqual(['succeeded', SAVED.replace('teh', 'the')]);
    const { stdout } = await cli(place, ['diff', id]);
    expect(stdout.match(/^[-+]\w.*/gm)).toEqual(['-teh first', '+the first']);
    await expectSuccess(place, 'undo', id);
    expect(work.read('notes.txt')).toBe(SAVED);
  }

  test.each([
    [
      'a command runner writes an uncommitted file in place',
      {
        runners: { fix: { type: 'command', command: `${REWRITE}; cat ../new > notes.txt` } },
        hooks: [manual('edit', { prompt: 'Fix it', runner: 'fix', access: 'edit' })],
      },
      (work) => work.init().commit('First', 'notes.txt', 'older\n'),
    ],
    [
      'a command renames its result over a committed file',
      [edits(`${REWRITE}; mv ../new notes.txt`)],
      (work) => work.init().commit('First', 'notes.txt', BEFORE),
    ],
    [
      'a module writes in a folder that is no repository',
      [manual('edit', { module: '.kiro/fix.mjs', access: 'edit' })],
      (work) => work.write('.kiro/fix.mjs', MODULE),
    ],
  ])('%s', async (_name, hooks, prepare) => {
    const place = scratch(hooks);
    const { work, root } = place;
    prepare(work);
    work.write('notes.txt', BEFORE);
    const record = run(place);
    await reached(place, 'read');
    work.write('notes.txt', SAVED);
    await cli(place, ['emit', 'FileSave', '--file', 'notes.txt']);
    root.write('go');
    await expectMerged(place, await record);
  });

  test('the save comes from the editor that runs the hook', async () => {
    const place = scratch();
    const { work, root, state } = place;
    work.write('notes.txt', BEFORE);
    const editor = await startHost(
      [edits(`${REWRITE}; cat ../new > notes.txt`), onSave('witness', { command: 'true' })],
      { stateRoot: state.at('agent-hooks') },
      place,
    );
    const record = editor.run('edit');
    await reached(place, 'read');
    work.write('notes.txt', SAVED);
    editor.save('notes.txt');
    await expect.poll(() => editor.runs).toMatchObject([{ hook: 'witness' }]);
    root.write('go');
    await expectMerged(place, await record);
  });
});

describe('large files and large ignored folders are kept', () => {
  const hashesOf = (work, names) =>
    names.map(
      (name) =>
        work.has(name) &&
        createHash('sha256')
          .update(readFileSync(work.at(name)))
          .digest('hex'),
    );
  const large = (work) => {
    work.write('data.bin', randomBytes(40 * MB));
    return ['data.bin'];
  };
  const ignoredNotes = (work) => {
    work.init().commit('Ignore', '.gitignore', 'notes/\n');
    const names = Array.from({ length: 1100 }, (_, n) => `notes/${n % 11}/${n}.md`);
    for (const name of names) work.write(name, `Note ${name}\n`);
    return names;
  };

  test.each([
    [
      'an uncommitted file of 40 MB is overwritten',
      'echo gone > data.bin',
      (work) => (work.init().commit('Small', 'data.bin'), large(work)),
    ],
    ['a file of 40 MB is deleted where there is no repository', 'rm data.bin', large],
    [
      'an untracked file of 40 MB is changed in place',
      'printf changed | dd of=data.bin bs=1 seek=1000000 conv=notrunc',
      (work) => (work.init().commit('First'), large(work)),
    ],
    ['an ignored folder of 1,100 notes is removed', 'rm -r notes', ignoredNotes],
    ['one note in that folder is overwritten', 'echo gone > notes/0/0.md', ignoredNotes],
    ['git cleans that folder away', 'git clean -fdXq', ignoredNotes],
  ])('%s', async (_name, command, prepare) => {
    const place = scratch([edits(command)]);
    const { work } = place;
    const names = prepare(work);
    const before = hashesOf(work, names);
    const { id, status, changedFiles, doubtfulFiles, cannotUndo } = await run(place);
    const after = hashesOf(work, names);
    expect({ status, cannotUndo }).toEqual({ status: 'succeeded' });
    expect([...(changedFiles ?? []), ...(doubtfulFiles ?? [])]).toContain(work.at(names[0]));
    await expectSuccess(place, 'undo', id);
    expect(hashesOf(work, names)).toEqual(before);
    await expectSuccess(place, 'redo', id);
    expect(hashesOf(work, names)).toEqual(after);
  });

  test('build output and dependencies are neither covered nor counted against the limit', async () => {
    const folders = ['build', 'dist', 'node_modules'];
    const place = scratch([edits('echo new | tee build/a dist/a node_modules/a > own')]);
    const { work } = place;
    work.init().commit('Ignore', '.gitignore', folders.join('\n'));
    for (const folder of folders) {
      work.write(`${folder}/a`, 'old\n');
      truncateSync(work.write(`${folder}/huge`), 5000 * MB);
    }
    const { id, status, changedFiles = [], doubtfulFiles = [] } = await run(place);
    expect([status, ...changedFiles, ...doubtfulFiles]).toEqual(['succeeded', work.at('own')]);
    await expectSuccess(place, 'undo', id, '--doubtful');
    expect(folders.map((folder) => work.read(`${folder}/a`))).toEqual(['new\n', 'new\n', 'new\n']);
    expect(work.has('own')).toBe(false);
  });
});

/** With these options for the CLI, the state folder's disk is full while `full` is beside the workspace. */
const mayFillUp = ({ root }) => ({
  env: {
    NODE_OPTIONS: `--require "${resolve('test/support/full-disk.cjs')}"`,
    FULL_DISK_FLAG: root.at('full'),
  },
});

describe('a run whose files cannot be kept first does not start, and says why', () => {
  function draftPlace() {
    const place = scratch([edits('touch ../ran; echo gone > draft.txt')]);
    place.work.init().commit('First');
    place.work.write('draft.txt', 'mine\n');
    return place;
  }

  async function expectRefused(place, why, options?) {
    const { code, json } = await cli(place, ['run', 'edit', '--json'], options);
    expect([place.root.has('ran'), place.work.read('draft.txt')]).toEqual([false, 'mine\n']);
    const [record] = json();
    expect(record).toMatchObject({ code: 'CANNOT_UNDO', reason: expect.stringMatching(why) });
    expect(record.status).not.toBe('succeeded');
    expect(code).not.toBe(0);
  }

  test('the disk is full, and once it is not, the hook runs', { tags: 'linux' }, async () => {
    const place = draftPlace();
    const { root, work } = place;
    root.write('full');
    await expectRefused(place, /space/i, mayFillUp(place));
    root.remove('full');
    const { id, status } = await run(place, mayFillUp(place));
    expect([status, work.read('draft.txt')]).toEqual(['succeeded', 'gone\n']);
    await expectSuccess(place, 'undo', id);
    expect(work.read('draft.txt')).toBe('mine\n');
  });

  test('the disk has filled up since an earlier run', { tags: 'linux' }, async () => {
    const place = draftPlace();
    const { root, work } = place;
    work.write('draft.txt', 'older\n');
    await run(place);
    root.remove('ran');
    work.write('draft.txt', 'mine\n');
    root.write('full');
    await expectRefused(place, /space/i, mayFillUp(place));
  });

  test('the state folder cannot be made', async () => {
    const place = draftPlace();
    const env = { XDG_STATE_HOME: place.root.write('a file') };
    await expectRefused(place, /XDG_STATE_HOME|state folder/, { env });
  });

  test.each([
    ['one file', [4200]],
    ['three files together', [1500, 1500, 1500]],
  ])('there is over 4 GB to copy, in %s', async (_name, sizes) => {
    const place = draftPlace();
    // A sparse file takes no room.
    for (const [n, size] of sizes.entries())
      truncateSync(place.work.write(`video-${n}`), size * MB);
    await expectRefused(place, /4 GB/);
  });

  test('there are over 200,000 files that git does not have', { timeout: 180_000 }, async () => {
    const place = draftPlace();
    // Links are much quicker to make than files.
    for (let group = 0; group < 201; group++) {
      const first = place.work.write(`samples/${group}/0`);
      for (let n = 1; n < 1000; n++) linkSync(first, `${first}-${n}`);
    }
    await expectRefused(place, /200,000/);
  });
});

describe(
  'a run during which the disk filled is undone once there is room',
  { tags: 'linux' },
  () => {
    const CHANGE = 'echo hook | tee -a committed.txt draft.txt > created.txt; rm untracked.txt';

    function changedBy(command) {
      const place = scratch([edits(command)]);
      const { work } = place;
      work.init().commit('First', 'committed.txt');
      work.commit('Second', 'draft.txt');
      work.write('draft.txt', 'not committed\n');
      work.write('untracked.txt', 'untracked\n');
      return { place, before: treeOf(work) };
    }

    test.each([
      ['it fills before the changes', `touch ../full; ${CHANGE}`],
      ['it fills between two changes', `echo early >> draft.txt; touch ../full; ${CHANGE}`],
      [
        'there is room for the run’s record, but not for a large file',
        `echo 4096 > ../full; ${CHANGE}; seq 50000 >> draft.txt`,
      ],
    ])('%s', async (_name, command) => {
      const { place, before } = changedBy(command);
      const { id } = await run(place, mayFillUp(place));
      const after = treeOf(place.work);
      expect(after).not.toEqual(before);
      place.root.remove('full');
      await expectSuccess(place, 'undo', id, '--doubtful');
      expect(treeOf(place.work)).toEqual(before);
      await expectSuccess(place, 'redo', id);
      expect(treeOf(place.work)).toEqual(after);
    });

    test('an undo was tried while it was still full', async () => {
      const { place, before } = changedBy(`touch ../full; ${CHANGE}`);
      const { id } = await run(place, mayFillUp(place));
      const after = treeOf(place.work);
      const { code } = await cli(place, ['undo', id, '--doubtful'], mayFillUp(place));
      place.root.remove('full');
      if (code !== 0) await expectSuccess(place, 'undo', id, '--doubtful');
      expect(treeOf(place.work)).toEqual(before);
      await expectSuccess(place, 'redo', id);
      expect(treeOf(place.work)).toEqual(after);
    });
  },
);

describe('staged work is restored after git has pruned it', () => {
  const RESET = 'git reset --quiet --hard; git gc --quiet --prune=now';
  test.each([
    ['a staged change', RESET, (work) => work.commit('First', 'notes.txt')],
    ['a staged new file', RESET, (work) => work.commit('First', 'other.txt')],
    ['a repository with no commit', 'git rm --quiet --force notes.txt; git prune', () => undefined],
    [
      'a change that the run stashes, and then drops',
      'git -c user.name=T -c user.email=t@example.com stash --quiet; git stash clear; git prune',
      (work) => work.commit('First', 'notes.txt'),
    ],
  ])('%s', async (_name, command, prepare) => {
    const place = scratch([edits(command)]);
    const { work } = place;
    prepare(work.init());
    // With an old time, git takes the file for unchanged without reading it.
    utimesSync(work.write('notes.txt', 'staged work\n'), 1e9, 1e9);
    work.git('add', 'notes.txt');
    const object = work.git('rev-parse', ':notes.txt');
    const { id, status, cannotUndo } = await run(place);
    expect(() => work.git('cat-file', '-e', object)).toThrow();
    expect({ status, cannotUndo }).toEqual({ status: 'succeeded' });
    await expectSuccess(place, 'undo', id);
    expect(work.read('notes.txt')).toBe('staged work\n');
  });
});

test('a run’s last write to a file that it made is no clash with its first', async () => {
  const place = scratch([edits(`echo first > out.txt; ${until('../go')}; echo final > out.txt`)]);
  const ending = run(place);
  await untilObserved(place, 'first\n');
  place.root.write('go');
  expect([(await ending).changedFiles, place.work.read('out.txt')]).toEqual([
    [place.work.at('out.txt')],
    'final\n',
  ]);
});

describe('undo asks before it deletes what may be the last copy', () => {
  function placeWith(original, command) {
    const place = scratch([edits(command)]);
    place.work.init().commit('Ignore', '.gitignore', 'build/\ndist/\nnode_modules/\n');
    place.work.write(original, 'the only copy\n');
    return place;
  }

  test.each([
    ['build/report.txt', 'cp build/report.txt saved.txt; rm build/report.txt'],
    ['dist/deep/report.txt', 'cat dist/deep/report.txt > saved.txt; rm -r dist'],
    ['node_modules/x/patched.js', 'cp node_modules/x/patched.js saved.txt; rm -r node_modules/x'],
  ])('of %s', async (original, command) => {
    const place = placeWith(original, command);
    const { work } = place;
    const { id, doubtfulFiles } = await run(place);
    const { stderr } = await cli(place, ['undo', id]);
    expect(work.read('saved.txt')).toBe('the only copy\n');
    expect(doubtfulFiles).toEqual([work.at('saved.txt')]);
    expect(stderr).toMatch(/saved\.txt[^]*--doubtful|--doubtful[^]*saved\.txt/);
    await expectSuccess(place, 'undo', id, '--doubtful');
    expect(work.has('saved.txt')).toBe(false);
    await expectSuccess(place, 'redo', id);
    expect(work.read('saved.txt')).toBe('the only copy\n');
  });

  test.each([
    'mv build/report.txt old.txt',
    'cat build/report.txt >> old.txt; rm build/report.txt',
    'cp build/report.txt old.txt; rm -r build',
  ])('in a file that was there before: %s', async (command) => {
    const place = placeWith('build/report.txt', command);
    place.work.commit('Old', 'old.txt', 'old\n');
    const { id, doubtfulFiles } = await run(place);
    await cli(place, ['undo', id]);
    expect([place.work.read('old.txt'), doubtfulFiles]).toEqual([
      expect.stringContaining('the only copy'),
      [place.work.at('old.txt')],
    ]);
  });

  test('but not if the original is still there', async () => {
    const place = placeWith('build/report.txt', 'cp build/report.txt saved.txt');
    await expectSuccess(place, 'undo', (await run(place)).id);
    expect(place.work.has('saved.txt')).toBe(false);
  });
});

describe('unstaged work stays if a run writes the staged text', () => {
  /** Loaded into a commit. As it puts a.txt back, it stops at each of these points until it is let go. */
  const pausing = ({ root: { path }, work }, points) => `
    const [fs, sync] = [require('node:fs/promises'), require('node:fs')];
    const has = (name) => sync.existsSync('${path}/' + name);
    async function pause(point, args) {
      if (!${JSON.stringify(points)}.includes(point) || !has('end-gate')) return;
      if (!args.some((arg) => String(arg) === '${work.at('a.txt')}')) return;
      sync.writeFileSync('${path}/' + point, '');
      while (!has('go-' + point)) await new Promise((go) => setTimeout(go, 10));
    }
    for (const [name, move] of [['rename', fs.rename], ['link', fs.link]])
      fs[name] = async (...args) => {
        await pause('before-' + name, args);
        await move(...args);
        await pause('after-' + name, args);
      };`;

  async function pausedAt(...points) {
    const command = `text=$(cat a.txt; echo hook); : > ../running; ${until('../write')}; echo "$text" > a.txt; ${until('../end-run')}`;
    const gate = commitGate('check', { command: `: > ../judging; ${until('../end-gate')}` });
    const place = await commitPlace([edits(command), gate]);
    const { work, root } = place;
    place.base({ 'a.txt': '1\n2\n' });
    work.write('a.txt', 'unstaged\n1\n2\n');
    place.stage('staged.txt', 'staged\n');
    place.env.NODE_OPTIONS = `--require=${root.write('pause.cjs', pausing(place, points))}`;
    const commit = place.startCommit();
    await reached(place, 'judging');
    const ending = run(place);
    await reached(place, 'running');
    root.write('end-gate');
    await reached(place, points[0]);
    root.write('write');
    await untilObserved(place, '1\n2\nhook\n');
    const endRun = () => (root.write('end-run'), ending);
    async function expectBoth() {
      for (const point of points) root.write(`go-${point}`);
      expect(await commit.done).toMatchObject({ code: 0 });
      expect(work.read('a.txt')).toBe('unstaged\n1\n2\nhook\n');
    }
    return { ...place, endRun, expectBoth };
  }

  test.each(['after-rename', 'before-link'])('while its place is empty: %s', async (point) => {
    const place = await pausedAt(point);
    await place.endRun();
    await place.expectBoth();
  });

  test('while its place is empty, and ends just as the work is due back', async () => {
    const place = await pausedAt('after-rename', 'before-link');
    place.root.write('go-after-rename');
    await reached(place, 'before-link');
    await place.endRun();
    await place.expectBoth();
  });

  test('as soon as it is back, and the time of that write still tells whose it was', async () => {
    const place = await pausedAt('after-link');
    await place.endRun();
    const timeOf = () => statSync(place.work.at('a.txt')).mtimeMs;
    const written = timeOf();
    await place.expectBoth();
    expect(timeOf()).toBe(written);
  });
});

describe('setting work aside for a commit’s gates, and putting it back, is nobody’s change', () => {
  // The run keeps writing, so that whatever changes meanwhile could be taken for its work.
  const BUSY =
    'echo hook > own.txt; until [ -e ../end-run ]; do date > ../running; sleep 0.01; done';

  test.each([
    ['the gates pass during the run', 0, ['commit', 'run', 'end commit', 'end run']],
    ['the gates block during the run', 1, ['commit', 'run', 'end commit', 'end run']],
    [
      'the gates begin during the run, and outlast it',
      0,
      ['run', 'commit', 'end run', 'end commit'],
    ],
    ['the whole commit falls within the run', 0, ['run', 'commit', 'end commit', 'end run']],
  ])('%s', async (_name, exitCode, order) => {
    const gate = `cp notes.txt ../judged; ${until('../end-gate')}; exit ${exitCode}`;
    const place = await commitPlace([edits(BUSY), commitGate('check', { command: gate })]);
    const { work, root } = place;
    place.base({ 'notes.txt': 'one\n', 'other.txt': 'one\n', 'deleted.txt': 'one\n' });
    place.stage('notes.txt', 'one\nstaged\n', 'one\nstaged\nunstaged\n');
    work.write('other.txt', 'one\nunstaged\n');
    work.remove('deleted.txt');
    const before = treeOf(work);

    let commit, ending, record;
    const steps = {
      async commit() {
        commit = place.startCommit();
        await expect.poll(() => root.read('judged')).toBe('one\nstaged\n');
      },
      async run() {
        ending = run(place);
        await reached(place, 'running');
      },
      async 'end commit'() {
        root.write('end-gate');
        expect(await commit.done).toMatchObject({ code: exitCode });
      },
      async 'end run'() {
        root.write('end-run');
        record = await ending;
      },
    };
    for (const step of order) await steps[step]();

    const { id, changedFiles, doubtfulFiles } = record;
    expect({ changedFiles, doubtfulFiles }).toEqual({ changedFiles: [work.at('own.txt')] });
    await expectSuccess(place, 'undo', id, '--doubtful');
    expect(treeOf(work)).toEqual(before);
  });
});
