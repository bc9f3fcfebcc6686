// @module-tag posix
// Callers that come together, go away, or outlive their folder.
import { spawn } from 'node:child_process';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cli } from '../support/cli';
import { denial, dispatchPlace, headlessHosts, payloadOf } from '../support/dispatch';
import { startHost } from '../support/host';
import { expectGone, pidsIn } from '../support/processes';
import { bash, gate, says } from '../support/scratch';

const times = (count, work) => Promise.all(Array.from({ length: count }, work));

test('fifty first calls at once start one host', { tags: 'slow' }, async () => {
  const place = dispatchPlace([gate('guard', says({ decision: 'block', reason: 'No' }))]);
  const counter = place.root.write(
    'count.cjs',
    `if (process.argv[2] === 'serve') require('fs').appendFileSync(__dirname + '/hosts', 'started\\n');`,
  );
  const env = { NODE_OPTIONS: `--require=${counter}` };
  expect(await times(50, () => place.dispatch('claude', 'PreToolUse', {}, { env }))).toEqual(
    Array(50).fill(denial('No')),
  );
  expect(place.root.lines('hosts')).toHaveLength(1);
});

test('gates work in a folder that was deleted and cloned again under a live host', async () => {
  const place = dispatchPlace();
  const { root, work } = place;
  const origin = root.child('origin').init();
  origin.commit('Reason', 'reason.txt', 'From the clone');
  origin.commit(
    'Guard',
    'guard.mjs',
    `import { readFileSync } from 'node:fs';
     export default () => ({ decision: 'block', reason: readFileSync('reason.txt', 'utf8') });`,
  );
  const hooks = [
    gate('note', { command: 'test -e reason.txt' }),
    gate('it', { module: 'guard.mjs' }),
  ];
  origin.commit('Hooks', '.kiro/hooks.json', JSON.stringify({ hooks }));
  root.git('clone', '--quiet', origin.path, work.path);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('From the clone'));
  // Held still, so that it cannot notice the gap and leave.
  const [host] = headlessHosts(place);
  process.kill(host, 'SIGSTOP');
  work.remove();
  origin.commit('Again', 'reason.txt', 'From the second clone');
  root.git('clone', '--quiet', origin.path, work.path);
  process.kill(host, 'SIGCONT');
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('From the second clone'));
  expect(headlessHosts(place)).toEqual([host]);
});

describe('a gate is cancelled, and those after it never run, when', { tags: 'slow' }, () => {
  test.each([
    ['the agent', ({ agent }) => agent],
    ['the launcher', ({ launcher }) => launcher],
    ['all of its process group', ({ agent }) => -agent],
  ])('%s is killed', async (_who, pick) => {
    const place = dispatchPlace([
      gate('slow', {
        command: 'echo $$ > pid; exec sleep 300',
        timeoutMs: 300_000,
        onError: 'continue',
      }),
      gate('next', { command: 'touch next' }),
    ]);
    const { work, home } = place;
    await cli(place, ['install', 'claude']);
    const { command } = JSON.parse(work.read('.claude/settings.local.json')).hooks.PreToolUse[0]
      .hooks[0];
    work.write('payload', JSON.stringify(payloadOf('claude', 'PreToolUse', place)));
    const agent = spawn('sh', ['-c', `${command} < payload & echo $! > launcher; wait`], {
      cwd: work.path,
      env: { PATH: process.env.PATH, HOME: home.path },
      detached: true,
      stdio: 'ignore',
    });
    onTestFinished(() => void agent.kill());
    const pids = await pidsIn(work, 'pid', 1);
    const [launcher] = await pidsIn(work, 'launcher', 1);
    process.kill(pick({ agent: agent.pid, launcher }), 'SIGKILL');
    await expectGone([...pids, launcher]);
    await expect.poll(place.history).toMatchObject([{ hook: 'slow', status: 'cancelled' }]);
    expect(work.has('next')).toBe(false);
  });
});

test.each(['Stop', 'SubagentStop'])(
  'background %s hooks fire when the turn really ends, also at the limit on blocks',
  async (trigger) => {
    const { emit, work, settled } = await startHost([
      gate('tests', { trigger, command: '[ -e fixed ] || exit 2' }),
      gate('notify', {
        trigger,
        background: true,
        command: 'echo >> notified; echo x >> notified',
      }),
    ]);
    const stop = async () => {
      const { decision = 'stops' } = await emit({ hook_event_name: trigger, sessionID: 's' });
      await settled();
      return `${decision} ${work.lines('notified').length}`;
    };
    const seen = [];
    while (seen.length < 7) seen.push(await stop());
    work.write('fixed');
    expect([...seen, await stop()]).toEqual([
      ...Array(5).fill('block 0'),
      'stops 1',
      'block 1',
      'stops 2',
    ]);
  },
);

test('a session’s counts outlive its engine', async () => {
  const count = gate('count', { additionalContext: '${event.context.toolCallsThisTurn}' });
  const { emit, host } = await startHost([count]);
  const call = async () => (await emit(bash('ls', { sessionID: 's' }))).additionalContext;
  expect([await call(), await call()]).toEqual(['1', '2']);
  const { enginePid } = host.status();
  process.kill(enginePid, 'SIGKILL');
  await expectGone([enginePid]);
  expect(await call()).toBe('3');
});
