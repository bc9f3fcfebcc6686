// @module-tag posix
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withTerminalPath } from '../../../src/connect/git-hooks/terminal-path';
import { blockedWith, gitGate, gitPlace } from '../../support/git-gates';
import { scratch } from '../../support/scratch';

test.each([
  ['/usr/bin', '/nvm:/usr/bin', '/nvm:/usr/bin'],
  ['/usr/local/bin:/bin:/snap/bin', '/nvm:/usr/bin', '/nvm:/usr/bin:/usr/local/bin:/bin:/snap/bin'],
  ['/brew:/usr/bin', '/nvm:/brew:/usr/bin', '/nvm:/brew:/usr/bin'],
  ['/venv:/nvm:/usr/bin', '/nvm:/usr/bin', '/venv:/nvm:/usr/bin'],
  ['/nvm:/venv:/usr/bin', '.:/nvm:/usr/bin', '/venv:/nvm:/usr/bin'],
  ['/venv:/usr/bin:/late', '', '/venv:/usr/bin:/late'],
])('a caller with %s, after an install with %j, gives gates %s', (PATH, kept, expected) => {
  const file = scratch().state.write('terminal-path', kept);
  expect(withTerminalPath({ PATH }, file, '/node')).toEqual({ PATH: `${expected}:/node` });
});

test('a GUI client’s commit runs the terminal’s tool, and a shell’s own choice wins over that', async () => {
  const { root, install, commit } = gitPlace([
    gitGate('tool', 'pre-commit', { command: 'uname; exit 1' }),
  ]);
  for (const name of ['manager', 'venv'])
    chmodSync(root.write(`${name}/uname`, `#!/bin/sh\necho from ${name}`), 0o755);
  const terminal = `${root.at('manager')}:${process.env.PATH}`;
  await install({ env: { PATH: terminal } });
  expect(await commit({ env: { PATH: '/bin:/usr/bin' } })).toEqual(blockedWith('from manager'));
  const activated = { PATH: `${root.at('venv')}:${terminal}` };
  expect(await commit({ env: activated })).toEqual(blockedWith('from venv'));
});
