import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import * as vscode from 'vscode';
import { api, eventually, pickFirst, runsOf, save, useHooks, work } from './workbench';

const command = (name, argument?) => vscode.commands.executeCommand(`agentHooks.${name}`, argument);
const onSave = (id, keys) => ({
  id,
  trigger: 'FileSave',
  files: '*.txt',
  command: 'true',
  ...keys,
});
const guard = { id: 'guard', trigger: 'PreToolUse', command: 'echo No >&2; exit 2' };
const call = { hook_event_name: 'PreToolUse', tool_name: 'Bash' };

export function defineCommands() {
  it('Connect Agent writes a command that reaches this window’s gates', async () => {
    await useHooks({ hooks: [guard] });
    await pickFirst('agentHooks.connectAgent', 'claude');
    const [{ hooks }] = JSON.parse(work.read('.claude/settings.local.json')).hooks.PreToolUse;
    const script = `echo '{"tool_name":"Bash","tool_input":{"command":"ls"}}' | ${hooks[0].command}`;
    const runs = await runsOf(1, async () => {
      const { stdout } = await promisify(execFile)('/bin/sh', ['-c', script], {
        env: { HOME: process.env.HOME },
      });
      assert.equal(JSON.parse(stdout).hookSpecificOutput.permissionDecision, 'deny');
    });
    assert.equal(runs[0].decision, 'block');
    await pickFirst('agentHooks.disconnectAgent', 'claude');
    assert.equal(work.has('.claude'), false);
  });

  it('Pause holds back saves, but not the gates that another extension asks', async () => {
    await useHooks({ hooks: [guard, onSave('saved')] });
    await command('pause');
    const paused = await runsOf(1, async () => {
      await save('a.txt');
      assert.deepEqual(await api().emit(call), { decision: 'block', reason: 'No' });
    });
    await command('resume');
    const resumed = await runsOf(1, () => save('a.txt'));
    assert.deepEqual(
      [...paused, ...resumed].map((run) => run.hook),
      ['guard', 'saved'],
    );
  });

  it('Cancel Run ends a run, and Run Again repeats its event', async () => {
    await useHooks({
      hooks: [onSave('slow', { command: '[ -e quick ] || sleep 300; printf %s ${relativeFile}' })],
    });
    const [cancelled] = await runsOf(1, async () => {
      await save('a.txt');
      await eventually(() => assert.equal(api().status().running, 1));
      await command('cancelRun');
    });
    work.write('quick');
    const [again] = await runsOf(1, () => command('runAgain', cancelled));
    assert.deepEqual([cancelled.status, again.output], ['cancelled', 'a.txt']);
  });

  it('"output": "problems" puts lines in Problems until a later run has none', async () => {
    await useHooks({
      hooks: [onSave('todo', { command: 'grep -Hn TODO ${relativeFile}', output: 'problems' })],
    });
    const problems = () =>
      vscode.languages
        .getDiagnostics(vscode.Uri.file(work.at('a.txt')))
        .map(({ range, message, source }) => [range.start.line, message, source]);
    await runsOf(1, () => save('a.txt', 'one\nTODO two'));
    assert.deepEqual(problems(), [[1, 'TODO two', 'Agent Hooks: todo']]);
    await runsOf(1, () => save('a.txt', 'done'));
    assert.deepEqual(problems(), []);
  });
}
