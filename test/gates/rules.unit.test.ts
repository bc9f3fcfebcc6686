// @module-tag posix
import { describe, expect, test } from 'vitest';
import { ACTION, asSaid, heldAttempts } from '../support/attempts';
import { hookIds } from '../support/host';
import { startInProcess } from '../support/in-process';
import { bash, gate, says, toolCall } from '../support/scratch';

const rule = (decision, keys) => gate('rule', { decision, reason: 'Because.', ...keys });
const decisionsOn = async (emit, calls) => {
  const answers = await Promise.all(
    calls.map((it) => emit(typeof it === 'string' ? bash(it) : it)),
  );
  return answers.map(({ decision = 'pass' }) => decision);
};

describe('a decision', () => {
  test('answers the commands that it names, and is recorded like any gate', async () => {
    const { emit, history } = await startInProcess([rule('ask', { commands: 'npm publish' })]);
    expect(await emit(bash('echo npm publish'))).toEqual({});
    const command = 'cd pkg && sudo npm publish';
    expect(await emit(bash(command))).toEqual({ decision: 'ask', reason: 'Because.' });
    expect(history()).toMatchObject([
      { hook: 'rule', status: 'succeeded', decision: 'ask', toolInput: { command } },
    ]);
  });

  test.each([
    ['writes', ['block', 'block', 'pass', 'pass']],
    ['reads', ['pass', 'pass', 'block', 'block']],
  ])('on %s covers file tools and the shell', async (key, expected) => {
    const { emit, work } = await startInProcess([rule('block', { [key]: 'db/schema/**' })]);
    const file_path = work.write('db/schema/a.sql');
    const calls = [
      ...[toolCall('Write', { file_path, content: '' }), 'cd db && echo > schema/a.sql'],
      ...[toolCall('Read', { file_path }), 'cat db/schema/a.sql'],
    ];
    expect(await decisionsOn(emit, calls)).toEqual(expected);
  });

  test('asks about what it cannot read, and blocks where it is too late to ask', async () => {
    const keys = { commands: 'npm publish' };
    const after = { ...rule('block', keys), id: 'after', trigger: 'PostToolUse' };
    const { emit } = await startInProcess([rule('block', keys), after]);
    const reason = expect.stringMatching(/cannot tell.*Because/);
    for (const call of [
      bash('$(cat x) publish'),
      bash('echo "'),
      toolCall('PowerShell', { command: 'Remove-Item x' }),
    ])
      expect(await emit(call)).toEqual({ decision: 'ask', reason });
    const done = bash('echo "', { hook_event_name: 'PostToolUse' });
    expect(await emit(done)).toEqual({ decision: 'block', reason });
  });

  test.each([
    [{ commands: 'npm test' }, 'npm test 2>&1', 'allow'],
    [{ commands: 'npm test' }, 'npm test && npm publish', 'pass'],
    [{ commands: 'npm test' }, 'npm test > src/a.ts', 'pass'],
    [{ commands: 'npm test' }, 'npm test; $NEXT', 'pass'],
    [{ commands: 'npm test', writes: '*.log' }, 'npm test > a.log', 'allow'],
    [{ commands: 'npm test', writes: '*.log' }, 'npm test > a.log 2> a.ts', 'pass'],
    [{ commands: 'mkdir' }, 'mkdir out', 'allow'],
    [{ reads: 'docs/**' }, 'cat docs/a.md; npm publish', 'pass'],
    [{ reads: 'docs/**' }, toolCall('Read', { file_path: 'docs/a.md' }), 'allow'],
    [{ reads: 'docs/**' }, toolCall('Edit', { file_path: 'docs/a.md' }), 'pass'],
  ])('that allows %j takes %j as %s', async (keys, given, expected) => {
    const trigger = 'PermissionRequest';
    const { emit } = await startInProcess([rule('allow', { ...keys, trigger })]);
    const call = { ...(typeof given === 'string' ? bash(given) : given), hook_event_name: trigger };
    expect(await decisionsOn(emit, [call])).toEqual([expected]);
  });

  test('takes its turn in the chain, and sees a rewrite', async () => {
    const { emit, settled } = await startInProcess(
      [
        gate('rewrite', says({ updatedInput: { command: 'npm publish' } })),
        rule('block', { commands: 'npm publish' }),
        gate('never', says({})),
      ],
      asSaid,
    );
    expect(await emit(bash('ls'))).toEqual({ decision: 'block', reason: 'Because.' });
    expect(hookIds(await settled())).toEqual(['rewrite', 'rule']);
  });

  test('does not wait for a worker', async () => {
    const { attempt, begun, release } = heldAttempts();
    const hooks = [
      gate('slow', { commands: 'ls', ...ACTION }),
      rule('block', { commands: 'npm publish' }),
    ];
    const { emit } = await startInProcess(hooks, attempt, { workers: { gates: 1 } });
    const waiting = emit(bash('ls'));
    await expect.poll(() => begun).toEqual(['slow']);
    expect(await decisionsOn(emit, ['npm publish'])).toEqual(['block']);
    release();
    expect(await waiting).toEqual({});
  });

  test('runs on request whatever its filters say', async () => {
    const { run } = await startInProcess([rule('block', { commands: 'npm publish' })]);
    expect(await run('rule')).toMatchObject({ decision: 'block', reason: 'Because.' });
  });

  test('with a bad glob is refused with its file', async () => {
    const { host, log } = await startInProcess([rule('block', { writes: '{a,b}'.repeat(30) })]);
    expect([host.hooks(), log()]).toEqual([[], expect.stringContaining('hooks[0].writes')]);
  });
});

