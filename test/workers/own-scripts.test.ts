// @module-tag posix
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/base/find-program';
import { withOwnScripts } from '../../workers/process/own-scripts';
import { scratch } from '../support/scratch';

test.each([
  ['./guard', 'ran'],
  ['A=1 env B=2 sh -e "$TREE"/guard', 'ran'],
  ['[ -x guard ] && ./guard', 'ran'],
  ['if true; then cd sub && ../guard; fi', 'ran'],
  ['echo "<$(./guard)>"', '<ran>'],
  ['echo `./guard \\$a`', 'ran'],
  ["# it's first\n./guard # isn't it", 'ran'],
  ['cat <<END; ./guard\n./guard $(./guard)\nEND', './guard ran\nran'],
  ['case a in a) >out ./guard;; esac; cat out', 'ran'],
  ['bash -euo pipefail guard', 'ran'],
  ["sh -c './guard a'", 'ran'],
  ['cd sub && bash -ec "$TREE/guard | cat"', 'ran'],
  ['cd sub && sh -c \'sh -c ../guard; echo "$1"\' sh "it\'s"', "ran\nit's"],
  ['[ -e guard ] || echo missing', 'missing'],
])('in a worktree that lacks the script, %j prints %j', (line, expected) => {
  const { root } = scratch();
  const [main, tree] = [root.child("main's copy"), root.child('tree')];
  chmodSync(main.write('guard', '#!/bin/sh\necho ran'), 0o755);
  tree.write('sub/a');
  const options = { cwd: tree.path, env: { PATH: process.env.PATH, TREE: tree.path } };
  const placed = withOwnScripts(line, { ...options, base: main.path, worktree: tree.path });
  // With a socket for its input, bash reads the machine's ~/.bashrc.
  const printed = execFileSync('/bin/sh', ['-c', placed], { ...options, stdio: ['ignore'] });
  expect(printed.toString().trim()).toBe(expected);
});

// .ci/run installs it.
test.runIf(findProgram('pwsh')).each([
  ['./guard.ps1 a', 'pwsh'],
  ['& ./guard.ps1', 'pwsh'],
  ['$a = 1; & "./guard.ps1" 2>&1', 'pwsh'],
  ['true && ./guard.ps1', 'pwsh'],
  ["pwsh -NoProfile -Command './guard.ps1 a'", 'sh'],
])('PowerShell runs the script of %j, and does not print its path', (line, shell) => {
  const { root } = scratch();
  const [main, tree] = [root.child("main's copy"), root.child('tree')];
  main.write('guard.ps1', 'echo ran');
  const options = { cwd: tree.path, env: process.env };
  const placed = withOwnScripts(line, { ...options, base: main.path, worktree: tree.path }, shell);
  expect(execFileSync(shell, ['-c', placed], options).toString().trim()).toBe('ran');
});
