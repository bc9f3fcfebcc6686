import { expect, test } from 'vitest';
import { attribute } from '../../src/changes/authorship/attribute';
import { WriteTimes } from '../../src/changes/authorship/write-times';

/** The authors of these versions of one file, for a turn that is in this state all along. */
function authorsOf(states, ...seen) {
  const phases = states.map((state) => ({ run: 'turn', state, isOn: true, at: 0 }));
  const own = WriteTimes.allOf(phases, Infinity).get('turn');
  const observations = seen.map(([hash, report], index) => {
    const at = 1001 + 100 * index;
    return {
      path: '/a',
      found: { hash, mode: 0 },
      stamp: String(index),
      at,
      changedAt: at,
      mtimeMs: at,
      ...report,
    };
  });
  const isChange = seen.map(([hash], index) => hash !== seen[index - 1]?.[0]);
  const known = {
    run: 'turn',
    own,
    rivals: [],
    hasPrograms: true,
    hasEditor: true,
    startedAt: 0,
    killedBy: Infinity,
  };
  return attribute(observations, isChange, known).map(
    (author) => author && `${author.by}${author.doubt ? '?' : ''}`,
  );
}

const REPORT = { writer: 'person', stage: 'changed' };
const SAVE = { ...REPORT, wasAnnounced: true };

test('a save that the editor announced is certain, even if it did not wait for us to look first', () => {
  expect(authorsOf(['unannounced'], ['one', SAVE], ['two', REPORT])).toEqual(['save', 'save?']);
});

test('saves that we see before their reports come are still the person’s', () => {
  const seen = [['one'], ['two'], ['one', SAVE], ['two'], ['two', SAVE], ['other']];
  expect(authorsOf(['unannounced', 'quiet'], ...seen)).toEqual([
    'save',
    'save',
    'save',
    'save',
    undefined,
    'program?',
  ]);
});

test('what the turn wrote stays its own when the person saves it unchanged', () => {
  expect(authorsOf(['unannounced'], ['one'], ['one', SAVE])).toEqual(['run', undefined]);
});

const BEGUN = { writer: 'person', stage: 'begun' };
const EDIT = { writer: { run: 'turn' }, stage: 'begun' };
const EDITED = { ...EDIT, stage: 'changed' };

test('a save stays the person’s when an agent’s edit is reported after it', () => {
  const seen = [
    ['one', EDIT],
    ['fix'],
    ['typed', { stamp: 'same' }],
    ['typed', { ...SAVE, stamp: 'same' }],
    ['typed', { ...EDITED, stamp: 'same' }],
  ];
  expect(authorsOf([], ...seen).slice(1)).toEqual(['run', 'save', undefined, undefined]);
});

test.each([
  ['is never reported', [], [['typed']], ['save']],
  [
    'is reported after the run has written over it',
    [],
    [['typed'], ['typed', EDIT], ['fix'], ['fix', EDITED], ['fix', SAVE]],
    ['save', 'run'],
  ],
  ['may be any of the run’s writes', ['unannounced'], [['fix'], ['typed']], ['run?', 'run?']],
  ['has failed', ['unannounced'], [['fix'], ['fix', BEGUN], ['both', SAVE]], ['run', 'save']],
  ['has been given up', ['unannounced'], [['fix', { at: 90_001, changedAt: 90_001 }]], ['run']],
])('a slow save that %s', (_name, states, seen, expected) => {
  const authors = authorsOf(states, ['one', BEGUN], ...seen);
  expect(authors.slice(1).filter(Boolean)).toEqual(expected);
});
