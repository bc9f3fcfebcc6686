// @module-tag posix
// @module-tag slow
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, releasePlace } from './fixtures';

test('a typed program compiles under strict tsc, and sees what it saw', () => {
  const { work, home, state, json } = releasePlace();
  for (const name of ['program.mts', 'tsconfig.json']) work.write(name, fixture(`library/${name}`));
  work.writeHooks(fixture('library/hooks.json'));
  symlinkSync(resolve('.'), work.child('node_modules').at('agent-hooks'));
  const env = { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path };
  const node = (script) =>
    spawnSync(process.execPath, [script], { cwd: work.path, env, encoding: 'utf8' });

  expect(node(resolve('node_modules/typescript/bin/tsc'))).toMatchObject({ status: 0, stdout: '' });
  const { status, stdout, stderr } = node('program.mjs');
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const [seen, recorded] = [JSON.parse(stdout), json('library/output.json')];
  expect(seen).toMatchObject(recorded);
  expect(seen.answers).toEqual(recorded.answers);
});
