// @module-tag posix
import { expect, test } from 'vitest';
import { blockedWith, installedPlace } from '../../support/git-gates';

test('git’s hook runs its own repository’s list, also from the work tree of another', async () => {
  const { work, root, commit } = await installedPlace([]);
  const other = root.child('other').init();
  work.write('.git/agent-hooks-pre-commit', 'echo Its own list; exit 1');
  other.write('.git/agent-hooks-pre-commit', 'echo Another list; exit 1');
  expect(await commit()).toEqual(blockedWith('Its own list'));
  const elsewhere = { cwd: other.path, env: { GIT_DIR: work.at('.git') } };
  expect(await commit(elsewhere)).toEqual(blockedWith('Its own list'));
});
