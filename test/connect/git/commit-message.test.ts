// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../../support/cli';
import {
  blockedWith,
  gitGate,
  gitPlace,
  installedPlace,
  PASSED,
  recordsEvent,
} from '../../support/git-gates';

const conventional = gitGate('style', 'commit-msg', {
  command: 'grep -q "^fix: " ${file} || { echo Refused: ${commitMessage}; exit 1; }',
});

test('a gate judges the new message, by its text or its file', async () => {
  const { git, work } = await installedPlace([conventional]);
  const commit = (message) => git(['commit', '-q', '--allow-empty', '-m', message]);
  expect(await commit('wip $(touch X)')).toEqual(blockedWith('Refused: wip $(touch X)'));
  expect(await commit('fix: it')).toEqual(PASSED);
  expect(work.git('log', '--format=%s')).toBe('fix: it\nOne');
});

test('the record of a gate that rewrites the message has the new one', async () => {
  const { commit, history } = await installedPlace([
    gitGate('ticket', 'GitCommitMessage', { command: 'printf "\\nRefs: 7\\n" >> ${file}' }),
    gitGate('reader', 'GitCommitMessage', { command: 'true' }),
  ]);
  await commit();
  expect((await history()).map(({ source, rewrite }) => [source, rewrite])).toEqual([
    ['git', { commitMessage: 'Change\n\nRefs: 7' }],
    ['git', undefined],
  ]);
});

test('a gate rewrites the message, for git and for later gates, which match on the staged files', async () => {
  const { commit, stage, events, work } = await installedPlace([
    gitGate('ticket', 'GitCommitMessage', {
      files: '*.sql',
      command: 'printf "\\nRefs: 7\\n" >> ${file}',
    }),
    gitGate('other', 'GitCommitMessage', { files: '*.md', command: 'false' }),
    recordsEvent('GitCommitMessage'),
  ]);
  stage('a.sql');
  expect(await commit()).toEqual(PASSED);
  expect(work.git('log', '-1', '--format=%B')).toBe('Change\n\nRefs: 7');
  expect(events()).toMatchObject([
    {
      commit_message: 'Change\n\nRefs: 7',
      file_path: work.at('.git/COMMIT_EDITMSG'),
      files: [work.at('a.sql')],
      branch: 'main',
    },
  ]);
});

test('the message is the one that git then stores', async () => {
  const { git, stage, events, work, root } = await installedPlace([recordsEvent('commit-msg')]);
  const typed = '\n#12 Fix é  \n\n\n; Body\n# Note\nEnd\n';
  root.write('typed', typed);
  root.write('latin1', Buffer.from('Fix é\n', 'latin1'));
  const edit = ['--edit', '--file', root.at('typed')];
  const cases = [
    [[], ['-m', typed]],
    [[], edit],
    [[], [...edit, '--verbose']],
    [['core.commentChar', ';'], edit],
    [
      ['core.commentChar', 'auto'],
      [...edit, '--verbose'],
    ],
    [['commit.cleanup', 'scissors'], edit],
    [
      ['commit.cleanup', 'strip'],
      ['-m', typed],
    ],
    [
      ['i18n.commitEncoding', 'ISO-8859-1'],
      ['--file', root.at('latin1')],
    ],
  ];
  for (const [index, [setting, args]] of cases.entries()) {
    if (setting.length > 0) work.git('config', ...setting);
    stage('a.txt', `${index}\n`);
    expect(await git(['commit', '-q', ...args], { env: { GIT_EDITOR: 'true' } })).toEqual(PASSED);
    const stored = work.git('log', '-1', '--encoding=UTF-8', '--format=%B');
    expect(events()[0].commit_message, [...setting, ...args].join(' ')).toBe(stored);
    if (setting.length > 0) work.git('config', '--unset', setting[0]);
  }
});

test('a gate that removes the message’s file blocks the commit, with the cause', async () => {
  const { commit } = await installedPlace([
    gitGate('remove', 'commit-msg', { command: 'rm ${file}' }),
    conventional,
  ]);
  expect(await commit()).toEqual(blockedWith('message cannot be read'));
});

test('run and emit take the message of --file, of --data, or of HEAD', async () => {
  const place = gitPlace([conventional]);
  const refusal = async (...args) => {
    const { code, json } = await cli(place, [...args, '--json']);
    return [code, json()[0].output.trim()];
  };
  const file = place.root.write('message', 'From a file\n');
  expect(await refusal('run', 'style', '--file', file)).toEqual([1, 'Refused: From a file']);
  expect(await refusal('run', 'style')).toEqual([1, 'Refused: One']);
  expect(await refusal('emit', 'commit-msg', '--data', '{"commit_message":"fix: it"}')).toEqual([
    0,
    '',
  ]);
});
