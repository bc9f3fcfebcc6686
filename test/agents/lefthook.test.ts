import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { blockedWith, gitGate, gitPlace } from '../support/git-gates';
import { expectGitToLiveWith, notesCall } from '../support/pre-commit';

const LOCAL_FILES = {
  commands: 'pre-commit:\n    commands:\n        mine:\n            run: "true"\n',
  'jobs, a mark and CRLF': '\uFEFFpre-commit:\r\n  jobs:\r\n    - run: "true"\r\n',
  'flow style': '{ "pre-commit": { commands: { mine: { run: "true" } } } }\n',
  'an alias': 'pre-push: &both\n  commands:\n    mine: { run: "true" }\npre-commit: *both\n',
};

test.each(Object.entries(LOCAL_FILES))('install git lives with lefthook: %s', (_name, local) =>
  expectGitToLiveWith(
    async (work, run) => {
      const section = (name, args, use_stdin = false) => [
        name,
        {
          commands: {
            theirs: { run: (use_stdin ? '' : ': | ') + notesCall(name, args), use_stdin },
          },
        },
      ];
      const sections = [
        section('pre-commit', ''),
        section('commit-msg', '{1}'),
        section('pre-push', '{1} {2}', true),
      ];
      work.write('lefthook.yml', JSON.stringify(Object.fromEntries(sections)));
      work.write('lefthook-local.yml', local);
      await run('lefthook', 'install');
      return () => run('lefthook', 'install', '--force');
    },
    join(process.env.AGENTS_CACHE, 'node_modules/.bin'),
  ),
);

test('a worktree that is added later has the gates, and can be removed', async () => {
  const place = gitPlace([gitGate('refuse', 'pre-commit', { command: 'echo Not here; false' })]);
  const { work } = place;
  const env = {
    PATH: `${join(process.env.AGENTS_CACHE, 'node_modules/.bin')}:${process.env.PATH}`,
  };
  work.commit('Hooks', 'lefthook.yml', LOCAL_FILES.commands);
  await place.run('lefthook', ['install'], { env });
  await place.install();
  await place.run('lefthook', ['install', '--force'], { env });
  await place.git(['worktree', 'add', '--detach', '../later'], { env });
  const tree = work.child('../later');
  const commit = () => place.commit({ cwd: tree.path, env });
  expect(tree.git('status', '--short')).toBe('');
  place.stage('a.txt', 'Text', tree);
  expect(await commit()).toEqual(blockedWith('Not here'));
  await cli(place, ['uninstall', 'git']);
  expect([(await commit()).code, tree.has('lefthook-local.yml')]).toEqual([0, false]);
});
