import { describe, expect, test } from 'vitest';
import { isDisownedLater } from '../../src/changes/authorship/corrections';
import { WriteTimes } from '../../src/changes/authorship/write-times';
import { storyOf } from '../../src/changes/recording/story';
import { store } from '../support/text-store';

const seen = (text, time, more?) => ({
  path: '/a',
  found: { hash: text, mode: 0 },
  stamp: `${text.length} ${time}`,
  at: time + 5,
  changedAt: time,
  mtimeMs: time,
  isPartial: text === '' || undefined,
  ...more,
});
const during = (run, state, from, to) =>
  [from, to].map((at) => ({ run, hook: run, state, isOn: at === from, at }));

/** For a run that can write until 2,000, and a rival that can from `rivalFrom` on. */
function dueAfter(observations, rivalFrom, retractions = []) {
  const phases = [
    ...during('own', 'unannounced', 0, 9000),
    ...during('own', 'quiet', 2000, 9000),
    ...during('rival', 'unannounced', rivalFrom, 9000),
  ];
  return writesOf(observations, phases, retractions).map(({ due }) => due.hash);
}

function writesOf(observations, phases, retractions = []) {
  const times = WriteTimes.allOf(phases, Infinity);
  const { writes } = storyOf(
    store,
    {
      earlier: seen('a\nb\n', -99),
      seen: observations.slice(0, -1),
      last: observations.at(-1),
      retractions,
      isRoutine: false,
    },
    {
      run: 'own',
      own: times.get('own'),
      rivals: [times.get('rival')],
      hasPrograms: true,
      hasEditor: true,
      startedAt: 0,
      killedBy: Infinity,
    },
  );
  return writes;
}

const SAVE = seen('a\nb\nmine\n', 1001, { writer: 'person', stage: 'changed', wasAnnounced: true });

test.each([
  ['still has the time of the save', seen('', 1001, { at: 3001 }), 2500],
  ['has an older time still', seen('', 501, { at: 3001, changedAt: 1001 }), 2500],
  ['either may have emptied', seen('', 1901), 1500],
])('an empty file that %s is only the start of a rival’s write', (_name, empty, rivalFrom) => {
  expect(dueAfter([SAVE, empty, seen('A\nb\n', 3011)], rivalFrom)).toEqual([
    'a\nb\n',
    'a\nb\nmine\n',
    'A\nb\nmine\n',
  ]);
});

test('a file that the run has emptied for good stays empty', () => {
  const empty = seen('', 1001);
  expect(dueAfter([empty, { ...empty, at: 5001 }], 2500)).toEqual(['a\nb\n', '']);
});

describe('a write that a rival has retracted', () => {
  // The run began after the save of "b", so the rival's write seems to delete that line.
  const [stale, own] = [seen('a\ntheirs\n', 1001), seen('a\nB\n', 1401)];
  const retraction = (run, knowsSince) => ({ run, found: stale.found, knowsSince, at: 1500 });
  const versions = (...retractions) => dueAfter([stale, own], 0, retractions);
  const mended = seen('a\ntheirs\nb\n', 1201, { writer: 'merge', stage: 'changed' });
  const shown = { ...mended, at: 1300, writer: 'person', stage: 'shown' };

  test.each([
    ['knows more', [retraction('rival', -50)]],
    [
      'knows more, though the run has retracted it too',
      [retraction('own', 1001), retraction('rival', -50)],
    ],
    ['knows as much', [retraction('rival', 1001)]],
  ])('is left to the rival, if that %s', (_name, retractions) => {
    expect(versions(...retractions)).toEqual(['a\nb\n', 'a\nb\n', 'a\nB\n']);
  });

  test.each([
    ['the run', [mended, seen('A\ntheirs\n', 1401)]],
    ['the run, while the editor shows the mended file', [mended, shown, seen('A\ntheirs\n', 1401)]],
    ['a third run', [mended, shown, seen('A\ntheirs\n', 3001)]],
    ['the editor', [mended, seen('A\ntheirs\n', 1401, { ...SAVE, ...seen('A\ntheirs\n', 1401) })]],
  ])('wipes nothing a second time if it was read by %s', (_name, later) => {
    const due = dueAfter([stale, ...later], 0, [retraction('rival', -50)]);
    expect(due.at(-1)).toBe('A\ntheirs\nb\n');
  });

  test.each([
    ['knows less', [retraction('rival', 1200)]],
    [
      'knows as much, and was not the only one',
      [retraction('rival', 1001), retraction('own', 1001)],
    ],
  ])('stays if the rival %s', (_name, retractions) => {
    expect(versions(...retractions)).toContain('a\ntheirs\n');
  });
});

test('a formatter neither wipes nor owns what an agent’s command wrote just before it', () => {
  const phases = [
    ...during('own', 'unannounced', 0, 1202).map((each) => ({ ...each, files: ['/a'] })),
    ...during('rival', 'unannounced', 0, 9000).map((each) => ({ ...each, hook: undefined })),
  ];
  const writes = writesOf([seen('a\nb\nby the agent\n', 1001), seen('A\nb\n', 1201)], phases);
  expect([writes[2].due.hash, isDisownedLater(writes, 1)]).toEqual(['A\nb\nby the agent\n', true]);
});
