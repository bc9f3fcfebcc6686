// @module-tag posix
// @module-tag slow
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { connectCaller } from '../../../src/connect/install/connect';
import { launcherPath, writeLauncher } from '../../../src/connect/install/launcher';
import { denial, payloadOf } from '../../support/dispatch';
import { blockedWith, gitGate, gitPlace } from '../../support/git-gates';
import { gate, says } from '../../support/scratch';

const REAL_NODE = process.execPath;
const REFUSAL = says({ decision: 'block', reason: 'The gate ran' });
const HASHES = ['a', 'b'].map((digit) => digit.repeat(40));

/** git and Claude Code are connected by a Node at `recorded`, which is then removed. */
async function upgradedPlace(recorded: string) {
  const place = gitPlace([gitGate('git', 'pre-commit', REFUSAL), gate('agent', REFUSAL)]);
  const { root, home, work, state } = place;
  const stateRoot = state.at('agent-hooks');
  const bare = root.child('bare');
  for (const name of ['git', 'sh', 'printf']) symlinkSync(which.sync(name), bare.at(name));
  /** A Node that notes when it is given the client. */
  function addNode(path: string, version = 'v22.0.0') {
    const script = `#!/bin/sh
[ "$1" != --version ] || { echo ${version}; exit; }
echo '${path}' > '${root.at('started')}'
exec '${REAL_NODE}' "$@"\n`;
    chmodSync(home.write(path, script), 0o755);
    return home.at(path);
  }
  await place.install({ env: { PATH: `${home.at('terminal')}:${bare.path}` } });
  await connectCaller({ action: 'install', caller: 'claude', workspace: work.path, stateRoot });
  process.execPath = addNode(recorded);
  await writeLauncher(stateRoot).finally(() => (process.execPath = REAL_NODE));
  home.remove(dirname(recorded));
  // This machine's own Node is not to be found.
  const launcher = launcherPath(stateRoot);
  writeFileSync(
    launcher,
    readFileSync(launcher, 'utf8').replace(/ \/(?:opt|usr|home\/linuxbrew)\S*\/node(?=[ ;])/g, ''),
  );

  function callTool(PATH = bare.path) {
    const { hooks } = JSON.parse(work.read('.claude/settings.local.json'));
    return spawnSync('/bin/sh', ['-c', hooks.PreToolUse[0].hooks[0].command], {
      cwd: work.path,
      env: { PATH, HOME: home.path },
      input: JSON.stringify(payloadOf('claude', 'PreToolUse', place)),
      encoding: 'utf8',
    });
  }
  const commitFromGui = () => place.commit({ env: { PATH: bare.path } });
  return { ...place, bare, addNode, callTool, commitFromGui };
}

test.each([
  ['my nvm/v20.1.0/bin/node', 'my nvm/v22.0.0/bin/node'],
  ['Cellar/node/21.7.1_1/bin/node', 'Cellar/node/22.0.0/bin/node'],
  HASHES.map((hash) => `.vscode-server/cli/servers/Stable-${hash}/server/node`),
  ['old/node', 'terminal/node'],
  ['old/node', '.local/share/fnm/node-versions/v22.0.0/installation/bin/node'],
])('a GUI client’s commit meets the gates after %s has become %s', async (recorded, moved) => {
  const { addNode, commitFromGui, root } = await upgradedPlace(recorded);
  addNode('.nvm/versions/node/v18.20.0/bin/node', 'v18.20.0');
  addNode(moved);
  expect(await commitFromGui()).toEqual(blockedWith('The gate ran'));
  expect(root.lines('started')).toEqual([moved]);
});

test('an agent’s call skips a Node that is too old, or that the project brings', async () => {
  const { addNode, callTool, bare, root, work } = await upgradedPlace('old/node');
  const [outdated, recent] = [addNode('a/node', 'v18.20.0'), addNode('b/node')].map(dirname);
  symlinkSync(addNode('c/node'), work.at('node'));
  const { stdout } = callTool(['.', outdated, recent, bare.path].join(':'));
  expect(JSON.parse(stdout)).toEqual(denial('The gate ran'));
  expect(root.lines('started')).toEqual(['b/node']);
});

test('with no Node left, a commit and a tool call are blocked with the remedy', async () => {
  const { callTool, commitFromGui } = await upgradedPlace('old/node');
  const remedy = 'no other Node 20 or later was found. Install Node';
  expect(await commitFromGui()).toEqual(blockedWith(remedy));
  expect(callTool()).toMatchObject({ status: 2, stderr: expect.stringContaining(remedy) });
});
