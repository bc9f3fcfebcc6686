// @module-tag posix
// @module-tag slow
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { releasePlace } from './fixtures';

/** The normal form may gain keys, and reasons may be reworded. What was unset must stay unset. */
function expectSameHooks(actual, recorded) {
  const keys = [...new Set<string>(recorded.flatMap(Object.keys))];
  const meaningOf = (hook) => ({
    ...Object.fromEntries(keys.map((key) => [key, hook[key]])),
    disabledBecause: hook.disabledBecause?.code,
  });
  expect(actual.map(meaningOf)).toMatchObject(recorded.map(meaningOf));
}

test('hook files that use every key mean what they meant', async () => {
  const place = releasePlace();
  place.work.init().writeHooks(place.text('hook-files/workspace.json'));
  place.work.write('.kition/hooks.json', place.text('hook-files/kition.json'));
  place.home.writeHooks(place.text('hook-files/global.json'));
  const { code, json } = await cli(place, ['list', '--json']);
  expect(code).toBe(0);
  expectSameHooks(json(), place.json('hook-files/list.json'));
});

test('imported hooks mean what they meant, still block, and are not imported twice', async () => {
  const place = releasePlace();
  const { work } = place;
  const imported = place.text('import/hooks.json');
  work.writeHooks(imported);
  work.write('.claude/settings.json', place.text('import/claude-settings.json'));
  work.write('.claude/refuse.sh', 'echo Not that >&2; exit 2');
  expectSameHooks((await cli(place, ['list', '--json'])).json(), place.json('import/list.json'));

  const data = JSON.stringify({ tool_name: 'Bash', tool_input: { command: 'ls' } });
  expect((await cli(place, ['emit', 'PreToolUse', '--data', data, '--json'])).json()).toMatchObject(
    [{ hook: 'pretooluse-refuse', decision: 'block', reason: expect.stringContaining('Not that') }],
  );
  expect((await cli(place, ['import'])).code).toBe(0);
  expect(work.read('.kiro/hooks.json')).toBe(imported);
});
