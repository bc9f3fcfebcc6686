import { at, isObject, listAt, textAt } from '../../../src/base/json';
import { sumUsage, type ReportedUsage } from '../../../src/model/runs/usage';
import type { AgentCli, Transcript } from './agent-cli';
import { isTrustedByClaude } from './claude-trust';

const EDITORS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];

/** The model's reasons to stop that leave its answer whole. With a schema, it ends by calling a tool. */
const WHOLE = ['end_turn', 'stop_sequence', 'tool_use'];

const ACCESS = {
  read: ['--permission-mode', 'dontAsk', '--tools', 'Read,Grep,Glob', '--strict-mcp-config'],
  edit: ['--permission-mode', 'acceptEdits'],
};

export const claude: AgentCli = {
  arguments: (access, extra) => [
    '-p',
    '--output-format',
    'stream-json',
    '--verbose',
    ...ACCESS[access],
    ...extra,
  ],
  schemaFlag: { name: '--json-schema', takes: 'text' },
  // It would attach each file that the prompt names after an `@`, and no hook would see that.
  env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' },
  flagsIfUntrusted: async ({ cwd, env }) =>
    (await isTrustedByClaude(cwd, env)) ? undefined : ['--setting-sources', 'user'],
  read(event, transcript) {
    const type = textAt(event, 'type');
    if (type === 'system' && at(event, 'subtype') === 'init') transcript.begun();
    if (!at(event, 'parent_tool_use_id')) readText(type, event, transcript);
    if (type === 'result') readResult(event, transcript);
    if (type === 'assistant') readReply(at(event, 'message'), transcript);
    // It would retry a rejected key for minutes. The first retry may follow a token's renewal.
    if (at(event, 'subtype') === 'api_retry' && at(event, 'error_status') === 401) {
      if (Number(at(event, 'attempt')) > 1) transcript.loginFailed('The API answered 401.', true);
    }
    for (const block of listAt(event, 'message', 'content')) {
      if (type === 'assistant') transcript.preview.sayWhole(textAt(block, 'text'));
      readBlock(block, transcript);
    }
  },
  remedies: {
    login: 'Run "claude" in a terminal and log in, or set ANTHROPIC_API_KEY.',
    hooksOff:
      'Take "disableAllHooks" out of its settings, and --bare and --safe-mode out of "args".',
    allow: '["--allowedTools", "Bash(npm test)"]',
  },
};

/** Its result has only the model's last reply, though it asks again after a cut, or for the schema's tool. */
function readText(type: string | undefined, event: unknown, { said }: Transcript): void {
  const blocks = listAt(event, 'message', 'content');
  const text = blocks.map((block) => textAt(block, 'text')).join('');
  if (type === 'assistant') said.now += text;
  if (type !== 'user' || text.includes('Resume directly')) return;
  said.before = text.startsWith('[structured-output-enforce]') ? [said.now] : [];
  said.now = '';
}

function answerIn(result: unknown, { before, now }: Transcript['said']): string {
  const structured = at(result, 'structured_output');
  if (isObject(structured)) return JSON.stringify(structured);
  const last = textAt(result, 'result') ?? '';
  const parts = new Set([...before, now.includes(last) ? now : last]);
  return [...parts].filter(Boolean).join('\n\n');
}

function readBlock(block: unknown, transcript: Transcript): void {
  const type = textAt(block, 'type');
  if (type === 'tool_use') {
    const name = textAt(block, 'name') ?? '';
    const file = textAt(block, 'input', 'file_path') ?? textAt(block, 'input', 'notebook_path');
    transcript.toolStarted(textAt(block, 'id'), name, EDITORS.includes(name) ? [file] : []);
  } else if (type === 'tool_result') {
    const isMissing = textAt(block, 'content')?.includes('No such tool available');
    const failure = isMissing ? 'refused' : 'failed';
    transcript.toolEnded(textAt(block, 'tool_use_id'), at(block, 'is_error') ? failure : 'done');
  }
}

/** For a run that is stopped before its result. A reply's count of output is not final yet. */
function readReply(message: unknown, { meter }: Transcript): void {
  const names = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];
  meter.count(inputOf(names.map((name) => at(message, 'usage', name))), at(message, 'id'));
}

/** The result's own `usage` leaves out subagents and side requests, which `modelUsage` has. */
function totalOf(result: unknown): ReportedUsage {
  const names = ['inputTokens', 'cacheCreationInputTokens', 'cacheReadInputTokens'];
  const models = Object.values(Object(at(result, 'modelUsage')) as object).map(
    (model: unknown) => ({
      ...inputOf(names.map((name) => at(model, name))),
      outputTokens: at(model, 'outputTokens'),
    }),
  );
  return { ...sumUsage(...models), costUsd: at(result, 'total_cost_usd') };
}

/** Anthropic counts apart the input that is new, written to the cache, and read from it. */
function inputOf(parts: unknown[]): ReportedUsage {
  return { ...sumUsage(...parts.map((inputTokens) => ({ inputTokens }))), cachedTokens: parts[2] };
}

function readResult(event: unknown, transcript: Transcript): void {
  transcript.hasEnded = true;
  transcript.meter.total(totalOf(event));
  for (const denial of listAt(event, 'permission_denials')) {
    const id = textAt(denial, 'tool_use_id');
    transcript.toolStarted(id, textAt(denial, 'tool_name') ?? '');
    transcript.toolEnded(id, 'refused');
  }
  const text = textAt(event, 'result');
  if (!at(event, 'is_error')) {
    transcript.answer = answerIn(event, transcript.said);
    const ending = textAt(event, 'stop_reason') ?? 'end_turn';
    if (!WHOLE.includes(ending)) transcript.error = `its model's answer ended with "${ending}"`;
    if (Number(at(event, 'safety_stops')) > 0) transcript.error = "a filter cut its model's answer";
  } else if (at(event, 'api_error') === 'no_credential' || at(event, 'api_error_status') === 401) {
    transcript.loginFailed(text ?? '');
  } else {
    transcript.error = text ?? textAt(event, 'errors', 0) ?? textAt(event, 'subtype');
  }
}
