// @module-tag posix
import { expect, test } from 'vitest';
import { cli } from '../support/cli';
import { scratch } from '../support/scratch';

const GUARD = { id: 'env', trigger: 'PreToolUse', guard: 'secret-files' };
const COMMANDS = [['validate'], ['test'], ['doctor'], ['install', 'claude']];

function withGlobalFile() {
  const place = scratch();
  place.home.writeHooks([{ id: 'hello', trigger: 'Manual', command: 'true' }]);
  return place;
}

test.each(['.kiro/hook.json', '.kiro/hooks.json.txt', 'kiro/hooks.json', 'hooks.json'])(
  'guards that were saved as %s are not taken for loaded',
  async (name) => {
    const place = withGlobalFile();
    const path = place.work.write(name, JSON.stringify({ hooks: [GUARD] }));
    expect((await cli(place, ['validate'])).stderr).toContain(`Nothing reads ${path}.`);
  },
);

test('each check says when the project has no hook file, and only then', async () => {
  const place = withGlobalFile();
  const saysSo = async (args) => {
    const { code, stdout, stderr } = await cli(place, args);
    return [code, (stdout + stderr).includes('no hooks of its own')];
  };
  for (const args of COMMANDS) expect(await saysSo(args)).toEqual([0, true]);
  expect(await saysSo(['install', 'codex', '--global'])).toEqual([0, false]);
  place.work.writeHooks([]);
  for (const args of COMMANDS) expect(await saysSo(args)).toEqual([0, false]);
});
