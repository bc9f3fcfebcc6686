// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { treeOf } from '../support/undo';
import { recordedHome } from './recorded-home';

const BEFORE = {
  gone: 'folder',
  'gone/committed.txt': '100644 committed\n',
  'gone/untracked.txt': '100644 untracked\n',
  'image.bin': '100644 \0\xff\r\n',
  link: '-> notes.txt',
  'notes.txt': '100644 one\ntwo\nthree\nnot committed\n',
  'old-name.txt': '100644 renamed\n',
  'run.sh': '100644 true\n',
};
const AFTER = {
  'image.bin': '100644 \0\xffafter',
  link: '-> run.sh',
  new: 'folder',
  'new/file.txt': '100644 created\n',
  'notes.txt': '100644 one\ntwo\nthree\nby the hook\n',
  'nëw name.txt': '100644 renamed\n',
  'run.sh': '100755 true\n',
};

/** The files after the command has succeeded on the recorded run. */
async function treeAfter(place, command: string, ...options: string[]) {
  expect(await cli(place, [command, place.run, ...options])).toMatchObject({ code: 0 });
  return treeOf(place.work);
}
const diffOf = async (place, ...options: string[]) =>
  (await cli(place, ['diff', place.run, ...options])).stdout;

test('a run with every kind of change is shown, undone and redone', async () => {
  const place = recordedHome('changes/every-kind');
  expect(treeOf(place.work)).toEqual(AFTER);
  expect(await diffOf(place)).toBe(place.diff);
  expect(await treeAfter(place, 'undo')).toEqual(BEFORE);
  expect(await treeAfter(place, 'redo')).toEqual(AFTER);
});

test('it is still undone after a new run, and what the person has written since stays', async () => {
  const place = recordedHome('changes/every-kind');
  const { work } = place;
  work.write('notes.txt', `mine\n${work.read('notes.txt')}`);
  work.writeHooks([{ id: 'new', trigger: 'Manual', access: 'edit', command: 'echo new > later' }]);
  expect(await cli(place, ['run', 'new'])).toMatchObject({ code: 0 });
  expect(await treeAfter(place, 'undo')).toEqual({
    ...BEFORE,
    later: expect.stringMatching(/ new\n$/),
    'notes.txt': '100644 mine\none\ntwo\nthree\nnot committed\n',
  });
});

test('a run that the release had undone is shown, redone and undone again', async () => {
  const place = recordedHome('changes/undone');
  expect(treeOf(place.work)).toEqual(BEFORE);
  expect(await diffOf(place)).toBe(place.diff);
  expect(await treeAfter(place, 'redo')).toEqual(AFTER);
  expect(await treeAfter(place, 'undo')).toEqual(BEFORE);
});

test('a doubtful change is still doubtful', async () => {
  const place = recordedHome('changes/doubtful');
  const after = treeOf(place.work);
  expect(await diffOf(place)).toBe(place.diff);
  expect(await diffOf(place, '--doubtful')).toBe(place.doubtfulDiff);
  expect(await treeAfter(place, 'undo')).toEqual({ 'shared.txt': '100644 first\nhook\nmine\n' });
  expect(await treeAfter(place, 'undo', '--doubtful')).toEqual({ 'shared.txt': '100644 first\n' });
  expect(await treeAfter(place, 'redo')).toEqual(after);
});

test('a run that changed nothing is not taken for one of which nothing is kept', async () => {
  const place = recordedHome('changes/unchanged');
  const before = treeOf(place.work);
  for (const command of ['diff', 'undo', 'redo']) {
    const { code, stdout, stderr } = await cli(place, [command, place.run]);
    expect({ code, said: stdout + stderr }).toEqual({
      code: 0,
      said: expect.stringMatching(/changed no file|nothing/i),
    });
  }
  expect(treeOf(place.work)).toEqual(before);
});

// Only Linux can tell the recorded engine from a living process that has its id.
test('a run whose host and engine were killed is undone', { tags: 'linux' }, async () => {
  const place = recordedHome('changes/killed');
  const after = treeOf(place.work);
  expect((await cli(place, ['history', '--json'])).json()).toMatchObject([
    { id: place.run, status: 'interrupted' },
  ]);
  // The files were laid out after the kill, so any of the changes may count as doubtful.
  const diff = (await diffOf(place)) + (await diffOf(place, '--doubtful'));
  expect(diff).toContain(' committed\n not committed\n+half\n');
  expect(diff).toContain('-untracked\n');
  expect(diff).not.toContain('untouched');
  expect(await treeAfter(place, 'undo', '--doubtful')).toEqual({
    'committed.txt': '100644 committed\n',
    'just-saved.txt': '100644 just saved\n',
    'uncommitted.txt': '100644 committed\nnot committed\n',
    'untouched-draft.txt': '100644 draft\n',
    'untouched.txt': '100644 untouched\n',
    'untracked.txt': '100644 untracked\n',
  });
  expect(await treeAfter(place, 'redo')).toEqual(after);
});
