// @module-tag posix
// Which calls the launcher ends by itself. Its client is a stand-in that only says that it was started.
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { lastValidCopy, lostGatesMark } from '../../../src/base/state-folder';
import { launcherScript } from '../../../src/connect/install/launcher-script';
import { DIALECTS } from '../../../src/model/agents';
import { gitGate } from '../../support/git-gates';
import { scratch } from '../../support/scratch';

/** Root may search any folder. */
const AS_A_USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

function launcherPlace() {
  const place = scratch();
  const { root, work, home, state } = place;
  const client = root.write('client.js', 'console.log("started")');
  const launcher = root.write('launcher', launcherScript(client, state.path));
  /** Whether the call got past the shortcuts. */
  function goesOn(args: string[], { env = {}, ...options } = {}) {
    const { status, stdout, stderr, error } = spawnSync('sh', [launcher, 'dispatch', ...args], {
      cwd: work.path,
      env: { PATH: process.env.PATH, HOME: home.path, ...env },
      encoding: 'utf8',
      ...options,
    });
    expect(error).toBeUndefined();
    return status !== 0 || stdout + stderr !== '';
  }
  function keep(path: string, text = '') {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return {
    ...place,
    goesOn,
    local: ['claude', 'PreToolUse', '--workspace', work.path],
    global: ['claude', 'PreToolUse', '--global'],
    keepCopy: (folder, text?) =>
      keep(lastValidCopy(state.path, folder.at('.kiro/hooks.json')), text),
    markLost: (folder) => keep(lostGatesMark(state.path, folder.at('.kition/hooks.json'))),
  };
}

describe('an agent’s call', () => {
  test.each(Object.entries(DIALECTS))('of %s ends at once with no hook file', (agent, dialect) => {
    const { goesOn, work } = launcherPlace();
    for (const [event, trigger] of Object.entries(dialect.events)) {
      expect(goesOn([agent, event, '--workspace', work.path])).toBe(false);
      expect(goesOn([agent, event, '--global'])).toBe(trigger === 'SessionStart');
    }
  });

  test('has all of its payload read', () => {
    const { goesOn, local } = launcherPlace();
    expect(goesOn(local, { input: 'x'.repeat(2_000_000) })).toBe(false);
  });

  test.each([
    ['the project has a file', ({ work }) => work.writeHooks([]), [true, true]],
    ['it has Kition’s', ({ work }) => work.write('.kition/hooks.json'), [true, true]],
    ['the home folder has one', ({ home }) => home.writeHooks([]), [true, true]],
    ['a folder above the agent has one', ({ root }) => root.writeHooks([]), [false, true]],
    ['there is only a folder .kiro', ({ work }) => work.child('.kiro'), [false, false]],
    ['.kiro leads nowhere', ({ work }) => symlinkSync('.kiro', work.at('.kiro')), [true, true]],
    ['the project’s file went unseen', (it) => it.keepCopy(it.work), [true, false]],
    ['its going is yet to be told', (it) => it.markLost(it.work), [true, false]],
    ['that of the global file is', (it) => it.markLost(it.home), [true, true]],
    ['only another project’s is', (it) => it.markLost(it.root.child('other')), [false, false]],
  ])('where %s', (_name, setUp, expected) => {
    const place = launcherPlace();
    setUp(place);
    expect([place.goesOn(place.local), place.goesOn(place.global)]).toEqual(expected);
  });

  test('goes on in any doubt', () => {
    const { goesOn, local, global, root, work } = launcherPlace();
    const project = root.child('project');
    project.writeHooks([]);
    expect([
      goesOn(['claude', 'PreToolUse', '--workspace', root.at('gone')]),
      goesOn(['claude', 'PreToolUse', '--workspace', '.']),
      goesOn(['claude', 'NoSuchEvent', '--workspace', work.path]),
      goesOn(['claude', 'PreToolUse', 'shared', '.']),
      goesOn([...local, '--global']),
      goesOn(local, { env: { HOME: '' } }),
      goesOn(global, { env: { CLAUDE_PROJECT_DIR: project.path } }),
    ]).not.toContain(false);
  });

  test.each(['.', '.kiro'])('goes on if %j cannot be searched', (name) => {
    const { goesOn, local, root, work } = launcherPlace();
    const folder = work.child(name).path;
    chmodSync(root.path, 0o755);
    const call = () => goesOn(local, { cwd: root.path, ...AS_A_USER });
    expect(call()).toBe(false);
    chmodSync(folder, 0);
    const hasGoneOn = call();
    chmodSync(folder, 0o755);
    expect(hasGoneOn).toBe(true);
  });
});

test('one of git’s hooks goes on for this folder’s last valid copy, and for no other’s', () => {
  const { goesOn, keepCopy, root, work } = launcherPlace();
  const hooks = JSON.stringify({ hooks: [gitGate('style', 'commit-msg', { command: 'true' })] });
  const call = (name) => goesOn(['git', name, '--workspace', work.path, 'file']);
  work.writeHooks('{');
  keepCopy(root.child('other'), hooks);
  expect(call('commit-msg')).toBe(false);
  keepCopy(work, hooks);
  expect([call('commit-msg'), call('post-merge')]).toEqual([true, false]);
});
