// @module-tag posix
import { expect, test } from 'vitest';
import { denial, dispatchPlace } from '../support/dispatch';

test.each([
  ['{ "agentHooks.workers.gates": 5, /* mine */ }', 5],
  ['{ "agentHooks.workers.gates": 0 }', 2],
  ['{ broken', 2],
])('with the project settings %s, a headless host guards on %i workers', async (text, size) => {
  const place = dispatchPlace([
    { id: 'no', trigger: 'PreToolUse', command: 'echo No >&2; exit 2' },
  ]);
  place.work.write('.vscode/settings.json', text);
  expect(await place.dispatch('claude', 'PreToolUse')).toEqual(denial('No'));
  expect(await place.history()).toMatchObject([{ pool: { name: 'gates', size } }]);
});
