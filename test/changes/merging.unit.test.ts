import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mergeLines } from '../../src/base/merge-lines';
import { documentEdits } from '../../src/changes/merging/document-edits';
import { reconcile } from '../../src/changes/merging/reconcile';
import { search } from '../support/search';
import { store } from '../support/text-store';

/** Lines are parted by `|` here. */
const text = (short) => short.replaceAll('|', '\n') + '\n';

function dueAfter(start, ...writes) {
  const all = [['settled', start], ...writes].map(([by, short, traits]) => ({
    by,
    found: short === null ? null : { hash: text(short), mode: 0 },
    ...traits,
  }));
  const reconciled = reconcile(store, all, true);
  const due = reconciled.at(-1).due?.hash.trimEnd().replaceAll('\n', '|') ?? null;
  return reconciled.some(({ hasClashed }) => hasClashed) ? { clash: due } : due;
}

describe('what a file should hold', () => {
  const UNSURE = { mayBeSave: true };
  const RIVAL = { mayBeRival: true };
  const LAST = { ...UNSURE, endsStep: true };
  test.each([
    ['a run that missed a save', ['a=1|b', ['save', 'a=1|b|c'], ['run', 'a = 1|b']], 'a = 1|b|c'],
    [
      'an edit long after a kill, which takes the run’s change out',
      ['a=1|b', ['run', 'a = 1|b'], ['program', 'a=1|b|c', { isAfterKill: true }]],
      'a=1|b|c',
    ],
    [
      'a run that missed a deletion',
      ['a=1|b|c', ['save', 'a=1|b'], ['run', 'a = 1|b|c']],
      'a = 1|b',
    ],
    [
      'a run that read the save',
      ['a=1', ['save', 'a=1|c=2'], ['run', 'a = 1|c = 2']],
      'a = 1|c = 2',
    ],
    [
      'a run that read the first of two saves',
      ['a=1', ['save', 'a=1|b'], ['save', 'a=1|c'], ['run', 'a = 1|b']],
      'a = 1|c',
    ],
    [
      'a write that may be the run’s, and missed a save',
      [
        'a|b',
        ['save', 'a|b|mine'],
        ['program', 'a|b|mine'],
        ['program', 'x|a|b', { mayBeRun: true }],
      ],
      'x|a|b|mine',
    ],
    [
      'two runs that missed a save, of which ours writes last',
      ['a=1|b', ['save', 'a=1|b|mine'], ['program', 'a=1|x|b', RIVAL], ['run', 'a = 1|b']],
      'a = 1|x|b|mine',
    ],
    [
      'another run that clashes with a save',
      ['a=1|b|c', ['save', 'a=1|b|mine'], ['program', 'a=1|b|C', RIVAL], ['run', 'a = 1|b|c']],
      'a = 1|b|mine',
    ],
    [
      'another run that missed the work that a commit put back',
      ['a|b', ['settled', 'a|b|mine'], ['program', 'x|a|b', RIVAL]],
      'x|a|b|mine',
    ],
    [
      'another run that read the save, and missed ours',
      ['a|b', ['save', 'a|b|c'], ['run', 'x|a|b|c'], ['program', 'a|b|c|y', RIVAL]],
      'x|a|b|c|y',
    ],
    ['a run that writes back what it read', ['a', ['save', 'a|b'], ['run', 'a']], 'a|b'],
    ['the same line', ['a=1|b', ['save', 'a=2|b'], ['run', 'a = 1|B']], { clash: 'a=2|b' }],
    [
      'a run that read a line and dropped it',
      ['a', ['save', 'a|b c d|e'], ['run', 'a|b c d']],
      { clash: 'a|b c d|e' },
    ],
    ['a run that removes a saved file', ['a', ['save', 'a|b'], ['run', null]], { clash: 'a|b' }],
    ['a run that writes a removed file', ['a', ['save', null], ['run', 'A']], { clash: null }],
    ['a save that missed the run', ['a|b', ['run', 'x a|b'], ['save', 'a|b|c']], 'x a|b|c'],
    ['a save that takes the change back', ['a|b', ['run', 'x a|b'], ['save', 'a|b']], 'a|b'],
    [
      'a save over half a write',
      ['a|b', ['run', 'a', { isPartial: true }], ['save', 'x|a|b']],
      { clash: 'x|a|b' },
    ],
    [
      'a save from an editor that had loaded the overwriting',
      ['teh|b', ['save', 'teh|b|c'], ['run', 'the|b'], ['merge', 'the|b|c'], ['save', 'the|b|d']],
      'the|b|c|d',
    ],
    [
      'a run that writes twice from memory',
      ['a|b|c', ['save', 'a|b|c|d'], ['run', 'x|b|c'], ['merge', 'x|b|c|d'], ['run', 'x|y|c']],
      'x|y|c|d',
    ],
    [
      'a merge that knew of one save only',
      [
        'a|b',
        ['save', 'a|b|c'],
        ['save', 'x|a|b|c'],
        ['run', 'a|B'],
        ['merge', 'x|a|B', { knowsLess: true }],
      ],
      'x|a|B|c',
    ],
    [
      'a merge that brings back a write which had wiped a save',
      [
        'a|b|c',
        ['save', 'a|b|c|mine'],
        ['run', 'x|a|b|c'],
        ['program', 'a|b|c|MINE', RIVAL],
        ['merge', 'x|a|b|c', { knowsLess: true }],
      ],
      'x|a|b|c|MINE',
    ],
    [
      'a run that takes back its own line',
      ['a', ['save', 'a|b'], ['run', 'a|b|debug'], ['run', 'x|a|b']],
      'x|a|b',
    ],
    [
      'a checkout under a run',
      ['a=1|b', ['settled', 'a=1|b|topic'], ['run', 'a = 1|b']],
      'a = 1|b|topic',
    ],
    [
      'another editor that takes back its own line',
      ['a', ['program', 'a|b'], ['program', 'x|a']],
      'x|a',
    ],
    [
      'a save that nothing told from the run',
      ['a=1|b', ['run', 'a=1|b|c', UNSURE], ['run', 'a = 1|b', LAST]],
      'a = 1|b|c',
    ],
    [
      'two formatters that disagree',
      ["a='x'", ['run', 'a="x"', UNSURE], ['run', "a = 'x'", LAST]],
      "a = 'x'",
    ],
    [
      'a file that is written in pieces',
      ['a|b|c', ['run', 'a|b', UNSURE], ['run', 'a|b|c;', LAST]],
      'a|b|c;',
    ],
  ])('after %s', (_name, [start, ...writes], due) => {
    expect(dueAfter(start, ...writes)).toEqual(due);
  });
});

