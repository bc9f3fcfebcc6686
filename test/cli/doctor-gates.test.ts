// @module-tag posix
// @module-tag slow
// A gate that is in the hook file and guards nothing is named by `doctor`, and by what the editor's views ask.
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { dispatchPlace } from '../support/dispatch';
import { gitGate, installedPlace } from '../support/git-gates';
import { startHost } from '../support/host';
import { gate } from '../support/scratch';

const findings = async (place, status) =>
  (await cli(place, ['doctor', '--json']))
    .json()
    .filter((finding) => finding.status === status)
    .map(({ subject, message }) => `${subject}: ${message}`);

test.each([
  ['claude', 'work', '.claude/settings.json', '{ "disableAllHooks": true }'],
  ['claude', 'home', '.claude/settings.json', '{ "disableAllHooks": true }'],
  ['codex', 'home', '.codex/config.toml', 'model = "m"\n[features]\nhooks = false\n'],
  ['gemini', 'home', '.gemini/settings.json', '{ "hooksConfig": { "enabled": false } }'],
  ['gemini', 'home', '.gemini/settings.json', '{ "hooksConfig": { "disabled": ["agent-hooks"] } }'],
  ['copilot', 'work', '.github/copilot/settings.json', '{ "disableAllHooks": true }'],
])(
  'doctor says that %s runs no hook, for the %s folder’s %s: %j',
  async (agent, at, name, text) => {
    const place = dispatchPlace([gate('env', { guard: 'secret-files' })]);
    await cli(place, ['install', agent]);
    const file = place[at].write(name, text);
    expect(await findings(place, 'problem')).toEqual([
      expect.stringContaining(`in ${file}. Remove`),
    ]);
  },
);

test('a project’s setting outranks the user’s', async () => {
  const place = dispatchPlace([gate('env', { guard: 'secret-files' })]);
  await cli(place, ['install', 'claude']);
  place.home.write('.claude/settings.json', '{ "disableAllHooks": true }');
  place.work.write('.claude/settings.json', '{ "disableAllHooks": false }');
  expect(await findings(place, 'problem')).toEqual([]);
});

test('doctor names a git gate that is switched off, and a hook that git cannot run', async () => {
  const place = await installedPlace([
    gitGate('lint', 'pre-commit', { command: 'true' }),
    gitGate('tests', 'pre-push', { command: 'true' }),
  ]);
  await cli(place, ['disable', 'lint']);
  expect(await findings(place, 'note')).toContainEqual(
    expect.stringMatching(/^hook lint: .*guards nothing\. You switched it off/),
  );
  chmodSync(place.work.at('.git/hooks/pre-push'), 0o644);
  expect(await findings(place, 'problem')).toEqual([expect.stringContaining("git's pre-push")]);
});

test('doctor and the views name each gate whose script is missing', async () => {
  const missing = {
    direct: { command: './gone.sh --strict' },
    words: { command: ['node', 'my scripts/gone.mjs', '${file}'] },
    interpreted: { command: 'cd sub && X=1 python3 gone.py' },
    variable: { command: 'sh ${workspaceFolder}/lost.sh' },
    module: { module: 'gone.mjs' },
  };
  const whole = {
    there: { command: 'sh here.sh gone.txt' },
    tested: { command: '[ ! -x ./gone.sh ] || ./gone.sh' },
    inline: { command: 'node -e "process.exit()"' },
    computed: { command: '"$TOOLS"/check.sh' },
  };
  const hooks = Object.entries({ ...missing, ...whole }).map(([id, keys]) => gate(id, keys));
  const place = dispatchPlace(hooks);
  place.work.write('here.sh');
  place.work.child('sub');
  await cli(place, ['install', 'claude']);
  expect(await findings(place, 'problem')).toEqual(
    Object.keys(missing).map((id) => expect.stringMatching(`^hook ${id}: .* does not exist`)),
  );

  place.work.write('.claude/settings.json', '{ "disableAllHooks": true }');
  const { host } = await startHost(undefined, {}, place);
  const idle = await host.ask('idleHooks', host.config);
  expect(host.loadedHooks.map(({ key }) => idle.get(key).state)).toEqual([
    ...Object.keys(missing).map(() => 'no script'),
    ...Object.keys(whole).map(() => 'off in the agent'),
  ]);
});
