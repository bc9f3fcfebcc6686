// An agent as a process of its own, so that its writes are counted apart from the test's and it can be killed.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { bin } from '../../package.json';
import { payloadOf } from './dispatch';
import { kill } from './processes';

const SERVE = `process.on('message', ({ words: [program, ...args], input }) => {
  const child = require('node:child_process').execFile(program, args, () => process.send('done'));
  child.stdin.on('error', () => {}).end(input);
});`;

/** It does one thing at a time, and reports as Claude Code does. */
export function startAgentProcess(place) {
  const { work, env } = place;
  const child = spawn(process.execPath, ['-e', SERVE], {
    cwd: work.path,
    env,
    detached: true,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const session = randomUUID();
  function run(words, input = '') {
    child.send({ words, input });
    return Promise.race([new Promise((done) => child.once('message', done)), exited]);
  }
  async function end() {
    if (!child.signalCode) kill(-child.pid, 'SIGKILL');
    await exited;
  }
  onTestFinished(end);
  const entry = [process.execPath, resolve(bin['agent-hooks']), 'dispatch', 'claude'];
  const report = (name, fields?) =>
    run(
      [...entry, name, '--workspace', work.path],
      JSON.stringify({ ...payloadOf('claude', name, place), session_id: session, ...fields }),
    );
  return { session, run, report, kill: end };
}