function applied(document, { edits }) {
  const offset = ([line, character]) =>
    document
      .split('\n')
      .slice(0, line)
      .reduce((sum, { length }) => sum + length + 1, character);
  return edits.reduceRight(
    (rest, edit) => rest.slice(0, offset(edit.from)) + edit.text + rest.slice(offset(edit.to)),
    document,
  );
}

describe('edits to a document', () => {
  const versions = (...texts) => texts.map((each) => ({ text: each }));

  test('touch only the words that change', () => {
    expect(documentEdits('let a=1\nb typed', versions('let a=1\nb', 'const a=1;\nb'))).toEqual({
      edits: [
        { from: [0, 0], to: [0, 3], text: 'const' },
        { from: [0, 7], to: [0, 7], text: ';' },
      ],
    });
  });

  test('are none for a document that was reloaded, and not to be had on a clash', () => {
    expect(documentEdits('a = 1\ntyped\n', versions('a=1\n', 'a = 1\n'))).toEqual({ edits: [] });
    expect(documentEdits('a=12\n', versions('a=1\n', 'a = 1\n'))).toBeUndefined();
  });

  test('give back a saved line to a document that was reloaded without it', () => {
    const loaded = [
      { text: 'a\nlog(1)\n' },
      { text: 'A\n', lacksSave: true },
      { text: 'A\nlog(1)\n' },
    ];
    const document = 'A\nlog(2)\n';
    expect(applied(document, documentEdits(document, loaded, ['A\nl', 'A\n']))).toBe(
      'A\nlog(1)\nlog(2)\n',
    );
  });

  test('change line ends for the whole document', () => {
    expect(documentEdits('a\r\nb\r\n', versions('a\r\n', 'a\n'))).toEqual({
      edits: [],
      lineEnd: '\n',
    });
  });

  test('give the merge, whatever the texts', () => {
    const words = fc.array(fc.constantFrom('a', 'bb', ' ', ';', '\n', '\n', 'é', '😀'), {
      maxLength: 12,
    });
    const piece = words.map((parts) => parts.join(''));
    const property = fc.property(piece, piece, piece, piece, (old, fresh, rest, typed) => {
      const [base, goal] = [old, fresh].map((start) => `${start}\nmiddle\n${rest}`);
      const document = `${base}${typed}`;
      const change = documentEdits(document, versions(base, goal));
      const merged = mergeLines(...[base, goal, document].map((each) => Buffer.from(each)));
      if (change?.edits.length) expect(applied(document, change)).toBe(merged.toString());
      else if (!change) expect(merged).toBeTypeOf('string');
    });
    fc.assert(property, search(500));
  });
});

test.each([
  ['refuse', 'a\nold\n', 'a\nnew\n', 'The same lines have changed since.'],
  ['keep new lines', 'a\nold\n', 'a\nnew\n', 'a\nold\nnew\n'],
  ['keep new lines', 'b\n', 'c\n', 'The same lines have changed since.'],
  ['keep both', 'a\none\n', 'a\none\ntwo\n', 'a\none\ntwo\n'],
  ['keep both', 'a\nitem 1\n', 'a\nitem 10\n', 'a\nitem 1\nitem 10\n'],
  ['keep both', 'a\n// one\n', 'a\n//', 'a\n// one\n//'],
  ['keep both', 'a\n\n', 'a\none\n', 'a\n\none\n'],
])('two changes in one place, with "%s": %j and %j', (onClash, ours, theirs, expected) => {
  const sides = ['a\n', ours, theirs].map((text) => Buffer.from(text));
  expect(mergeLines(...sides, onClash).toString()).toBe(expected);
});

describe('a write that seems to go on from a save, and lacks its line, is left out', () => {
  const SAVE = ['save', 'a|call one of the agent|b|mine'];
  const WRITE = 'a|call two of the agent|b';
  test.each([
    ['while another run could write', [SAVE, ['run', WRITE, { doubt: 'Two', mayBeRival: true }]]],
    ['after another’s retracted write', [SAVE, ['retracted', 'other|a|b'], ['run', WRITE]]],
    ['after a later save', [SAVE, ['save', `more|${SAVE[1]}`], ['run', WRITE]]],
  ])('%s', (_name, writes) => {
    expect(dueAfter('a|b', ...writes)).toEqual({ clash: expect.stringContaining(SAVE[1]) });
  });

  test('unless it only rewords that line', () => {
    const writes = [SAVE, ['save', `more|${SAVE[1]}`], ['run', `${WRITE}|yours`]];
    expect(dueAfter('a|b', ...writes)).toBe(`more|${WRITE}|yours`);
  });

  test('unless it may be a slow save', () => {
    expect(dueAfter('a|b', SAVE, ['run', WRITE, { doubt: 'Saving' }])).toBe(WRITE);
  });
});
