// `doctor` reads the agents' own settings. Each row checks it against what the real agent does.
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { gate } from '../support/scratch';
import { AGENTS } from './agents';
import { setUpAgent } from './set-up';

const json = (disableAllHooks) => (text) =>
  JSON.stringify({ ...JSON.parse(text || '{}'), disableAllHooks });
const [OFF, ON] = [json(true), json(false)];
const toml = (lines) => (text) => `${text}\n${lines}\n`;
const CODEX = '.codex/config.toml';
const [ENTRIES, COPILOT] = ['.github/hooks/agent-hooks.json', '.github/copilot/settings.json'];

test.each([
  ['codex', 'off', 'a table', { [`~/${CODEX}`]: toml('  [ features ] # x\n  "hooks" = false') }],
  ['codex', 'off', 'an inline table', { [CODEX]: toml('features = { codex_hooks = false }') }],
  [
    'codex',
    'on',
    'a project that overrules the user',
    { [`~/${CODEX}`]: toml('[features]\nhooks = false'), [CODEX]: toml('features.hooks = true') },
  ],
  ['copilot', 'off', 'the file of entries', { [ENTRIES]: OFF }],
  ['copilot', 'off', 'its settings', { [COPILOT]: OFF, [ENTRIES]: ON }],
  ['copilot', 'off', 'Claude Code’s settings', { '.claude/settings.json': OFF }],
  [
    'copilot',
    'on',
    'settings that overrule Claude Code’s',
    { '.claude/settings.local.json': OFF, [COPILOT]: ON },
  ],
])('%s has its hooks %s, by %s', async (type, state, _how, edits) => {
  const script = () => [{ calls: [AGENTS[type].shell('touch ran')] }];
  const file = [gate('no', { commands: 'touch', decision: 'block', reason: 'No.' })];
  const place = await setUpAgent(type, script, { file });
  for (const [path, edit] of Object.entries(edits)) {
    const [folder, name] = path.startsWith('~/') ? [place.home, path.slice(2)] : [place.work, path];
    folder.write(name, edit(folder.read(name)));
  }
  const isReported = (await cli(place, ['doctor'])).stdout.includes('runs no hook');
  const printed = await place.runAgent();
  expect([isReported, place.work.has('ran')], printed).toEqual([state === 'off', state === 'off']);
});
