import { expect, test } from 'vitest';
import { FollowedText } from '../../src/editor/reported/followed-text';

const TEXT = 'one\n  two\n  three\nfour\n';

/** An edit is the text to replace, with `|` for where an insertion goes, and the new text. */
function documentOf(text = TEXT) {
  const lines = () => text.split('\n');
  const followed = new FollowedText({
    get lineCount() {
      return lines().length;
    },
    lineAt: (line) => ({ text: lines()[line] }),
  });
  const pointAt = (offset) => {
    const above = text.slice(0, offset).split('\n');
    return { line: above.length - 1, character: above.at(-1).length };
  };
  function changeOf([old, fresh]) {
    const [before, after] = old.split('|');
    const from = text.indexOf(before + (after ?? '')) + (after === undefined ? 0 : before.length);
    const to = after === undefined ? from + old.length : from;
    const range = { start: pointAt(from), end: pointAt(to) };
    text = text.slice(0, from) + fresh + text.slice(to);
    return { range, text: fresh };
  }
  return {
    followed,
    edit: (spots, ...edits) => followed.changed(edits.map(changeOf), spots),
    lineOf(spot) {
      const { line, isGone } = followed.asShown(spot);
      return isGone ? 'gone' : line;
    },
  };
}

test.each([
  ['a line above', 4, ['one|', '\nnew']],
  ['a line below', 3, ['three|', '\nnew']],
  ['a break before its first word', 4, ['|three', '\n  ']],
  ['a break inside it', 3, ['thr|ee', '\n']],
  ['typing over it', 3, ['  three', 'drei']],
  ['a join with the line above', 2, ['\n  three', ' three']],
  ['deleting the line above', 2, ['  two\n', '']],
  ['deleting it', 'gone', ['  three\n', '']],
  ['deleting it with the break before it', 'gone', ['\n  three', '']],
  ['moving it up', 2, ['|  two', '  three\n'], ['two\n  three', 'two']],
  ['a rewrite around it', 5, ['one\n  two\n  three\nfour', 'a\nb\nc\nd\n\tthree\ne']],
  ['a shorter rewrite of it', 2, ['  two\n  three\n', 'both\n']],
])('a finding on line 3, after %s, is at %s', (_name, expected, ...edits) => {
  const { edit, lineOf } = documentOf();
  const spot = { line: 3, column: 1 };
  lineOf(spot);
  expect(edit([spot], ...edits)).toBe(expected !== 3);
  expect(lineOf(spot)).toBe(expected);
});

test('a line that is cut, saved and pasted takes its finding along', () => {
  const { followed, edit, lineOf } = documentOf();
  const spot = { line: 3, column: 1 };
  lineOf(spot);
  edit([spot], ['  three\n', '']);
  followed.saved([spot], 1);
  expect(spot).toMatchObject({ isGone: true });
  edit([spot], ['|one', '  three\n']);
  expect(lineOf(spot)).toBe(1);
});

test('what is typed and saved while a model answers moves its findings', () => {
  const { followed, edit, lineOf } = documentOf();
  edit([], ['|one', 'before the run\n']);
  followed.saved([], 100);
  edit([], ['|one', 'saved\n']);
  followed.saved([], 200);
  edit([], ['|one', 'unsaved\n']);
  const spot = followed.asSaved({ line: 4, column: 1 }, 150);
  expect([spot.line, lineOf(spot)]).toEqual([5, 6]);
  expect(followed.asSaved({ line: 4, column: 1 }, 250).line).toBe(4);
});

test('a reload moves the findings of the old text, and not those of the new', () => {
  const { followed, edit, lineOf } = documentOf();
  const spots = [2, 3, 4].map((line) => ({ line, column: 1 }));
  const [rewritten, old, early] = spots;
  spots.forEach(lineOf);
  edit(spots, ['one\n  two\n', 'zero\none\n  2\n']);
  followed.reloaded([rewritten, old], [early]);
  expect([old.line, lineOf(old), lineOf(early)]).toEqual([4, 4, 4]);
  expect([followed.isIntact(old), followed.isIntact(rewritten)]).toEqual([true, false]);
});
