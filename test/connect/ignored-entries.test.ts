// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { gate } from '../support/scratch';

const EXCLUDE = '.git/info/exclude';
const untracked = (folder) => folder.git('status', '--porcelain', '--untracked-files=all');

function repository() {
  const place = dispatchPlace([gate('safe', { guard: 'hook-files' })]);
  place.work.init().commit('Hooks', '.kiro/hooks.json', place.work.read('.kiro/hooks.json'));
  return place;
}

test('git ignores Claude Code’s personal entries, until it is uninstalled', async () => {
  const place = repository();
  const { work } = place;
  const before = work.read(EXCLUDE);
  expect((await cli(place, ['install', 'claude'])).stdout).toContain('git ignores that file');
  const data = JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'git stash -u' } });
  const { stdout } = await cli(place, ['explain', 'PreToolUse', '--data', data]);
  expect(stdout).toContain('It has no objection.');
  expect(untracked(work)).toBe('');
  await cli(place, ['uninstall', 'claude']);
  expect(work.read(EXCLUDE)).toBe(before);
});

test('entries for the team can be committed, even in place of personal ones', async () => {
  const place = repository();
  for (const agent of ['claude', 'codex'])
    for (const flags of [[], ['--shared'], []]) await cli(place, ['install', agent, ...flags]);
  expect(untracked(place.work)).toBe('?? .claude/settings.json\n?? .codex/hooks.json');
});

test('a file that git tracks, or that a pull could replace, is not ignored', async () => {
  const place = repository();
  const before = place.work.read(EXCLUDE);
  place.work.commit('Settings', '.claude/settings.local.json', '{}');
  for (const agent of ['claude', 'codex', 'gemini', 'copilot'])
    expect((await cli(place, ['install', agent])).stdout).toContain('out of your commits');
  expect(place.work.read(EXCLUDE)).toBe(before);
});

test('a nested project and a worktree each have their own line', async () => {
  const place = repository();
  place.work.git('worktree', 'add', '--quiet', place.root.at('tree'));
  const [nested, tree] = [place.work.child('a [b]*'), place.root.child('tree')];
  for (const { path } of [place.work, nested, tree])
    await cli(place, ['install', 'claude', '--workspace', path]);
  await cli(place, ['uninstall', 'claude']);
  expect([nested, tree].map((folder) => folder.has('.claude/settings.local.json'))).toEqual([
    true,
    true,
  ]);
  expect([untracked(place.work), untracked(tree)]).toEqual(['', '']);
});
