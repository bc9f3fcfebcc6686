// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { hookFileOf } from '../support/guide';
import { scratch } from '../support/scratch';
import { addTools } from './reader';

test("the README's first hook lints a file", async () => {
  const place = scratch(hookFileOf('README.md'));
  addTools(place.work);
  place.work.write('src/app.js', 'const unused = 1;\n');
  expect(await cli(place, ['run', 'lint', '--file', 'src/app.js'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no-unused-vars'),
  });
});
