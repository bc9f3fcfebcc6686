import { at, listAt, textAt } from '../../../src/base/json';
import { sumUsage } from '../../../src/model/runs/usage';
import type { AgentCli, Transcript } from './agent-cli';

const EDITORS = ['create', 'edit'];
const ACCESS = { read: '--deny-tool=write', edit: '--allow-tool=write' };
/** After so many cut replies it takes the next for whole, however that ends. */
const MAX_RESUMES = 2;

export const copilot: AgentCli = {
  arguments: (access, extra) => ['--output-format', 'json', ACCESS[access], ...extra],
  read(event, transcript) {
    const type = textAt(event, 'type');
    const data = at(event, 'data');
    const id = textAt(data, 'toolCallId');
    const isOfSubagent = (at(event, 'agentId') ?? at(data, 'parentToolCallId')) !== undefined;
    if (!isOfSubagent) readText(type, data, transcript);
    if (type === 'assistant.turn_start') {
      transcript.begun();
    } else if (type === 'tool.execution_start') {
      const name = textAt(data, 'toolName') ?? '';
      transcript.toolStarted(
        id,
        name,
        EDITORS.includes(name) ? [textAt(data, 'arguments', 'path')] : [],
      );
    } else if (type === 'tool.execution_complete') {
      const files = listAt(data, 'fileEdits').map((edit) => textAt(edit, 'path'));
      if (files.length > 0) transcript.toolStarted(id, 'edit', files);
      const failure = at(data, 'error', 'code') === 'denied' ? 'refused' : 'failed';
      transcript.toolEnded(id, at(data, 'success') ? 'done' : failure);
    } else if (type === 'session.error') {
      const message = textAt(data, 'message') ?? 'The turn failed.';
      if (at(data, 'errorType') === 'authentication') transcript.loginFailed(message);
      else transcript.error = message;
    }
  },
  usageFile: {
    flag: '--usage-output-file',
    read: (report) =>
      sumUsage(
        ...Object.values(Object(at(report, 'modelMetrics')) as object).map((model: unknown) => ({
          inputTokens: at(model, 'usage', 'inputTokens'),
          cachedTokens: at(model, 'usage', 'cacheReadTokens'),
          outputTokens: at(model, 'usage', 'outputTokens'),
        })),
      ),
  },
  classify: (_code, stderr) =>
    stderr.includes('No authentication information') ? 'login' : undefined,
  remedies: {
    login: 'Run "copilot login" in a terminal.',
    hooksOff: 'Update it, and check that no policy of your organisation forbids plugins or hooks.',
    allow: '["--allow-tool", "shell(npm test)"]',
  },
};

/** A reply that hits the limit on its length comes only in pieces. The next reply goes on from there. */
function readText(type: string | undefined, data: unknown, transcript: Transcript): void {
  const { said } = transcript;
  if (type === 'assistant.message_start') {
    said.now = '';
  } else if (type === 'assistant.message_delta') {
    said.now += textAt(data, 'deltaContent') ?? '';
  } else if (type === 'assistant.turn_end' && said.now !== '') {
    said.before.push(said.now);
    said.now = '';
  } else if (type === 'assistant.message') {
    if (said.before.length >= MAX_RESUMES)
      transcript.error = 'its model kept hitting the limit on the length of a reply';
    transcript.answer = said.before.splice(0).join('') + (textAt(data, 'content') ?? '');
    transcript.preview.sayWhole(transcript.answer);
    said.now = '';
  } else if (type === 'result') {
    transcript.hasEnded = said.before.length === 0;
  }
}
