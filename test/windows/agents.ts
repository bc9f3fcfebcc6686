import assert from 'node:assert/strict';
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { place } from './place';

const GUARDS = ['destructive-commands', 'secret-files', 'hook-files'];
const FILES = {
  claude: '.claude/settings.local.json',
  codex: '.codex/hooks.json',
  copilot: '.github/hooks/agent-hooks.json',
  gemini: '.gemini/settings.json',
};

for (const [agent, file] of Object.entries(FILES))
  test(`${agent}'s entry guards in cmd.exe, and blocks when its client is broken or its launcher is gone`, () => {
    const { cli, read, spawn, env, work, json } = place([
      { id: 'env', trigger: 'PreToolUse', guard: 'secret-files' },
    ]);
    assert.equal(cli('install', agent).status, 0);
    const [event, tool_name] =
      agent === 'gemini' ? ['BeforeTool', 'run_shell_command'] : ['PreToolUse', 'Bash'];
    const [entry] = JSON.parse(read(file)).hooks[event];
    const call = (command) => {
      // With the drive's letter as VS Code spells it.
      const cwd = work.replace(/^./, (letter) => letter.toLowerCase());
      const input = JSON.stringify({
        session_id: 's',
        hook_event_name: event,
        cwd,
        tool_name,
        tool_input: { command },
      });
      const { status, stdout, stderr } = spawn((entry.hooks?.[0] ?? entry).command, [], {
        shell: true,
        input,
      });
      assert.equal(status, 0, stderr);
      return stdout && JSON.stringify(JSON.parse(stdout));
    };
    assert.match(call('cat .env'), /"deny".*would read the secrets/);
    assert.equal(call('cat README.md'), '');
    assert.deepEqual(
      json('doctor').filter(({ subject }) => subject === 'gates'),
      [],
    );

    const launcher = join(env.LOCALAPPDATA, 'agent-hooks', 'bin', 'agent-hooks.cmd');
    const withNodeMoved = readFileSync(launcher, 'utf8').replace('node.exe"', 'moved.exe"');
    writeFileSync(launcher, withNodeMoved);
    assert.match(call('cat .env'), /"deny".*would read the secrets/);

    const runtime = join(env.LOCALAPPDATA, 'agent-hooks', 'runtime');
    rmSync(join(runtime, readdirSync(runtime)[0], 'dist', 'dispatch.js'));
    assert.match(call('cat README.md'), /"deny".*gave no answer/);

    rmSync(dirname(launcher), { recursive: true });
    const { status, stderr } = spawn((entry.hooks?.[0] ?? entry).command, [], { shell: true });
    assert.deepEqual([status, stderr.includes('its launcher is gone')], [2, true]);
    assert.equal(cli('uninstall', agent).status, 0);
    assert.equal(read(file), undefined);
  });

test('guards and filters take a path in any case, with either separator', () => {
  const { write, cli, work, home } = place([]);
  const posix = work.replaceAll('\\', '/');
  const tool = (name, file_path, expect = 'block') => ({
    tool: name,
    input: { file_path },
    expect,
  });
  const line = (command, expect = 'block') => ({ command, expect });
  const tests = [
    [
      line('rm -rf SRC'),
      line('RM.exe -r "src\\\\deep"'),
      line(`rm -rf "/c${posix.slice(2)}"`),
      line('rm -rf ~'),
      line('rm -rf node_modules /tmp/x >/dev/null', 'pass'),
      line('echo a > src/a.ts', 'pass'),
    ],
    [
      tool('Read', `${work.toLowerCase()}\\.ENV`),
      tool('Read', '.env.'),
      tool('Read', `${home}\\.SSH\\id_rsa`),
      line('cat .E*'),
      line('cat src/a.ts', 'pass'),
    ],
    [
      tool('Write', `${posix.toUpperCase()}/.KIRO/Hooks.json`),
      line('rm -r .Kiro'),
      tool('Write', '.kiro\\steering\\a.md', 'pass'),
    ],
  ];
  const rule = {
    id: 'rule',
    trigger: 'PreToolUse',
    writes: ['db/schema/**', '~/notes/**'],
    decision: 'block',
    reason: 'No',
  };
  const hooks = [
    ...GUARDS.map((guard, index) => ({
      id: guard,
      trigger: 'PreToolUse',
      guard,
      tests: tests[index],
    })),
    {
      ...rule,
      tests: [
        tool('Write', 'DB\\Schema\\a.sql'),
        tool('Write', `${home}\\Notes\\a`),
        line('echo > "$A/a"; echo > DB/$B', 'ask'),
        tool('Write', 'db\\a', 'pass'),
      ],
    },
  ];
  for (const name of ['src/deep/a.ts', 'src/a.ts', '.env']) write(name, 'text');
  write('.kiro/hooks.json', JSON.stringify({ hooks }));
  const { stdout, status } = cli('test');
  assert.equal(status, 0, stdout);
});

test('neither git nor an agent is taken from the workspace', () => {
  const file = {
    runners: { agent: { type: 'claude' } },
    hooks: [{ id: 'ask', trigger: 'Manual', prompt: 'Do it', runner: 'agent' }],
  };
  const { write, at, read, emit, json } = place(file);
  write('claude.cmd', '@echo taken> taken');
  // Started as git, this would print Node's version.
  copyFileSync(process.execPath, at('git.exe'));
  assert.match(emit('Manual').ask.reason, /not on the PATH/);
  assert.match(
    json('doctor').find(({ subject }) => subject === 'git').message,
    /git was not found/,
  );
  assert.equal(read('taken'), undefined);
});
