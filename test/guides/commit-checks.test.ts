// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { blockedWith, installedPlace } from '../support/git-gates';
import { hookFileOf } from '../support/guide';
import { addTools, expectAsShown } from './reader';

const PAGE = 'docs/guides/commit-checks.md';

test('the gates check a commit, its message and a push, and run in CI', async () => {
  const place = await installedPlace(hookFileOf(PAGE));
  const { work, git, stage } = place;
  addTools(work);
  const commit = (message) => git(['commit', '--message', message]);

  stage('src/app.js', 'const unused = 1;\n');
  const blocked = await commit('feat: add the app');
  expect(blocked.code).toBe(1);
  expectAsShown(PAGE, 'git commit', blocked.output);

  // The unstaged line would fail the linter.
  const middle = '\nexport const b = 2;\n\n';
  stage('src/app.js', `export const a=1\n${middle}export const c = 3;\n`);
  work.write('src/app.js', `${work.read('src/app.js')}const draft=4\n`);
  expect((await commit('feat: add the app')).code).toBe(0);
  const formatted = `export const a = 1;\n${middle}export const c = 3;`;
  expect(work.git('show', 'HEAD:src/app.js')).toBe(formatted);
  expect(work.read('src/app.js')).toBe(`${formatted}\nconst draft=4\n`);

  stage('package.json', '{ "scripts": { "test": "echo One test failed; exit 1" } }');
  expect(await commit('Add tests')).toEqual(blockedWith('Start the message with'));
  expect((await commit('feat: add tests')).code).toBe(0);
  expect(await git(['push', 'origin', 'main'])).toEqual(blockedWith('One test failed'));

  expect(await cli(place, ['check', '--all-files'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("'draft' is assigned"),
  });
});
