// A POSIX shell for Windows, which has none. It takes `-c script [$0 arguments…]`, or a file and its arguments.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { messageOf } from '../../src/base/codes';
import { runScript, toEnd } from './interpreter';
import { complain, IF_FOR_CMD, Unsupported, type Shell } from './state';

/** Not 2, which would be a gate's own answer. */
const CANNOT_RUN = 125;

function main([first = '', ...rest]: string[]): number {
  delete process.env.ELECTRON_RUN_AS_NODE;
  const given = Object.entries(process.env).map(([name, value = '']): [string, string] => [
    /^path$/i.test(name) ? 'PATH' : name,
    value,
  ]);
  const shell: Shell = {
    cwd: process.cwd(),
    variables: new Map([['HOME', homedir()], ['USER', process.env.USERNAME ?? ''], ...given]),
    exported: new Set(given.map(([name]) => name)),
    functions: new Map(),
    positional: first === '-c' ? [rest[1] ?? 'sh', ...rest.slice(2)] : [first, ...rest],
    status: 0,
    options: new Set(),
    streams: [0, 1, 2],
    isTested: false,
  };
  try {
    return toEnd(() =>
      runScript(first === '-c' ? (rest[0] ?? '') : readFileSync(first, 'utf8'), shell),
    );
  } catch (error) {
    const lack = `The built-in shell does not have ${messageOf(error)}. Install git, and give the command "shell": "bash". ${IF_FOR_CMD}`;
    return complain(shell, error instanceof Unsupported ? lack : messageOf(error), CANNOT_RUN);
  }
}

process.exitCode = main(process.argv.slice(2));
