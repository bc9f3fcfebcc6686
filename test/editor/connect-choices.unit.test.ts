import { expect, test, vi } from 'vitest';
import { toConnect, toDisconnect } from '../../src/editor/connect-choices';
import { scratch } from '../support/scratch';

function emptyPlace() {
  const place = scratch();
  for (const name of ['HOME', 'USERPROFILE', 'PATH']) vi.stubEnv(name, place.home.path);
  return place;
}

test.each([
  ['Kiro', ['Kiro', 'Qwen Code', 'Claude Code']],
  ['Cursor', ['Cursor', 'Qwen Code', 'Claude Code']],
  ['code-server', ['Qwen Code', 'Claude Code', 'Codex']],
])('in %s, its own agent comes first, and then those that are there', async (appName, first) => {
  const { work } = emptyPlace();
  work.write('QWEN.md');
  expect((await toConnect(appName, [work.path])).slice(0, 3).map(({ label }) => label)).toEqual(
    first,
  );
});

test("only entries that are there can be disconnected, a team's too", async () => {
  const { work } = emptyPlace();
  work.write('.claude/settings.json', '"agent-hooks dispatch claude Stop shared ."');
  work.write('.cursor/hooks.json', '{}');
  expect(await toDisconnect([work.path])).toMatchObject([
    { label: 'Claude Code, for the team', reach: 'shared', folder: work.path },
    { label: 'git' },
  ]);
});

test('a choice says so when every folder has its entries', async () => {
  const { work, root } = emptyPlace();
  work.write('.claude/settings.json', '"agent-hooks dispatch claude Stop shared ."');
  const connectedIn = async (folders) =>
    (await toConnect('', folders)).filter(({ description }) => description === 'connected');
  expect(await connectedIn([work.path])).toMatchObject([{ label: 'Claude Code, for the team' }]);
  expect(await connectedIn([work.path, root.child('other').path])).toEqual([]);
});
