// Another writer gets in between a write and what is said of it.
import { statSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { mendFile } from '../../src/changes/recording/mend';
import { Recording } from '../../src/changes/recording/recording';
import { observe } from '../../src/changes/store/observe';
import * as replace from '../../src/changes/store/replace';
import { Store } from '../../src/changes/store/store';
import { OpenDocuments } from '../../src/engine/changes/open-documents';
import { scratch } from '../support/scratch';

function setUp() {
  const { work, state } = scratch();
  const store = new Store(state.path);
  const recording = Recording.of(store, 'run');
  recording.open();
  const path = work.at('a');
  const write = (text) => observe(store, work.write('a', text));
  const entries = store.timeline.reader(0);
  const told = () =>
    entries().map(({ found, writer }) => [store.read(found).bytes.toString(), writer]);
  const tell = vi.fn(async (paths) => paths);
  const documents = new OpenDocuments(tell);
  const by = { store, spellingsOf: (each) => [each], clashed: vi.fn() };
  const rewritten = (...versions) => documents.rewritten([{ path, versions }], by);
  function catchUp(text, takesEdits = true) {
    const answer = documents.catchUp({ path, text, reloads: [], takesEdits }, false);
    if (answer) documents.caughtUp(path, answer.version, true);
    return answer?.edits.map((edit) => edit.text);
  }
  return { work, recording, path, write, entries, told, tell, documents, rewritten, catchUp };
}

test.each(['', 'a\nstale\n'])(
  'a file that holds %j right after a mend is not the mend’s',
  async (text) => {
    const { work, recording, write, entries, told } = setUp();
    const due = write('A\nmine\n').found;
    const last = write('A\n');
    const { putInPlace } = replace;
    vi.spyOn(replace, 'putInPlace').mockImplementationOnce((...args) => {
      putInPlace(...args);
      work.write('a', text);
    });
    await mendFile(
      { recording, start: { kind: 'folder', startedAt: 0 }, entries },
      { last, writes: [{ ...last, by: 'run', due }], teller: { run: 'run', retractions: [] } },
    );
    expect(told().slice(-2)).toEqual([
      ['A\nmine\n', 'merge'],
      [text, undefined],
    ]);
  },
);

test.each([
  ['with unsaved text', 'a\nb\ntyped\n', true],
  ['that has loaded it', '', false],
])('an emptied file takes nothing from a document %s, and is no save', (_name, text, isDirty) => {
  const { write, rewritten, catchUp, told } = setUp();
  rewritten(write('a\nb\n'), write(''));
  expect([catchUp(text, isDirty), told()]).toEqual([[], []]);
});

test('a document gets the version on the disk, though an earlier one is told later', () => {
  const { write, rewritten, catchUp } = setUp();
  const [first, second, third] = ['a\nb\n\n', 'A\nb\n\n', 'A\nB\n\n'].map(write);
  rewritten(first, second, third);
  rewritten(first, second);
  expect(catchUp('a\nb\n\ntyped\n')).toEqual(['A', 'B']);
});

test('a file that is mended back to what its document has caught up with does not count as newer', () => {
  const { path, write, rewritten, catchUp, tell } = setUp();
  const [first, fixed] = [{ ...write('a\n\n'), mtimeMs: 5000 }, write('fixed\n\n')];
  rewritten(first, fixed);
  catchUp('a\n\ntyped\n');
  rewritten(fixed, write('clashing\n\n'), write('fixed\n\n'));
  expect(tell).toHaveBeenCalledTimes(2);
  expect([catchUp('fixed\n\ntyped\n'), statSync(path).mtimeMs]).toEqual([[], 5000]);
});

test.each(['before', 'after'])(
  'a document that has caught up with a fix %s the unstaged work is back gets that too',
  (order) => {
    const { path, write, documents, rewritten, catchUp } = setUp();
    const [own, staged, fixed] = ['a\n\nb and c\n', 'a\n\nb\n', 'A\n\nb\n'].map(write);
    rewritten(staged, fixed);
    const asked = { path, text: 'a\n\nb and d\n', reloads: [], takesEdits: true };
    const { version } = documents.catchUp(asked, false);
    if (order === 'before') documents.caughtUp(path, version, true);
    const later = [staged, fixed, write('A\n\nb and c\n')];
    rewritten(own, ...later.map((each) => ({ ...each, lacksSave: true })));
    if (order === 'after') documents.caughtUp(path, version, true);
    expect(catchUp('A\n\nb and d\n')).toEqual(['b and c\n']);
  },
);
