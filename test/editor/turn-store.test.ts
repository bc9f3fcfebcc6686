// @module-tag posix
// What the Runs view asks of the engine about turns, which needs no editor.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { Store } from '../../src/changes/store/store';
import { TurnLog } from '../../src/changes/store/turn-log';
import { TurnStore } from '../../src/editor/views/turn-store';
import { startHost } from '../support/host';
import { manual, scratch } from '../support/scratch';

const call = (n, more?) => ({
  type: 'call',
  id: `call-${n}`,
  at: n,
  tool: 'Bash',
  toolInput: { command: `cat part-${n}.md` },
  ...more,
});

async function view(options?) {
  const place = scratch([manual('unused', { command: 'true' })]);
  const { host } = await startHost(undefined, options, place);
  const turns = new TurnStore(host);
  onTestFinished(() => turns.dispose());
  const store = Store.of(place.state.path, place.work.path);
  let time = Date.now();
  /** As another host would. */
  function keep(prompt, lines = [], session = 'first') {
    const log = new TurnLog(store, randomUUID(), session, time++);
    log.add([{ type: 'begin', agent: 'claude', session, prompt }, ...lines]);
    return log;
  }
  const prompts = async (search?) => (await turns.list(3, search)).turns.map((it) => it.prompt);
  return { turns, keep, prompts };
}

test('another host’s turns are followed, a page at a time', async () => {
  const { turns, keep, prompts } = await view();
  expect(await prompts()).toEqual([]);
  const logs = Array.from({ length: 200 }, (_unset, n) => keep(`Step ${n}`));
  await turns.catchUp();
  expect(await prompts()).toEqual(['Step 199', 'Step 198', 'Step 197']);
  expect((await turns.list(3)).left).toBe(197);
  logs[199].add([call(1, { decision: 'block' })]);
  await expect.poll(async () => (await turns.list(3)).turns[0].blocked).toBe(1);
});

test('a turn is found by its prompt, a call or its session', async () => {
  const { keep, prompts } = await view();
  keep('Read the Parts', [call(7)]);
  keep('Other', [call(8)], 'second');
  expect(await prompts({ text: 'the PARTS' })).toEqual(['Read the Parts']);
  expect(await prompts({ text: 'bash cat part-8' })).toEqual(['Other']);
  expect(await prompts({ session: 'fir' })).toEqual(['Read the Parts']);
  expect(await prompts({ session: 'fir', text: 'part-8' })).toEqual([]);
});

test('of thousands of calls, a page has the latest and those that stand out', async () => {
  const { turns, keep } = await view();
  const special = {
    10: { decision: 'block' },
    20: { gates: [{ run: 'run', hook: 'guard', state: 'timed out' }] },
  };
  keep(
    'Long',
    Array.from({ length: 3000 }, (_unset, n) => call(n, special[n])),
  );
  const [turn] = (await turns.list(1)).turns;
  expect(turn).toMatchObject({ calls: 3000, blocked: 1, failed: 1 });
  const pageOf = async (more) => {
    const { calls, callsLeft } = await turns.page(turn, { calls: 3, files: 3, ...more });
    return [calls.map(({ at }) => at), callsLeft];
  };
  expect(await pageOf({ wanted: ['call-30'] })).toEqual([[2999, 2998, 2997, 30, 20, 10], 2994]);
  expect(await pageOf({ text: 'PART-137.' })).toEqual([[137], 0]);
});

test('an untrusted workspace starts no engine for its turns', async () => {
  const { keep, prompts } = await view({ isTrusted: false });
  keep('Earlier');
  expect(await prompts()).toEqual([]);
});
