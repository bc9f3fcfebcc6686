// @module-tag posix
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { YIELDING_DISK } from '../../src/base/disk';
import { readBases } from '../../src/config/extends/read-bases';
import { sourcesIn } from '../../src/config/locations';
import { parseHookFile } from '../../src/config/parse-hook-file';
import { guessPolicies } from '../../src/gates/policies';
import { gate, onCommit, onSave, scratch } from '../support/scratch';

const COMMIT = 'a'.repeat(40);
const LINT = onSave('lint', { command: 'eslint ${file}', files: '*.js', env: { A: '1' } });
const GUARD = gate('guard', { guard: 'secret-files' });

/** `files` are by their paths from the workspace. */
async function load(own, files = {}, { work, state } = scratch()) {
  for (const [name, content] of Object.entries(files)) {
    const isJson = typeof content === 'object' && !Buffer.isBuffer(content);
    work.write(name, isJson ? JSON.stringify(content, null, 2) : content);
  }
  const [source] = sourcesIn(work.path, 'workspace');
  const bytes = Buffer.from(JSON.stringify(own, null, 2));
  work.write('.kiro/hooks.json', bytes);
  const { bases } = await readBases(bytes, source, state.path, YIELDING_DISK);
  const parsed = parseHookFile(bytes, source, { bases });
  const messages = parsed.diagnostics.map(({ message }) => message).join('\n');
  return { ...parsed, work, messages, hooks: parsed.file?.hooks };
}

const withBase = (hooks, own = [], files = {}) =>
  load({ extends: '../team', hooks: own }, { 'team/hooks.json': { hooks }, ...files });

test.each([
  ['./team.json', '.kiro/team.json'],
  ['./team.json', 'team.json'],
  ['..\\team\\hooks.json', 'team/hooks.json'],
  ['../../.kiro/hooks.json', '../.kiro/hooks.json'],
  ['../.kiro/hooks.json', '../.kiro/hooks.json'],
  ['../other', '../other/.kiro/hooks.json'],
  ['policy', 'node_modules/policy/hooks.json'],
  ['policy.js', '../node_modules/policy.js/hooks.json'],
  ['@acme/policy/strict.json', 'node_modules/@acme/policy/strict.json'],
  [`git+ssh://git@example.com/p.git#${COMMIT}`, `../state/bases/${COMMIT}/hooks.json`],
  [`git@example.com:p.git#${COMMIT}:a/b.json`, `../state/bases/${COMMIT}/a/b.json`],
])('%s finds %s', async (entry, path) => {
  const { hooks, work } = await load({ extends: entry }, { [path]: { hooks: [GUARD] } });
  expect(hooks).toMatchObject([{ id: 'guard', origin: { path: work.at(path) } }]);
});