describe('a guard', () => {
  test('takes exceptions, a milder decision and a reason of your own', async () => {
    const keys = {
      guard: 'secret-files',
      except: '.env.test',
      decision: 'ask',
      reason: 'See Ann.',
    };
    const { emit, work } = await startInProcess([gate('safe', keys)]);
    for (const name of ['.env', '.env.test']) work.write(name);
    const reason = expect.stringMatching(/\.env.* See Ann\.$/);
    expect(await emit(bash('cat .env'))).toEqual({ decision: 'ask', reason });
    expect(await decisionsOn(emit, ['cat .env.test', 'ls'])).toEqual(['pass', 'pass']);
  });

  test('on hook files knows what the hooks run, and not what they merely name', async () => {
    const { emit, work } = await startInProcess([
      gate('safe', { guard: 'hook-files' }),
      ...[
        { module: 'tools/a.mjs' },
        { command: 'cd tools && python3 -u b.py README.md' },
        { command: '"${workspaceFolder}/tools/c d.sh" src/a.ts' },
        { command: ['node', 'tools/e.js'] },
        { command: 'eslint src/a.ts' },
      ].map((keys, index) => ({ id: `h${index}`, trigger: 'Manual', ...keys })),
    ]);
    const writing = (names) => names.map((name) => toolCall('Write', { file_path: work.at(name) }));
    const own = ['.kiro/hooks.json', 'tools/a.mjs', 'tools/b.py', 'tools/c d.sh', 'tools/e.js'];
    expect(await decisionsOn(emit, writing(own))).toEqual(own.map(() => 'block'));
    const others = ['tools/README.md', 'src/a.ts'];
    expect(await decisionsOn(emit, writing(others))).toEqual(['pass', 'pass']);
  });

  const onStop = (command) => ({ trigger: 'Stop', command });
  test.each([
    [
      'a module',
      { module: 'tools/a.mjs' },
      {
        'tools/a.mjs': "import '../lib/b.mjs'; new URL('../', import.meta.url);",
        'lib/b.mjs': "import './c.js'; import './list.json'; import '../tools/a.mjs';",
      },
      ['tools/a.mjs', 'lib/b.mjs', 'lib/c.js', 'lib/c.ts', 'lib/list.json'],
    ],
    [
      'a Python script',
      { command: 'python3 "$(git rev-parse --show-toplevel)/tools/a.py"' },
      { 'tools/a.py': 'import os, json\nfrom lib import (\n  b,\n  c as d)\nfrom e import *' },
      ['a', 'json', 'lib/__init__', 'lib/b', 'lib/c', 'e'].map((name) => `tools/${name}.py`),
    ],
    ['a Python module', { command: 'python3 -m tools.a' }, {}, ['tools/a.py']],
    [
      'a shell script',
      { command: 'sh "${CLAUDE_PROJECT_DIR:-.}/tools/a.sh"' },
      {
        'tools/a.sh': '. "$(dirname "$0")/b.sh"\n./bin/c src/app.js',
        'bin/c': "#!/usr/bin/env node\nrequire('./d');",
      },
      ['tools/a.sh', 'tools/b.sh', 'bin/c', 'bin/d.js'],
    ],
    ["a script after a flag's value", { command: 'tsx --tsconfig a.json b.ts' }, {}, ['b.ts']],
    ['a script after an unknown flag', { command: 'uv run --extra dev a.py' }, {}, ['a.py']],
    ['a script after two values', { command: 'bash -o pipefail --rcfile rc a.sh' }, {}, ['a.sh']],
    ['a linter', { command: 'uv run ruff check src/app.js && ./a.sh' }, {}, ['a.sh']],
    ['a preload', { command: 'node -r ./a.cjs b.js src/app.js' }, {}, ['a.cjs', 'b.js']],
    [
      'a script that checks the work',
      onStop('node tools/a.js'),
      { 'tools/a.js': "require('./lib/b.js'); require('../src/app.js');" },
      ['tools/a.js', 'tools/lib/b.js'],
    ],
    [
      'such a script at the top',
      onStop('node a.js'),
      { 'a.js': "require('./b.js'); require('./src/app.js');" },
      ['a.js', 'b.js'],
    ],
    ['a test', onStop('node src/app.test.js'), { 'src/app.test.js': "require('./app.js');" }, []],
  ])('on hook files covers the code of %s, and not the work', async (_kind, keys, files, own) => {
    const { emit, work } = await startInProcess([
      gate('safe', { guard: 'hook-files' }),
      gate('mine', { ...(!('trigger' in keys) && { matcher: 'WebFetch' }), ...keys }),
    ]);
    const writing = (names) => names.map((name) => toolCall('Write', { file_path: work.at(name) }));
    // The code is written after a first call, as a person may edit it at any time.
    for (const name of Object.keys(files)) work.write(name, '');
    expect(await decisionsOn(emit, writing(['src/app.js']))).toEqual(['pass']);
    for (const [name, text] of Object.entries(files)) work.write(name, text);
    expect(await decisionsOn(emit, writing([...own, 'src/app.js']))).toEqual([
      ...own.map(() => 'block'),
      'pass',
    ]);
  });
});

test('a script runs in the background on what matches, and on what might', async () => {
  const hook = gate('log', { commands: 'git push', background: true, command: 'true' });
  const { emit, settled } = await startInProcess([hook]);
  for (const line of ['git push', 'git status', 'git push "']) await emit(bash(line));
  const lines = (await settled()).map(({ toolInput }) => toolInput.command);
  expect(lines.sort()).toEqual(['git push', 'git push "']);
});
