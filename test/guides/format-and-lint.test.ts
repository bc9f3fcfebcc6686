// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { blocksOf, guide } from '../support/guide';
import { addTools, expectAsShown } from './reader';

const PAGE = 'docs/guides/format-and-lint.md';

test('a save formats the file and lints the result, as the guide shows', async () => {
  const place = guide('format-and-lint');
  const { work } = place;
  addTools(work);
  const save = (file) => cli(place, ['emit', 'FileSave', '--file', file]);

  work.write('src/app.js', blocksOf(PAGE, 'text')[0]);
  const failed = await save('src/app.js');
  expect([failed.code, work.read('src/app.js')]).toEqual([1, 'const unused = 1;\n']);
  expectAsShown(PAGE, 'agent-hooks emit', failed.stdout);

  work.write('data.json', '{"a":1}');
  expect([(await save('data.json')).code, work.read('data.json')]).toEqual([0, '{ "a": 1 }\n']);

  const explained = await cli(place, ['explain', 'FileSave', '--file', 'src/app.js']);
  expectAsShown(PAGE, 'agent-hooks explain', explained.stdout);
});
