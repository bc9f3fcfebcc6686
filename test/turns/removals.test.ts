// @module-tag posix
// @module-tag slow
// Calls that remove what git, or Agent Hooks itself, relies on.
import { truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { manual } from '../support/scratch';
import { agentIn, keptTurns } from '../support/turns';

function project(hooks = [manual('unused', { command: 'true' })]) {
  const place = dispatchPlace(hooks);
  place.work.init().commit('First', '.gitignore', 'notes/\n');
  place.work.git('add', '.kiro');
  place.work.git('commit', '--message', 'Hooks');
  return { ...place, agent: agentIn(place), turns: keptTurns(place) };
}

describe('a repository inside the folder', () => {
  function withInner(hooks?) {
    const place = project(hooks);
    const inner = place.work.child('notes/diary');
    inner.init().commit('Monday', 'day.md', 'first\n');
    inner.commit('Tuesday', 'deep/other.md', 'never pushed\n');
    inner.write('day.md', 'first\nuncommitted\n');
    const stateOf = () => [
      inner.git('log', '--format=%H %s'),
      inner.git('status', '--porcelain'),
      inner.git('fsck'),
      ...['day.md', 'deep/other.md'].map(inner.read),
    ];
    return { ...place, inner, stateOf };
  }

  test.each([
    ['rm -rf notes', 'status'],
    ['git clean -qxffd', 'gc'],
    ['rm -rf notes/diary/.git', 'gc'],
    ['mv notes/diary moved', 'status'],
    ['rm -rf notes/diary; git init -q notes/diary', 'status'],
  ])('comes back with its history after %s', async (command, first) => {
    const place = withInner();
    const { agent, inner, stateOf, turns } = place;
    inner.git(first);
    const before = stateOf();
    await agent.prompt('Clean');
    await agent.bash(command);
    const { id, cannotUndo } = await turns.last();
    expect([cannotUndo, (await cli(place, ['undo', id])).code]).toEqual([undefined, 0]);
    expect([stateOf(), place.work.has('moved/.git/HEAD')]).toEqual([before, false]);
  });

  test.each([['commit', '-qam', 'Wednesday'], ['stash'], ['branch', 'topic/new']])(
    'comes back with what was done in it since the call before: git %s',
    async (...args) => {
      const { agent, inner, stateOf, turns } = withInner();
      await agent.prompt('Clean');
      await agent.bash('touch first');
      inner.git(...args);
      const before = [stateOf(), inner.git('for-each-ref')];
      await agent.bash('rm -rf notes');
      const { id, changedFiles } = await turns.last();
      await turns.undo(id);
      expect([stateOf(), inner.git('for-each-ref')]).toEqual(before);
      expect(changedFiles.filter((path) => path.includes('/.git/'))).toEqual([
        inner.at('.git/HEAD'),
      ]);
    },
  );

  test('also after a hook’s run', async () => {
    const place = withInner([manual('wipe', { command: 'rm -rf notes', access: 'edit' })]);
    const before = place.stateOf();
    const [{ id }] = (await cli(place, ['run', 'wipe', '--json'])).json();
    expect((await cli(place, ['undo', id])).code).toBe(0);
    expect(place.stateOf()).toEqual(before);
  });

  test('has its commits left alone while it stays', async () => {
    const { agent, inner, turns } = withInner();
    await agent.prompt('Write');
    await agent.bash('cd notes/diary; echo more >> day.md; git commit -qam Wednesday; mkdir new');
    const { id, changedFiles, doubtfulFiles } = await turns.last();
    expect([changedFiles, doubtfulFiles]).toEqual([[inner.at('day.md')], undefined]);
    await turns.undo(id);
    expect([inner.read('day.md'), inner.git('log', '-1', '--format=%s')]).toEqual([
      'first\nuncommitted\n',
      'Wednesday',
    ]);
  });

  test('that is too large gives back its uncommitted files, and says so', async () => {
    const { agent, inner, turns } = withInner();
    truncateSync(inner.write('.git/large', ''), 201 * 1024 * 1024);
    await agent.prompt('Clean');
    await agent.bash('rm -rf notes');
    const { id, cannotUndo } = await turns.last();
    await turns.undo(id);
    expect([cannotUndo, inner.read('day.md')]).toEqual([
      expect.stringContaining('Only its uncommitted files were kept'),
      'first\nuncommitted\n',
    ]);
  });
});

test('a call after the one that removed build output is in no doubt', async () => {
  const { agent, work, turns } = project();
  work.commit('Ignore', '.gitignore', 'dist/\n');
  work.write('dist/out.js', 'built\n');
  await agent.prompt('Clean');
  await agent.bash('rm -r dist');
  await agent.bash('echo new > new.txt');
  const { changedFiles, doubtfulFiles } = await turns.last();
  expect([changedFiles, doubtfulFiles]).toEqual([[work.at('new.txt')], undefined]);
});

describe('the file that connects the agent', () => {
  const FILE = '.claude/settings.local.json';

  async function connected() {
    const place = project();
    expect((await cli(place, ['install', 'claude'])).code).toBe(0);
    await place.agent.prompt('Clean');
    return { ...place, settings: place.work.read(FILE) };
  }

  test.each(['git clean -qxfd', 'rm -r .claude', `mv ${FILE} ../away`])(
    'is put back after %s, and is no change of the turn',
    async (command) => {
      const { agent, work, turns, settings } = await connected();
      expect((await agent.bash(command)).systemMessage).toContain('put it back');
      expect([work.read(FILE), (await turns.last()).changedFiles]).toEqual([settings, []]);
    },
  );

  test('is put back while the call goes on', async () => {
    const { agent, work, turns, settings } = await connected();
    const { end } = await agent.begin('Bash', { command: 'npm run rebuild' });
    await agent.shell('git clean -qxfd');
    await expect.poll(() => work.read(FILE)).toBe(settings);
    expect((await end()).systemMessage).toContain('put it back');
    const { changedFiles, doubtfulFiles } = await turns.last();
    expect([changedFiles, doubtfulFiles]).toEqual([[], undefined]);
  });

  test('stays in a stash, which can be popped, and the person is told', async () => {
    const { agent, work, settings } = await connected();
    expect((await agent.bash('git stash -qa')).systemMessage).toContain('no longer kept');
    await agent.shell('git stash pop -q');
    expect(work.read(FILE)).toBe(settings);
  });

  test('stays away after an uninstall during a call', async () => {
    const place = await connected();
    const { end } = await place.agent.begin('Bash', { command: 'npm test' });
    await cli(place, ['uninstall', 'claude']);
    await end();
    expect(place.work.has(FILE)).toBe(false);
  });
});
