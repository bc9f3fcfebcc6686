// @module-tag posix
import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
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
  ['[ -e guard ] || echo missing', 'missing'],
])('in a worktree that lacks the script, %j prints %j', (line, expected) => {
  const { root } = scratch();
  const [main, tree] = [root.child("main's copy"), root.child('tree')];
  chmodSync(main.write('guard', '#!/bin/sh\necho ran'), 0o755);
  tree.write('sub/a');
  const options = { cwd: tree.path, env: { PATH: process.env.PATH, TREE: tree.path } };
  const placed = withOwnScripts(line, { ...options, base: main.path, worktree: tree.path });
  expect(execFileSync('/bin/sh', ['-c', placed], options).toString().trim()).toBe(expected);
});
