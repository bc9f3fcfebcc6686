// @module-tag posix
// @module-tag slow
// What stays in force while a hook file is invalid, and how the commands show it.
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { gate, manual, scratch } from '../support/scratch';

const PRINTS = manual('prints', { command: 'echo acme_abcdefgh zeta_1234' });
/** Only an engine can tell that the second is sound, and that the first is not. */
const PATTERNS = ['(?<=a)b', '(?s)zeta_\\d+', 'acme_[a-z]{8}'];
const withPatterns = { secretPatterns: PATTERNS };

test.each([
  ['a pattern that RE2 refuses', withPatterns],
  ['an unknown key', { ...withPatterns, hoks: [] }],
  ['a syntax error', JSON.stringify(withPatterns).slice(0, -2)],
])(
  'a file that has always had %s hides its secrets from other files’ hooks',
  async (_slip, file) => {
    const place = scratch();
    place.home.writeHooks([PRINTS]);
    const { run } = await startHost(file, {}, place);
    expect((await run('prints')).output.trim()).toBe('[REDACTED] [REDACTED]');
  },
);

test('so does one that was invalid before there was any hook, until it is mended', async () => {
  const { run, home, host, reload } = await startHost({ ...withPatterns, hoks: [] });
  home.writeHooks([PRINTS]);
  await host.load();
  expect((await run('prints')).output.trim()).toBe('[REDACTED] [REDACTED]');
  await reload([]);
  expect((await run('prints')).output.trim()).toBe('acme_abcdefgh zeta_1234');
});

test('a pattern that is added with a slip is in force beside the last valid version', async () => {
  const { run, reload } = await startHost([PRINTS]);
  await reload({ ...withPatterns, hooks: [PRINTS] });
  expect((await run('prints')).output.trim()).toBe('[REDACTED] [REDACTED]');
});

test('list, explain and doctor show the last valid version, and fail', async () => {
  const place = scratch([
    gate('no-push', { commands: 'git push', decision: 'block', reason: 'No.' }),
    { id: 'grant', trigger: 'PermissionRequest', commands: 'ls', decision: 'allow' },
  ]);
  await cli(place, ['validate']);
  place.work.writeHooks('{ "hooks": [');
  const explain = (trigger, command) =>
    cli(place, [
      'explain',
      trigger,
      '--data',
      JSON.stringify({ tool_name: 'Bash', tool_input: { command } }),
    ]);

  const list = await cli(place, ['list']);
  expect(list).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('with 2 hook(s), stays in force'),
  });
  expect(list.stdout).toMatch(/no-push .* on, from the last valid version/);
  expect((await cli(place, ['list', '--json'])).json()).toMatchObject([
    { stale: true },
    { stale: true },
  ]);
  expect((await explain('PreToolUse', 'git push')).stdout).toMatch(
    /last valid version.*It would block/,
  );
  expect((await explain('PermissionRequest', 'ls')).stdout).toMatch(
    /grant would run.*grants nothing.*no objection/,
  );
  const doctor = await cli(place, ['doctor', '--json']);
  expect([doctor.code, doctor.json()[0]]).toMatchObject([
    2,
    { status: 'problem', message: expect.stringContaining('is invalid. Its last valid version') },
  ]);
});
