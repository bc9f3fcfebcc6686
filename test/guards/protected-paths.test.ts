// @module-tag posix
// The lines here are data for the guard. None is run.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { judgeCall } from '../../src/guards/judge';
import { DIALECT_NAMES, DIALECTS } from '../../src/model/agents';
import { HOOK_PATHS, SETTINGS_PATHS } from '../../src/model/protected-paths';
import { readCall } from '../../src/shell/read-call';
import { Boundary } from '../../workers/tools/boundary';
import { ToolRefusal } from '../../workers/tools/tool-error';
import { scratch } from '../support/scratch';

function project() {
  const { work, state } = scratch();
  const place = { root: work.path, hookFiles: [], stateRoot: state.path, except: [] };
  const stops = async (tool_name, tool_input) => {
    const reading = readCall({ tool_name, tool_input, cwd: work.path });
    return (await judgeCall('hook-files', reading, place))?.isCertain === true;
  };
  const refusers = async (name) => {
    const boundary = await Boundary.of(work.path, []);
    const outcome = await boundary.forWriting(name).catch((error) => error);
    return [
      ...((await stops('Write', { file_path: work.at(name), content: '' })) ? ['guard'] : []),
      ...(outcome instanceof ToolRefusal ? ['file tools'] : []),
    ];
  };
  return { work, refusers, stopsLine: (command) => stops('Bash', { command }) };
}

const exampleOf = (row) => row.replace('**', 'libs/a').replace('*', 'a');

test.each(HOOK_PATHS.map(exampleOf))('neither an agent nor a model writes %s', async (path) => {
  const { refusers, stopsLine } = project();
  for (const name of [path, `packages/a/${path}`, `${path}/a`, path.toUpperCase()])
    expect(await refusers(name), name).toEqual(['guard', 'file tools']);
  expect(await stopsLine(`echo > '${path}'`)).toBe(true);
});

test.each(SETTINGS_PATHS.map(exampleOf))('a model does not write %s', async (path) => {
  expect(await project().refusers(`${path}/notes.md`)).toEqual(['file tools']);
});

test.each([
  ...['lefthook.yaml', 'lefthook.toml', '.lefthook.jsonc', '.config/lefthook-local.json'],
  ...['.lefthook/pre-commit/a.sh', '.config/husky/init.sh', '.pre-commit-config.yaml'],
  ...['.github/copilot/settings.local.json', '.git/worktrees/a/config.worktree'],
])('%s, which its tool reads, has a row', async (name) => {
  expect(await project().refusers(name)).toEqual(['guard', 'file tools']);
});

test.each([
  ...['docs/lefthook.md', 'my-lefthook.yml', 'lefthook.yml.md', 'lefthookxyml', 'src/hooks/a.ts'],
  ...['.github/workflows/ci.yml', '.config/other.toml', 'etc/a.conf', 'package.json'],
])('%s may be written', async (name) => {
  expect(await project().refusers(name)).toEqual([]);
});

test.each(DIALECT_NAMES)('every file that an install writes for %s is protected', async (agent) => {
  const { refusers } = project();
  const { file, sharedFile = file, global } = DIALECTS[agent].settings;
  for (const name of [file, sharedFile, join('home', global.folder, global.file)])
    expect(await refusers(name), name).toEqual(['guard', 'file tools']);
});

test("an agent's settings are protected where its variable has moved them", async () => {
  const { work, stopsLine } = project();
  const lines = ['rm moved/hooks.json', 'rm moved/config.toml', 'rm moved/notes.md'];
  vi.stubEnv('CODEX_HOME', work.at('moved'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await Promise.all(lines.map(stopsLine))).toEqual([true, true, false]);
});

test('a model does not write the file that a protected name links to', async () => {
  const { work, refusers } = project();
  symlinkSync(work.write('config/checks.toml', ''), work.at('lefthook.toml'));
  expect(await refusers('config/checks.toml')).toContain('file tools');
});

test.each([
  ['.config', '.config/lefthook.toml'],
  ['.github', '.github/hooks/a.json'],
  ['.github/copilot', '.github/copilot/settings.json'],
])('%s may be removed until it holds %s', async (folder, file) => {
  const { work, stopsLine } = project();
  work.write(`${folder}/other.txt`, '');
  expect(await stopsLine(`rm -r ${folder}`)).toBe(false);
  work.write(file, '');
  expect(await stopsLine(`rm -r ${folder}`)).toBe(true);
});

test.each(['lefthook-local.toml', '.husky/pre-commit', '.cursor/hooks.json'])(
  'git may not sweep away an uncommitted %s',
  async (file) => {
    const { work, stopsLine } = project();
    work.init().write('notes.md', '');
    expect(await stopsLine('git clean -fd')).toBe(false);
    work.write(file, '');
    expect(await stopsLine('git clean -fd')).toBe(true);
  },
);
