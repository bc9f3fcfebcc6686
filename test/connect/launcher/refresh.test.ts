// @module-tag posix
// @module-tag slow
import { chmodSync, statSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { version } from '../../../package.json';
import { shortHash } from '../../../src/base/paths';
import { refreshLauncher, writeLauncher } from '../../../src/connect/install/launcher';
import { cli, startWatch } from '../../support/cli';
import { denial, dispatchPlace } from '../../support/dispatch';
import { blockedWith, gitGate, gitPlace, installedPlace } from '../../support/git-gates';
import { gate, says, scratch } from '../../support/scratch';

const LAUNCHER = 'agent-hooks/bin/agent-hooks';
const REFUSAL = says({ decision: 'block', reason: 'The gate ran' });
const HOOKS = [gitGate('refuse', 'pre-commit', REFUSAL)];

function refresh({ state, home }, folders: string[] = []) {
  vi.stubEnv('HOME', home.path);
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'COPILOT_HOME'])
    vi.stubEnv(name, '');
  onTestFinished(() => void vi.unstubAllEnvs());
  return refreshLauncher(state.at('agent-hooks'), folders);
}

describe('a host that starts', () => {
  const reword =
    (from, to) =>
    ({ state }) =>
      state.write(LAUNCHER, state.read(LAUNCHER).replace(from, to));
  const backdate = ({ state }) => utimesSync(state.at(LAUNCHER), 1, 1);
  const loseCopy = ({ state }) => state.remove('agent-hooks/runtime');

  test.each([
    ['leaves a current launcher', [], false],
    ['renews that of an earlier version', [reword(version, '0.2.0')], true],
    ['renews one that is older than its own build', [backdate], true],
    ['renews one whose Node is gone', [reword(/for ".*"/, 'for "/gone/node"')], true],
    ['renews one whose copy is gone', [loseCopy], true],
    ['renews one that was emptied', [reword(/[^]*/, '')], true],
    ['leaves that of a later version', [reword(version, '10.0.0'), backdate, loseCopy], false],
  ])('%s', async (_name, changes, isRenewed) => {
    const place = scratch();
    await writeLauncher(place.state.at('agent-hooks'));
    for (const change of changes) change(place);
    const { ino } = statSync(place.state.at(LAUNCHER));
    expect(await refresh(place)).toBeUndefined();
    expect(statSync(place.state.at(LAUNCHER)).ino !== ino).toBe(isRenewed);
  });

  test('writes no launcher where nothing is installed', async () => {
    const place = scratch();
    await refresh(place, [place.work.init().path]);
    expect(place.state.list()).toEqual([]);
  });

  test.each(['git', 'codex', 'claude --shared', 'gemini --global'])(
    'writes the missing launcher of "install %s"',
    async (words) => {
      const place = gitPlace(HOOKS);
      await cli(place, ['install', ...words.split(' ')]);
      place.state.remove('agent-hooks');
      await refresh(place, [place.work.path]);
      expect(place.state.has(LAUNCHER)).toBe(true);
    },
  );

  test('finds git’s install from a folder inside a linked worktree', async () => {
    const place = await installedPlace(HOOKS);
    place.work.git('worktree', 'add', '--detach', '../linked');
    place.state.remove('agent-hooks');
    await refresh(place, [place.root.child('linked/package').path]);
    expect(place.state.has(LAUNCHER)).toBe(true);
  });

  test('gets a failure as an entry for its log', async () => {
    const place = await installedPlace(HOOKS);
    place.state.remove('agent-hooks');
    place.state.write('agent-hooks', 'A file is in the way.');
    expect(await refresh(place, [place.work.path])).toMatchObject({ code: 'INSTALL_FAILED' });
  });
});

describe('after the state folder is lost, a commit', () => {
  async function rebuiltPlace() {
    const place = await installedPlace(HOOKS);
    place.state.remove('agent-hooks');
    return place;
  }
  const BARE = { env: { PATH: '/usr/bin:/bin' } };

  test('says what to run, and meets the gates once a host has started', async () => {
    const place = await rebuiltPlace();
    expect(await place.commit(BARE)).toEqual(blockedWith("Run 'agent-hooks install git'"));
    await startWatch(place);
    expect(await place.commit(BARE)).toEqual(blockedWith('The gate ran'));
  });

  test('meets the gates through the command line, if that is on the PATH', async () => {
    const { root, commit } = await rebuiltPlace();
    const script = `#!/bin/sh\nexec '${process.execPath}' '${resolve('dist/cli.js')}' "$@"\n`;
    chmodSync(root.write('bin/agent-hooks', script), 0o755);
    const env = { PATH: `${root.at('bin')}:${process.env.PATH}` };
    expect(await commit({ env })).toEqual(blockedWith('The gate ran'));
  });
});

test('the last valid copy that version 0.2 kept still holds while its file is invalid', async () => {
  const place = dispatchPlace('{ "hooks": [');
  const name = `agent-hooks/hook-files/${shortHash(place.work.at('.kiro/hooks.json'))}.json`;
  place.state.write(name, JSON.stringify({ hooks: [gate('guard', REFUSAL)] }));
  expect(await place.dispatch('claude', 'PreToolUse')).toMatchObject(denial('The gate ran'));
});