test.each([
  ['a byte-order mark, comments and CRLF', (text) => `\uFEFF// Ours\r\n${text}\r\n`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('a base may have %s', async (_name, save) => {
  const files = { 'a.json': save('{ "extends": "./b.json", }'), 'b.json': { hooks: [GUARD] } };
  expect((await load({ extends: './a.json' }, files)).hooks).toMatchObject([{ id: 'guard' }]);
});

test.each([
  ['missing', './gone.json', {}, 'does not exist'],
  ['empty', './a.json', { 'a.json': '' }, 'is empty'],
  ['no JSON', './a.json', { 'a.json': '{\n  "hooks": [\n' }, 'a.json:3:1: Expected a closing'],
  ['against the schema', './a.json', { 'a.json': { hoks: [] } }, 'a.json:2:3: Unknown key'],
  ['against a rule', './a.json', { 'a.json': { hooks: [onSave('x')] } }, 'does nothing'],
  ['of two like ids', './a.json', { 'a.json': { hooks: [LINT, LINT] } }, 'is used twice'],
  ['itself', './hooks.json', {}, 'is circular'],
  ['circular', './a.json', { 'a.json': { extends: './.kiro/hooks.json' } }, 'is circular'],
  ['without its own base', './a.json', { 'a.json': { extends: 'gone' } }, 'is not installed'],
  ['a package with a version', 'policy@1', {}, 'without its version'],
  ['a branch', 'https://example.com/p.git#main', {}, 'is not pinned'],
  ['a short hash', 'https://example.com/p.git#abc1234', {}, 'is not pinned'],
  ['a command for git', `ext::sh -c x#${COMMIT}`, {}, 'is neither a path'],
  [
    'outside its commit',
    `file:///p#${COMMIT}:../x.json`,
    { [`../state/bases/${COMMIT}/a`]: '' },
    'lies outside',
  ],
  [
    'a package that has the file only further up',
    'policy',
    { 'node_modules/policy/package.json': {}, '../node_modules/policy/hooks.json': {} },
    'has no hooks.json',
  ],
])('a base that is %s makes the file invalid, at its entry', async (_name, entry, files, text) => {
  const { file, diagnostics, work } = await load({ extends: [entry] }, files);
  expect(file).toBeUndefined();
  expect(diagnostics).toMatchObject([
    { file: work.at('.kiro/hooks.json'), line: 3, message: expect.stringContaining(text) },
  ]);
});

test('a message shows no credentials of a URL', async () => {
  const { messages } = await load({ extends: `https://me:hunter2@example.com/p.git#${COMMIT}` });
  expect(messages).toContain('"https://example.com/p.git#aaaaaaaaaaaa" has not been fetched');
});

test("a fault that the engine finds in a base's pattern names the base's line", async () => {
  const { locate } = await withBase([GUARD, LINT]);
  expect(locate([{ path: ['hooks', 1, 'files'], message: 'Bad.' }])).toMatchObject([
    { line: 2, message: expect.stringMatching(/team\/hooks.json:12:16: Bad\.$/) },
  ]);
});

test('runners, patterns and settings come along, and the nearer file wins', async () => {
  const runner = (command) => ({ type: 'command', command });
  const { file, messages } = await load(
    { extends: ['./a.json', './b.json'], secretPatterns: ['own'], runners: { two: runner('own') } },
    {
      'shared.json': { hooks: [GUARD], secretPatterns: ['shared'], concurrency: 2 },
      'a.json': { extends: './shared.json', runners: { one: runner('a'), two: runner('a') } },
      'b.json': {
        extends: './shared.json',
        hooks: [onSave('ask', { prompt: 'Hi', runner: 'one' })],
      },
    },
  );
  expect(messages).toBe('');
  expect(file).toMatchObject({
    hooks: [{ id: 'guard', origin: { name: './shared.json' } }, { id: 'ask' }],
    secretPatterns: ['shared', 'own'],
    concurrency: 2,
  });
  expect([...file.runners.values()]).toEqual([runner('a'), runner('own')]);
});

test("a base that replaces another's hook draws a warning", async () => {
  const files = {
    'a.json': { hooks: [GUARD] },
    'b.json': { hooks: [{ ...GUARD, enabled: false }] },
  };
  const { diagnostics } = await load({ extends: ['./a.json', './b.json'] }, files);
  expect(diagnostics).toMatchObject([{ code: 'CONFIG_SUSPECT', path: ['extends', 1] }]);
});

test.each([
  [{}, ['CONFIG_SUSPECT']],
  [{ $schema: 'a', version: 1, hooks: [], runners: {} }, ['CONFIG_SUSPECT']],
  [{ secretPatterns: ['key-\\d+'] }, []],
  [{ concurrency: 2 }, []],
])('a base that brings nothing draws a warning: %j', async (base, codes) => {
  const { diagnostics, hooks } = await load(
    { extends: './a.json', hooks: [GUARD] },
    { 'a.json': base },
  );
  expect([diagnostics.map(({ code }) => code), hooks.length]).toEqual([codes, 1]);
});

describe('an entry with an inherited id', () => {
  test.each([
    [{ enabled: false }, { enabled: false, files: ['*.js'] }],
    [{ trigger: 'onSave', files: '*.ts' }, { files: ['*.ts'] }],
    [{ env: { B: '2' } }, { env: { A: '1', B: '2' } }],
    [{ module: 'own.mjs' }, { steps: [{ type: 'module', module: 'own.mjs' }], files: ['*.js'] }],
  ])('adjusts the hook in its place: %j', async (keys, expected) => {
    const { hooks } = await withBase([LINT, GUARD], [{ id: 'lint', ...keys }]);
    expect(hooks).toMatchObject([{ ...expected, origin: { isAdjusted: true } }, { id: 'guard' }]);
  });

  test('keeps a guard whose decision it changes', async () => {
    const { hooks } = await withBase([GUARD], [{ id: 'guard', decision: 'ask' }]);
    expect(hooks).toMatchObject([{ guard: 'secret-files', decision: 'ask' }]);
  });

  test('replaces the hook if it is a whole one', async () => {
    const { hooks } = await withBase([LINT], [onSave('lint', { command: 'own' })]);
    expect(hooks).toMatchObject([{ files: undefined, steps: [{ command: 'own' }] }]);
    expect(hooks[0].origin).toBeUndefined();
  });

  test.each([
    [{ id: 'gaurd', enabled: false }, 'Did you mean "guard"?'],
    [onSave('guard', { command: 'x' }), 'on another trigger'],
    [{ id: 'guard', batch: true }, 'cannot apply to PreToolUse'],
  ])('is an error as %j', async (entry, text) => {
    const { diagnostics } = await withBase([GUARD], [entry]);
    expect(diagnostics).toMatchObject([{ message: expect.stringContaining(text) }]);
    expect(diagnostics[0].path.slice(0, 2)).toEqual(['hooks', 0]);
  });
});

test.each([
  ['./run.sh ${file}', '"@/run.sh" ${file}'],
  ['cd sub && sh run.sh>log', 'cd sub && sh "@/run.sh">log'],
  ['[ -x run.sh ] && "./run.sh"', '[ -x "@/run.sh" ] && "@/run.sh"'],
  ['echo "$(./run.sh)"', 'echo "$("@/run.sh")"'],
  [`sh -c './run.sh a'`, `sh -c '"@/run.sh" a'`],
  ['bash -ec "./run.sh $A"', `bash -ec "'@/run.sh' $A"`],
  [`pwsh -c './run.sh'`, `pwsh -c '& "@/run.sh"'`],
  ['pwsh -NoProfile -Command "./run.sh a"', `pwsh -NoProfile -Command "& '@/run.sh' a"`],
  [
    ['sh', 'run.sh', 'data.txt'],
    ['sh', '@/run.sh', 'data.txt'],
  ],
  [
    ['pwsh', '-Command', './run.sh'],
    ['pwsh', '-Command', '& "@/run.sh"'],
  ],
  ['ls | xargs ./run.sh data.txt', 'ls | xargs "@/run.sh" data.txt'],
  ['ls | xargs -r -n 1 sh run.sh', 'ls | xargs -r -n 1 sh "@/run.sh"'],
  ['ls | xargs -I {} ./run.sh {}', 'ls | xargs -I {} "@/run.sh" {}'],
  ['./gradlew check data.txt', './gradlew check data.txt'],
])("the base's own scripts are found beside it in %j", async (command, expected) => {
  const files = { 'team/run.sh': '', 'team/data.txt': '' };
  const { hooks, work } = await withBase([onSave('it', { command })], [], files);
  const placed = JSON.stringify(expected).replaceAll('@', work.at('team'));
  expect(hooks[0].steps[0].command).toEqual(JSON.parse(placed));
});

test("modules, prompt files and a runner's script are found beside the base", async () => {
  const base = {
    runners: { own: { type: 'command', command: ['sh', 'ask.sh'] } },
    hooks: [
      onSave('it', { steps: [{ module: 'a.mjs' }, { promptFile: './b.md', runner: 'own' }] }),
    ],
  };
  const files = { 'team/.kiro/hooks.json': base, 'team/ask.sh': '' };
  const { file, work } = await load({ extends: './team' }, files);
  expect(file.hooks[0].steps).toMatchObject([
    { module: 'team/a.mjs' },
    { promptFile: 'team/b.md' },
  ]);
  expect(file.runners.get('own').command).toEqual(['sh', work.at('team/ask.sh')]);
});

test("an inherited git hook follows the repository above a monorepo's package", async () => {
  const files = { '../.git/HEAD': '', '../a.json': { hooks: [onCommit('it', { command: 'x' })] } };
  const { hooks } = await load({ extends: '../../a.json' }, files);
  expect(hooks).toMatchObject([{ repositoryRoot: '..' }]);
});

test("a package's own base is found where pnpm keeps it", async () => {
  const place = scratch();
  const store = place.work.child('node_modules/.pnpm/outer@1/node_modules');
  store.write('outer/hooks.json', '{ "extends": "inner" }');
  store.write('inner/hooks.json', JSON.stringify({ hooks: [GUARD] }));
  symlinkSync(store.at('outer'), place.work.at('node_modules/outer'));
  const { hooks } = await load({ extends: 'outer' }, {}, place);
  expect(hooks).toMatchObject([{ origin: { name: 'inner' } }]);
});

test.each(['{ "extends": "policy" }', '{ extends: [', '{ "extend": "policy" }'])(
  'a file that is not loaded may guard anything: %s',
  (text) => {
    expect(guessPolicies(Buffer.from(text))).toMatchObject({
      PreToolUse: 'block',
      GitPreCommit: 'block',
      GitPrePush: 'block',
      Stop: 'continue',
    });
  },
);
