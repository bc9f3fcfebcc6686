// @module-tag posix
import { relative } from 'node:path';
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
import { echoRunner } from '../../support/scratch';

test('each kind of push has its refs, and the files of the commits that the remote lacks', async () => {
  const { git, events, work, root } = await installedPlace([recordsEvent('pre-push')]);
  const relativeFiles = (event) => ({
    ...event,
    files: event.files.map((file) => relative(event.repository_root, file)),
  });
  async function push(...args) {
    expect(await git(['push', '--quiet', ...args])).toEqual(PASSED);
    const [event, ...more] = events();
    expect(more).toEqual([]);
    return event && relativeFiles(event);
  }
  const ref = (name, local_hash, remote_hash) => ({
    local_ref: local_hash && `refs/${name}`,
    local_hash,
    remote_ref: `refs/${name}`,
    remote_hash,
  });

  const first = work.commit('First', 'é a.txt');
  expect(await push('origin', 'main')).toMatchObject({
    remote: 'origin',
    remote_url: root.at('remote.git'),
    branch: 'main',
    refs: [ref('heads/main', first, null)],
    files: ['.kiro/hooks.json', 'é a.txt'],
  });
  expect(await push('origin', 'main')).toBeUndefined();

  work.git('checkout', '-b', 'topic');
  work.commit('Add', 'secret.txt');
  work.git('rm', 'secret.txt');
  const topic = work.commit('Remove', 'topic.txt');
  expect(await push('origin', 'topic')).toMatchObject({
    refs: [ref('heads/topic', topic, null)],
    files: ['secret.txt', 'topic.txt'],
  });

  work.git('tag', '--annotate', '-m', 'Old', 'v1', first);
  expect(await push('origin', 'v1')).toMatchObject({
    refs: [ref('tags/v1', work.git('rev-parse', 'v1'), null)],
    files: [],
  });
  work.git('tag', 'blob', 'HEAD:topic.txt');
  expect(await push('origin', 'blob')).toMatchObject({ files: [] });

  // The remote's tip is a commit that this clone has never seen.
  const remote = root.child('remote.git');
  const unseen = remote.git('commit-tree', '-p', topic, '-m', 'Theirs', `${topic}^{tree}`);
  remote.git('update-ref', 'refs/heads/topic', unseen);
  work.git('reset', '--hard', first);
  const forced = work.commit('Instead', 'forced.txt');
  expect(await push('--force', 'origin', 'topic')).toMatchObject({
    refs: [ref('heads/topic', forced, unseen)],
    files: ['forced.txt'],
  });

  work.git('checkout', 'main');
  work.commit('Main', 'main.txt');
  work.git('merge', '--no-ff', '-m', 'Merge', 'topic');
  work.git('checkout', '--detach');
  work.commit('Tagged', 'tagged.txt');
  work.git('tag', '--annotate', '-m', 'New', 'v2');
  // The gates run for each of the two commits, with its own files and with all the refs.
  expect(await git(['push', '--quiet', 'origin', 'main', 'v2', ':topic'])).toEqual(PASSED);
  const several = events().map(relativeFiles);
  expect(several.map(({ files }) => files)).toEqual([['main.txt'], ['main.txt', 'tagged.txt']]);
  for (const { refs } of several) {
    expect(refs).toHaveLength(3);
    expect(refs).toContainEqual(ref('heads/topic', null, forced));
  }
  expect(await push('origin', ':v1')).toMatchObject({ files: [] });
});

test('a block stops the push, wherever in the repository it is made', async () => {
  const { git, work, root } = await installedPlace([
    gitGate('tests', 'GitPrePush', { files: '*.js', command: 'echo Broken; exit 3' }),
  ]);
  work.commit('Code', 'src/a.js');
  for (const cwd of [work.path, work.at('src'), work.at('.git')]) {
    expect(await git(['push', 'origin', 'main'], { cwd })).toEqual(
      blockedWith('"tests" blocked the push.\nBroken'),
    );
  }
  expect(root.child('remote.git').git('branch')).toBe('');
});

test('a broken commit is not pushed while the working tree holds its fix', async () => {
  const { git, work } = await installedPlace([
    gitGate('tests', 'pre-push', { command: 'grep -x good app.txt' }),
  ]);
  work.commit('Broken', 'app.txt', 'bad\n');
  work.write('app.txt', 'good\n');
  expect(await git(['push', 'origin', 'main'])).toEqual(blockedWith('judged what is pushed'));
  expect(work.read('app.txt')).toBe('good\n');
});

test('explain takes what is not pushed yet, and ${diff} is that of its commits', async () => {
  const review = gitGate('review', 'pre-push', { prompt: '${diff}', runner: 'echo' });
  const place = gitPlace({ runners: echoRunner, hooks: [review] });
  place.work.git('push', 'origin', 'main');
  place.work.commit('Unpushed', 'a.txt');
  const { stdout } = await cli(place, ['explain', 'pre-push']);
  expect(stdout).toContain('+Unpushed');
  expect(stdout).not.toContain('hooks.json');
  expect(await cli(place, ['explain', 'pre-push', '--data', '{"refs":[1]}'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"local_hash"'),
  });
});
