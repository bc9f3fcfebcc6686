// @module-tag linux
// @module-tag slow
// The agent is a process of its own here, so that the system can tell its writes from the person's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { namesIn } from '../../src/base/file-stats';
import { Recording } from '../../src/changes/recording/recording';
import { dispatchPlace } from '../support/dispatch';
import { manual, until } from '../support/scratch';
import { keptTurns } from '../support/turns';

/** Makes one call, which removes a file and then waits for a line on stdin. */
const AGENT = `
const { execFileSync, spawn } = require('node:child_process');
const send = (name, fields) => execFileSync(process.execPath, [process.argv[1], 'dispatch', 'claude', name, '--workspace', process.cwd()], {
  input: JSON.stringify({ hook_event_name: name, session_id: 's', cwd: process.cwd(), ...fields }),
});
const call = { tool_name: 'Bash', tool_input: { command: 'make clean' }, tool_use_id: 'call' };
send('UserPromptSubmit', { prompt: 'Clean' });
send('PreToolUse', call);
execFileSync('rm', ['notes.txt']);
if (process.argv[2]) spawn('sh', ['-c', process.argv[2]], { stdio: 'ignore', detached: true });
console.log('waiting');
process.stdin.once('data', () => (send('PostToolUse', call), send('Stop'), process.exit()));`;

async function inCall(goesOn = '') {
  const place = dispatchPlace([manual('unused', { command: 'true' })]);
  const { work, home, state } = place;
  work.write('notes.txt', 'notes\n');
  work.write('draft.txt', 'draft\n');
  const env = { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path };
  const agent = spawn(process.execPath, ['-e', AGENT, resolve('dist/cli.js'), goesOn], {
    cwd: work.path,
    env,
  });
  onTestFinished(() => void agent.kill('SIGKILL'));
  await once(agent.stdout, 'data');
  return { work, agent, turns: keptTurns(place) };
}

test('a turn ends with its killed agent, and what the person does afterwards is no part of it', async () => {
  const { work, agent, turns } = await inCall();
  agent.kill('SIGKILL');
  await expect.poll(() => namesIn(turns.store.recordings)).toEqual([]);
  work.write('mine.txt', 'mine\n');
  const turn = await turns.last();
  expect(turn).toMatchObject({ state: 'interrupted', changedFiles: [work.at('notes.txt')] });
  await turns.undo(turn.id, { withDoubtful: true });
  expect(['notes.txt', 'mine.txt'].map(work.read)).toEqual(['notes\n', 'mine\n']);
});

test('what the command of a killed agent goes on to do is undone too', async () => {
  const { work, agent, turns } = await inCall(`${until('../go')}; rm draft.txt`);
  onTestFinished(() => void work.write('../go'));
  const startedAt = Date.now();
  await expect
    .poll(() => Recording.allIn(turns.store)[0].lastSeenAt)
    .toBeGreaterThan(startedAt + 100);
  const [first] = namesIn(turns.store.recordings);
  agent.kill('SIGKILL');
  await expect.poll(() => namesIn(turns.store.recordings)).not.toContain(first);
  work.write('../go');
  await expect.poll(async () => (await turns.all())[0].state).toBe('interrupted');
  expect(work.has('draft.txt')).toBe(false);
  await turns.undo((await turns.last()).id);
  expect(['notes.txt', 'draft.txt'].map(work.read)).toEqual(['notes\n', 'draft\n']);
});

test('what another editor writes while the agent’s call waits is not undone unasked', async () => {
  const { work, agent, turns } = await inCall();
  const lines = () => turns.store.timeline.reader(0)();
  const quietFor = () => {
    const phase = lines().findLast(({ state }) => state === 'quiet');
    return phase?.isOn ? Date.now() - phase.at : 0;
  };
  await expect.poll(quietFor).toBeGreaterThan(200);
  work.write('mine.txt', 'mine\n');
  // The engine has looked again since, and found the agent still quiet.
  const writtenAt = Date.now();
  await expect
    .poll(() => Recording.allIn(turns.store)[0].lastSeenAt)
    .toBeGreaterThan(writtenAt + 200);
  agent.stdin.write('go\n');
  await once(agent, 'exit');
  const turn = await turns.last();
  expect(turn).toMatchObject({
    changedFiles: [work.at('notes.txt')],
    doubtfulFiles: [work.at('mine.txt')],
  });
  await turns.undo(turn.id);
  expect(['notes.txt', 'mine.txt'].map(work.read)).toEqual(['notes\n', 'mine\n']);
});
