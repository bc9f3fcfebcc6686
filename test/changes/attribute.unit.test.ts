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
