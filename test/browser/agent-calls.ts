// A folder with a guard, and an agent's calls to it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { bin } from '../../package.json';

const GUARD = `export default ({ tool_input: { command = '' } }) => {
  if (command.includes('publish')) return { decision: 'block', reason: 'Releases are made by CI.' };
  if (command.startsWith('git push')) return { decision: 'ask', reason: 'It leaves this machine.' };
  if (command.startsWith('rm ')) return { updatedInput: { command: command.replace('rm', 'trash') } };
};`;

export const guard = { id: 'guard', trigger: 'PreToolUse', module: '.kiro/guard.mjs' };
export const writeGuard = (work) => work.write('.kiro/guard.mjs', GUARD);

/** Plays Claude Code's part in one session. */
export function agentAt({ work, home }, session_id = 'first-session') {
  const env = { PATH: process.env.PATH, HOME: home.path };
  function send(event, fields?) {
    const args = ['dispatch', 'claude', event, '--workspace', work.path];
    const input = JSON.stringify({ session_id, cwd: work.path, ...fields });
    return String(
      execFileSync(process.execPath, [resolve(bin['agent-hooks']), ...args], { env, input }),
    );
  }
  /** Without `act`, only the gates are asked. */
  function call(tool_name, tool_input, act?) {
    const fields = { tool_name, tool_input, tool_use_id: randomUUID() };
    send('PreToolUse', fields);
    if (!act) return;
    act();
    send('PostToolUse', { ...fields, tool_response: {} });
  }
  const prompt = (text) => send('UserPromptSubmit', { prompt: text });
  const stop = () => send('Stop');
  return {
    prompt,
    stop,
    propose: (command) => call('Bash', { command, description: 'The next step' }),
    bash: (command) =>
      call('Bash', { command }, () => execFileSync('sh', ['-c', command], { cwd: work.path, env })),
    write: (name, content) =>
      call('Write', { file_path: work.at(name), content }, () => work.write(name, content)),
    turn(text, calls) {
      prompt(text);
      calls();
      stop();
    },
  };
}
