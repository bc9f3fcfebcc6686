import { at, listAt, textAt } from '../../../src/base/json';
import type { AgentCli, Transcript } from './agent-cli';
import { whyCodexSkips } from './codex-hooks';

const SANDBOX = { read: 'read-only', edit: 'workspace-write' };

export const codex: AgentCli = {
  arguments: (access, extra) => ['exec', '--json', '--sandbox', SANDBOX[access], ...extra, '-'],
  schemaFlag: { name: '--output-schema', takes: 'file' },
  whySkips: whyCodexSkips,
  // An `error` event or item can be a mere warning. Only a failed turn counts.
  read(event, transcript) {
    const type = textAt(event, 'type');
    if (type === 'item.started' || type === 'item.completed') {
      readItem(at(event, 'item'), type === 'item.completed', transcript);
    } else if (type === 'turn.completed') {
      transcript.hasEnded = true;
      transcript.meter.total({
        inputTokens: at(event, 'usage', 'input_tokens'),
        cachedTokens: at(event, 'usage', 'cached_input_tokens'),
        outputTokens: at(event, 'usage', 'output_tokens'),
      });
    } else if (type === 'turn.failed') {
      const message = textAt(event, 'error', 'message') ?? 'The turn failed.';
      if (/\b401\b|Missing environment variable|log in again/.test(message))
        transcript.loginFailed(message);
      else transcript.error = message;
    }
  },
  refusedIn: (stderr) =>
    /patch rejected|approval request failed/.test(stderr) ? ['a tool that needs approval'] : [],
  classify: (_code, stderr) => (stderr.includes('trusted directory') ? 'untrusted' : undefined),
  remedies: {
    login: 'Run "codex login" in a terminal.',
    hooksOff: 'Run "codex" in the folder, trust it, and approve our hooks with /hooks.',
    allow: '["--add-dir", "../other"]',
    untrusted: 'Make the folder a git repository, or run "codex" there and trust it.',
  },
};

function readItem(item: unknown, isComplete: boolean, transcript: Transcript): void {
  const [id, type, status] = ['id', 'type', 'status'].map((key) => textAt(item, key));
  if (type !== 'error') transcript.begun();
  if (type === 'agent_message') {
    transcript.answer = textAt(item, 'text');
    if (isComplete) transcript.preview.sayWhole(transcript.answer);
  }
  if (type !== 'file_change' && type !== 'command_execution') return;
  const files = listAt(item, 'changes').map((change) => textAt(change, 'path'));
  transcript.toolStarted(id, type === 'file_change' ? 'apply_patch' : 'shell', files);
  if (!isComplete) return;
  const neverRan = status === 'declined' || at(item, 'exit_code') === null;
  transcript.toolEnded(id, status === 'completed' ? 'done' : neverRan ? 'refused' : 'failed');
}
