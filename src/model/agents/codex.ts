import { textOf } from '../../base/json';
import { CLAUDE_EVENTS, claudeStyle } from './claude';
import { copies, shellTool } from './common-arguments';
import { specific, type Dialect } from './dialect';

/** Codex warns of any longer one. */
const SESSION_END_TIMEOUT_S = 3;

// A key that Codex does not expect on an event voids the whole answer, and the tool then runs.
export const codex: Dialect = {
  title: 'Codex',
  shellFolder: 'workdir',
  marks: ['CODEX_SANDBOX', 'CODEX_THREAD_ID'],
  events: CLAUDE_EVENTS,
  tools: {
    spawn_agent: { name: 'Agent', keys: { message: 'prompt' } },
    view_image: { name: 'Read', adds: copies({ file_path: 'path' }) },
    // Codex calls its shells Bash itself, and runs no hook for `write_stdin`. These hold if that changes.
    ...{ exec_command: shellTool('cmd'), write_stdin: shellTool('chars') },
    ...{ shell: shellTool('command'), shell_command: shellTool('command') },
    local_shell: shellTool('command'),
  },
  takesResultAs: 'any',
  canAsk: false,
  takesContext: ['PreToolUse', 'PostToolUse', 'UserPromptSubmit', 'SessionStart', 'SubagentStart'],
  contextLimit: () => 10_000,
  endsTurnOn: ['SessionStart', 'UserPromptSubmit', 'PreCompact', 'Stop'],
  hidesMessageOn: ['SessionEnd'],
  outputText: () => undefined,
  write(reply, exchange) {
    const { trigger, name } = exchange;
    if (trigger === 'PreToolUse' && reply.input !== undefined) {
      // A rewrite counts only with `allow`, which here does not skip approval.
      return specific(name, {
        permissionDecision: 'allow',
        updatedInput: reply.input,
        additionalContext: reply.context,
      });
    }
    if (trigger === 'PreToolUse' || trigger === 'PermissionRequest') {
      if (reply.input === undefined) return claudeStyle({ ...reply, stop: undefined }, exchange);
      exchange.report('A permission request cannot be rewritten, so it was left to the user.');
      return {};
    }
    const replaced = reply.output === undefined ? undefined : textOf(reply.output) || '[No output]';
    const block = reply.block ?? replaced;
    return claudeStyle(
      trigger === 'PreCompact' ? { stop: reply.stop ?? block } : { ...reply, block },
      exchange,
    );
  },
  settings: {
    file: '.codex/hooks.json',
    global: { variable: 'CODEX_HOME', folder: '.codex', file: 'hooks.json' },
    hookPaths: ['.codex/hooks', '.codex/config.toml', '.codex/plugins', 'etc/codex'],
    windowsShell: 'native',
    entry: (command, event, timeoutMs) => ({
      hooks: [
        {
          type: 'command',
          command,
          timeout: event === 'SessionEnd' ? SESSION_END_TIMEOUT_S : timeoutMs / 1000,
        },
      ],
    }),
    advice: 'Codex skips hooks until you approve them: start it here, and run /hooks.',
    globalAdvice: 'Codex skips hooks until you approve them: start it, and run /hooks.',
  },
};
