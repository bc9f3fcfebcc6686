// @module-tag linux
// @module-tag slow
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sweeping } from '../../workers/process/sweeper';
import { pretendPlatform } from '../support/platform';
import { scratch } from '../support/scratch';

/** As on macOS, it shows the environment of Node, and of no program of the system. It logs what it prints. */
const PS = `#!${process.execPath}
const fs = require('node:fs');
const read = (pid, name) => fs.readFileSync('/proc/' + pid + '/' + name, 'utf8');
let text = '';
for (const pid of fs.readdirSync('/proc').filter(Number))
  try {
    const [state, parent, group] = read(pid, 'stat').split(') ').at(-1).split(' ');
    const isNode = fs.readlinkSync('/proc/' + pid + '/exe') === process.execPath;
    const marks = isNode ? read(pid, 'environ').match(/AGENT_HOOKS_RUN_\\w+=1/g) : [];
    if (state !== 'Z') text += [pid, parent, group, 'program', ...(marks ?? [])].join(' ') + '\\n';
  } catch {}
fs.appendFileSync(__dirname + '/log', text);
console.log(text);
`;
const AGENT = `const shell = require('node:child_process').spawn('/bin/sh', ['-c', 'sleep 60 & echo $$ $!; wait'], { detached: true, stdio: 'inherit' })`;

function isRunning(pid) {
  try {
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

test('a detached shell that shows no environment is swept after its agent has gone', async () => {
  const { work } = scratch();
  chmodSync(work.write('ps', PS), 0o755);
  vi.stubEnv('PATH', `${work.path}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const bystander = spawn('sleep', ['60']);
  onTestFinished(() => void bystander.kill());
  pretendPlatform('darwin');

  const pids = await sweeping(async (mark) => {
    const agent = spawn(process.execPath, ['-e', AGENT], { env: { ...process.env, ...mark } });
    const started = String(await once(agent.stdout, 'data'))
      .trim()
      .split(' ');
    await expect.poll(() => work.read('log')).toContain(`\n${started[0]} ${agent.pid} `);
    agent.kill('SIGKILL');
    await once(agent, 'exit');
    expect(started.map(isRunning)).toEqual([true, true]);
    return started;
  });
  await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  expect(isRunning(bystander.pid)).toBe(true);
});
