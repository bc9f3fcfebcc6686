// A person adds lines and saves while a commit's formatter runs. Their editor may reload the file between two saves.
import { expect, onTestFinished, test, vi } from 'vitest';
import { joinVersions } from '../../src/git/aside/join-versions';
import { temporaryFolder } from '../support/folder';

vi.mock('../../src/base/open-files', () => ({ isOpenForWriting: () => false }));

const WORDS = ['apple', 'birch', 'cloud', 'dunes', 'eight', 'frost'];
const typed = (word) => `log( ${word} )\n`;
const formatted = (text) => text.replace(/\( (\w+) \)/g, '($1);');
const STAGED = typed(WORDS[0]) + typed(WORDS[1]);
const OWN = STAGED + typed(WORDS[2]);

const RELOADS = {
  nothing: (shown) => shown,
  'its formatted save': formatted,
  'the staged text': () => STAGED,
  'the fix': () => formatted(STAGED),
};
const SAVES = Object.keys(RELOADS).flatMap((reload) =>
  [false, true].map((isFormatted) => ({ reload, isFormatted })),
);
const storiesOf = (length) =>
  length === 0 ? [[]] : storiesOf(length - 1).flatMap((past) => SAVES.map((it) => [...past, it]));

test.each([1, 2, 3])('after %d saves, the file has each line once', (length) => {
  const folder = temporaryFolder();
  onTestFinished(() => folder.remove());
  folder.write('staged/a.js', STAGED);
  const own = folder.write('own', OWN);
  const shelf = { staged: folder.at('staged'), ownFile: () => own };
  const wrong = storiesOf(length).flatMap((story) => {
    let shown = OWN;
    const edits = story.map(({ reload, isFormatted }, at) => {
      shown = RELOADS[reload](shown) + typed(WORDS[3 + at]);
      return folder.write(`save-${at}`, isFormatted ? formatted(shown) : shown);
    });
    const file = { name: 'a.js', isTyped: true };
    const { content } = joinVersions(shelf, file, { edits, newestWins: false });
    const words = [...content.bytes.toString().matchAll(/\( ?(\w+)/g)].map(([, word]) => word);
    const isRight = words.toSorted().join() === WORDS.slice(0, 3 + length).join();
    return isRight ? [] : `${JSON.stringify(story)} gave ${words.join(' ')}`;
  });
  expect(wrong).toEqual([]);
});
