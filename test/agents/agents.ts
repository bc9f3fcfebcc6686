// How to point each installed agent at a scripted model, from a scratch home.
import { dirname, join } from 'node:path';

const modules = join(process.env.AGENTS_CACHE, 'node_modules');
const KEY = 'dummy';
/** Stands in for a user's approval in Codex's /hooks, in these scratch projects only. */
const APPROVED = '--dangerously-bypass-hook-trust';

/** The agents' own programs are never on this PATH. */
export const BASE_ENV = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };

export const AGENTS = {
  claude: {
    path: join(modules, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
    loginVariables: ['ANTHROPIC_API_KEY'],
    prepare: (url) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    }),
    write: (file_path, content) => ({ name: 'Write', args: { file_path, content } }),
    replace: (file_path, old_string, new_string) => ({
      name: 'Edit',
      args: { file_path, old_string, new_string },
    }),
    read: (file_path) => ({ name: 'Read', args: { file_path } }),
    shell: (command) => ({ name: 'Bash', args: { command } }),
    subagent: (prompt) => ({
      name: 'Agent',
      args: {
        description: 'A test',
        prompt,
        subagent_type: 'general-purpose',
        run_in_background: false,
      },
    }),
    allowShell: ['--allowedTools', 'Bash'],
    resuming: (args) => [...args, '--continue'],
    headless: ['-p', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
    canEndTurn: true,
  },
  codex: {
    path: join(modules, '.bin/codex'),
    loginVariables: ['SCRIPTED_KEY'],
    trustFile: '.codex/config.toml',
    prepare(url, { home, work }) {
      const config = `
        model = "scripted"
        model_provider = "scripted"
        check_for_update_on_startup = false
        # Its sandbox would leave a .git in /tmp when it is killed.
        [sandbox_workspace_write]
        exclude_slash_tmp = true
        [analytics]
        enabled = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        wire_api = "responses"
        env_key = "SCRIPTED_KEY"
        [projects."${work.path}"]
        trust_level = "trusted"`;
      home.write('.codex/config.toml', config);
      return { SCRIPTED_KEY: KEY };
    },
    write: (path, content) =>
      AGENTS.codex.shell(
        `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${content}\n*** End Patch\nEND`,
      ),
    replace: (path, old, fresh) =>
      AGENTS.codex.shell(
        `apply_patch <<'END'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-${old}\n+${fresh}\n*** End Patch\nEND`,
      ),
    read: (path) => AGENTS.codex.shell(`cat '${path}'`),
    shell: (cmd) => ({ name: 'exec_command', args: { cmd } }),
    subagent: (message) => ({
      name: 'spawn_agent',
      namespace: 'multi_agent_v1',
      args: { message },
    }),
    allowShell: [],
    // Its `--last` may be a subagent's session.
    resuming: (args, session) => [...args.slice(0, -1), 'resume', session, '-'],
    needsInstall: true,
    approved: [APPROVED],
    headless: ['exec', '--sandbox', 'workspace-write', APPROVED, '-'],
  },
  gemini: {
    path: join(modules, '.bin/gemini'),
    loginVariables: ['GEMINI_API_KEY'],
    trustFile: '.gemini/trustedFolders.json',
    needsInstall: true,
    model: 'gemini-2.5-flash',
    prepare(url, { home, work }) {
      const settings = {
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      };
      home.write('.gemini/settings.json', JSON.stringify(settings));
      home.write('.gemini/trustedFolders.json', JSON.stringify({ [work.path]: 'TRUST_FOLDER' }));
      return { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY };
    },
    write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
    replace: (file_path, old_string, new_string) => ({
      name: 'replace',
      args: { file_path, old_string, new_string, instruction: 'A test' },
    }),
    read: (file_path) => ({ name: 'read_file', args: { file_path } }),
    shell: (command) => ({ name: 'run_shell_command', args: { command } }),
    subagent: (prompt) => ({ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }),
    subagentEnd: { calls: [{ name: 'complete_task', args: { response: 'Done' } }] },
    allowShell: ['--allowed-tools', 'run_shell_command'],
    resuming: (args) => [...args, '--resume', 'latest'],
    headless: ['--model', 'gemini-2.5-flash', '--approval-mode', 'yolo'],
    canEndTurn: true,
  },
  copilot: {
    path: join(modules, '.bin/copilot'),
    loginVariables: ['COPILOT_PROVIDER_BASE_URL', 'COPILOT_PROVIDER_API_KEY', 'COPILOT_OFFLINE'],
    prepare(url, { home, work }) {
      home.write('.copilot/config.json', JSON.stringify({ trustedFolders: [work.path] }));
      return {
        // It unpacks 235 MB on its first start: keep that beside the installed copy.
        XDG_CACHE_HOME: join(process.env.AGENTS_CACHE, 'cache'),
        COPILOT_OFFLINE: 'true',
        COPILOT_AUTO_UPDATE: 'false',
        COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
        COPILOT_PROVIDER_API_KEY: KEY,
        COPILOT_MODEL: 'scripted',
      };
    },
    write: (path, file_text) => ({ name: 'create', args: { path, file_text } }),
    replace: (path, old_str, new_str) => ({ name: 'edit', args: { path, old_str, new_str } }),
    read: (path) => ({ name: 'view', args: { path } }),
    shell: (command) => ({ name: 'bash', args: { command, description: 'A test' } }),
    subagent: (prompt) => ({
      name: 'task',
      args: { name: 'test', description: 'A test', prompt, agent_type: 'task', mode: 'sync' },
    }),
    allowShell: ['--allow-tool', 'shell'],
    resuming: (args) => [...args, '--continue'],
    headless: ['--allow-all-tools'],
  },
};
