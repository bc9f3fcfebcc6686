// @module-tag posix
// Turns of an agent that is connected and has no hooks, through the entries that `install` writes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { cli, startWatch } from '../support/cli';
import { dispatchPlace, headlessHosts, payloadOf, told } from '../support/dispatch';
import { startHost } from '../support/host';
import { agentIn, keptTurns } from '../support/turns';

const SETTINGS = {
  local: ({ work }) => work.at('.claude/settings.local.json'),
  shared: ({ work }) => work.at('.claude/settings.json'),
  global: ({ home }) => home.at('.claude/settings.json'),
};

/** A place whose `dispatch` runs the installed entry, as the agent would. */
async function connected(reach: keyof typeof SETTINGS, env = {}) {
  const place = dispatchPlace();
  const { work, home, state } = place;
  await cli(place, ['install', 'claude', ...(reach === 'local' ? [] : [`--${reach}`])]);
  const { hooks } = JSON.parse(readFileSync(SETTINGS[reach](place), 'utf8'));
  async function dispatch(agent, name, changes) {
    const child = spawn('sh', ['-c', hooks[name][0].hooks[0].command], {
      cwd: work.path,
      env: { PATH: process.env.PATH, HOME: home.path, XDG_STATE_HOME: state.path, ...env },
    });
    child.stdin.end(JSON.stringify({ ...payloadOf(agent, name, place), ...changes }));
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    expect(code).toBe(0);
    return stdout ? JSON.parse(stdout) : undefined;
  }
  return { ...place, dispatch };
}

async function expectTurnKept(place) {
  const agent = agentIn(place);
  place.work.write('notes.txt', 'mine');
  await agent.prompt('Tidy up');
  expect(await agent.bash('rm notes.txt')).toBeUndefined();
  await agent.stop();
  const turns = keptTurns(place);
  await turns.undo((await turns.last()).id);
  expect(place.work.read('notes.txt')).toBe('mine');
}

const startEditor = (place) =>
  startHost(undefined, { stateRoot: place.state.at('agent-hooks'), role: 'editor' }, place);

test.each(['local', 'shared', 'global'] as const)(
  'a %s entry has its turns kept',
  { tags: ['slow'] },
  async (reach) => expectTurnKept(await connected(reach)),
);

test('watch keeps them', { tags: ['slow'] }, async () => {
  const place = await connected('local');
  await startWatch(place);
  await expectTurnKept(place);
  expect(headlessHosts(place)).toEqual([]);
});

test('an editor keeps and lists them, and starts no engine before it must', async () => {
  const place = dispatchPlace();
  const { host } = await startEditor(place);
  expect(host.status().enginePid).toBeUndefined();
  const listed = async () => (await host.askConfigured('turnList', [place.work.path], 10)).turns;
  expect(await listed()).toEqual([]);
  await expectTurnKept(place);
  expect(headlessHosts(place)).toEqual([]);
  expect(await listed()).toHaveLength(1);
});

test('a file with patterns and no hooks hides its secrets in a prompt', async () => {
  const place = dispatchPlace({ secretPatterns: ['(?i)badge-\\d{4,}'] });
  await agentIn(place).prompt('Use BADGE-90210 for it');
  const prompts = async () => (await keptTurns(place).all()).map(({ prompt }) => prompt);
  await expect.poll(prompts).toEqual([expect.stringMatching(/^Use \D+ for it$/)]);
});

test('with no engine the call goes ahead, and the person is told', { tags: ['slow'] }, async () => {
  const place = dispatchPlace();
  const crash = place.root.write(
    'crash.cjs',
    'if (process.argv.includes("serve")) process.exit(9)',
  );
  const env = { NODE_OPTIONS: `--require ${crash}` };
  const answer = await place.dispatch('claude', 'PreToolUse', {}, { env });
  expect(answer).toEqual(told('cannot undo it'));
  expect(answer).toEqual(told('exit code 9'));
});

test.runIf(process.platform === 'linux')(
  'a headless host outlasts its idle time while a living agent’s call is under way',
  { tags: ['slow'] },
  async () => {
    const place = await connected('local', { AGENT_HOOKS_IDLE_MS: '3000' });
    const agent = agentIn(place);
    await agent.prompt('Build it');
    await agent.bash('true');
    await agent.bash('sleep 4; echo built > out.txt');
    await agent.stop();
    expect((await keptTurns(place).last()).changedFiles).toEqual([place.work.at('out.txt')]);
    await expect.poll(() => headlessHosts(place)).toEqual([]);
  },
);
