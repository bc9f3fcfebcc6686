// @module-tag posix
import { spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/base/find-program';
import { orBlockOnWindows, windowsCommand } from '../../src/connect/install/entry-commands';
import { cli } from '../support/cli';
import { startHost } from '../support/host';
import { bash, gate, manual, scratch } from '../support/scratch';

test('bash runs its own syntax, with a literal value, and explain names it', async () => {
  const command = '[[ -n ${relativeFile} ]] && echo ${relativeFile}';
  const place = await startHost([manual('mine', { command, shell: 'bash' })]);
  expect(await place.run('mine', '$(a) b')).toMatchObject({ output: '$(a) b\n' });
  expect((await cli(place, ['explain', 'Manual'])).stdout).toContain('Shell: bash');
});

test('cmd is refused where there is none', async () => {
  const { run } = await startHost([manual('mine', { command: 'dir', shell: 'cmd' })]);
  expect((await run('mine')).reason).toContain('under "windows"');
});

test.each([
  [{ command: ['a'], shell: 'bash' }, 'An array needs none'],
  [{ module: 'a.mjs', shell: 'bash' }, 'belongs beside a "command"'],
  [{ command: 'a', windows: { command: 'b ${file}', shell: 'pwsh' } }, 'in a line for pwsh'],
])('%j is refused with a remedy', async (keys, words) => {
  const place = scratch();
  place.work.writeHooks([manual('mine', keys)]);
  expect((await cli(place, ['validate'])).stderr).toContain(words);
});

// .ci/run installs it. It has the parser of the one on Windows.
describe.runIf(findProgram('pwsh'))('PowerShell', () => {
  test.each([
    [
      '$call = [Console]::In.ReadToEnd() | ConvertFrom-Json; @{ decision = "ask"; reason = $call.tool_name } | ConvertTo-Json',
      { decision: 'ask', reason: 'Bash' },
    ],
    ["sh -c 'echo No >&2; exit 2'", { decision: 'block', reason: 'No' }],
    [
      'Get-Item no-such',
      { decision: 'block', reason: expect.stringContaining('exited with code 1') },
    ],
  ])('answers for a gate: %s', async (command, answer) => {
    const { emit } = await startHost([gate('mine', { command, shell: 'pwsh', timeoutMs: 50_000 })]);
    expect(await emit(bash('ls'))).toMatchObject(answer);
  });
});

test.for(['bash', 'pwsh'])('%s reads an entry for Windows as cmd.exe does', (shell, { skip }) => {
  skip(!findProgram(shell));
  const { root } = scratch();
  const state = "Zoë O'Neil (a&b)";
  chmodSync(root.write(`${state}/bin/agent-hooks`, '#!/bin/sh\nprintf "[%s]" "$@"'), 0o755);
  const line = windowsCommand(
    { agent: 'codex', reach: 'local', workspace: 'C:\\my wörk', stateRoot: root.at(state) },
    'Stop',
  );
  expect(spawnSync(shell, ['-c', line], { encoding: 'utf8' }).stdout).toBe(
    '[dispatch][codex][Stop][--workspace][C:/my wörk]',
  );
});

test.for(['bash', 'pwsh'])(
  'in %s, such an entry blocks if its launcher is gone',
  (shell, { skip }) => {
    skip(!findProgram(shell));
    const { root } = scratch();
    chmodSync(root.write('bin/agent-hooks', '#!/bin/sh\nprintf "[%s]" "$@"'), 0o755);
    const install = {
      agent: 'codex',
      reach: 'global',
      workspace: '',
      stateRoot: root.path,
    } as const;
    const line = windowsCommand(install, 'PreToolUse') + orBlockOnWindows(install);
    const call = () => spawnSync(shell, ['-c', line], { encoding: 'utf8' });
    expect(call()).toMatchObject({ status: 0, stdout: '[dispatch][codex][PreToolUse][--global]' });
    root.remove('bin');
    expect(call()).toMatchObject({ status: 2, stderr: expect.stringContaining('agent-hooks') });
  },
);
