import { at, textAt } from '../../../src/base/json';
import type { ReportedUsage } from '../../../src/model/runs/usage';
import type { AgentCli } from './agent-cli';

const EDITORS = ['write_file', 'replace'];
const REFUSALS = ['tool_not_registered', 'policy_violation', 'path_not_in_workspace'];
const APPROVAL = { read: 'default', edit: 'auto_edit' };
/** After an API error it exits with the HTTP status, modulo 256. */
const EXITS: Record<number, 'login' | 'untrusted'> = {
  41: 'login',
  [401 % 256]: 'login',
  55: 'untrusted',
};

export const gemini: AgentCli = {
  arguments: (access, extra) => [
    '--output-format',
    'stream-json',
    '--approval-mode',
    APPROVAL[access],
    ...extra,
  ],
  read(event, transcript) {
    const [type, id, status] = ['type', 'tool_id', 'status'].map((key) => textAt(event, key));
    if (type === 'init') transcript.begun();
    if (type === 'result') transcript.meter.total(usageOf(at(event, 'stats')));
    transcript.hasEnded ||= type === 'result';
    if (type === 'message' && at(event, 'role') === 'assistant') {
      const piece = textAt(event, 'content') ?? '';
      transcript.answer = (transcript.answer ?? '') + piece;
      transcript.preview.say(piece);
    } else if (type === 'tool_use') {
      const name = textAt(event, 'tool_name') ?? '';
      const files = EDITORS.includes(name) ? [textAt(event, 'parameters', 'file_path')] : [];
      transcript.toolStarted(id, name, files);
      // What it says before a tool call is not its answer.
      transcript.answer = undefined;
    } else if (type === 'tool_result') {
      const failure = REFUSALS.includes(textAt(event, 'error', 'type') ?? '')
        ? 'refused'
        : 'failed';
      transcript.toolEnded(id, status === 'success' ? 'done' : failure);
    } else if (type === 'error') {
      // It gives up on a model that loops with a mere warning, and then reports success.
      const message = textAt(event, 'message') ?? 'The turn failed.';
      if (at(event, 'severity') === 'error' || message.startsWith('Loop detected'))
        transcript.error = message;
    } else if (type === 'result' && status !== 'success') {
      const message = textAt(event, 'error', 'message') ?? transcript.error ?? 'The turn failed.';
      if (/\b401\b|API key not valid/.test(message)) transcript.loginFailed(message);
      else transcript.error = message;
    }
  },
  classify: (code) => EXITS[code ?? 0],
  remedies: {
    login: 'Run "gemini" in a terminal and log in, or set GEMINI_API_KEY.',
    hooksOff: 'Run "gemini" in the folder, trust it, and switch our hooks on with /hooks.',
    allow: '["--allowed-tools", "run_shell_command(npm test)"]',
    untrusted: 'Run "gemini" in the folder and trust it.',
  },
};

/** Its `output_tokens` leave out the model's thoughts, which are paid for as output, and are in the total. */
function usageOf(stats: unknown): ReportedUsage {
  const [total = NaN, input = NaN, output = NaN] = ['total', 'input', 'output'].map((name) =>
    Number(at(stats, `${name}_tokens`)),
  );
  const outputTokens = total - input > output ? total - input : output;
  return { inputTokens: input, cachedTokens: at(stats, 'cached'), outputTokens };
}
