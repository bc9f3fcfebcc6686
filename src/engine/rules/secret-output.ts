import { textOf } from '../../base/json';
import { dialectOf } from '../../model/agents';
import type { HookAnswer } from '../../model/answers/answer';
import type { PostToolUseHookInput } from '../../model/events/agent-inputs';
import type { Hook } from '../../model/hooks/hook';
import type { Redactor } from '../../redaction/redactor';
import { REDACTED } from '../../redaction/stream';
import { ResultRedactor } from './result-redactor';

/** An agent that wrote back what it had read would put the marker in the place of the secret. */
const ADVICE = `In this result, ${REDACTED} stands for a secret. Do not try to get the real value, and never write the marker over it: edit around it instead.`;

/** No answer at all if the result holds no secret, so that the agent keeps its own. */
export async function hideSecrets(
  { id }: Pick<Hook, 'id'>,
  event: PostToolUseHookInput,
  redactor: Redactor,
  signal: AbortSignal,
): Promise<HookAnswer> {
  const updatedOutput = await redactedResult(event, new ResultRedactor(redactor, signal));
  if (updatedOutput === undefined) return {};
  // Some agents cannot replace a failure. Their dialect says so next, and this says what was at stake.
  const systemMessage = `The hook "${id}" found a secret in what a failed tool printed.`;
  return { updatedOutput, additionalContext: ADVICE, ...('error' in event && { systemMessage }) };
}

/** The result keeps its shape for a caller that takes one back. The others would show it as JSON. */
async function redactedResult(event: PostToolUseHookInput, safe: ResultRedactor): Promise<unknown> {
  const { tool_response: response, tool_output: text, error, context } = event;
  const form = dialectOf(context.source)?.takesResultAs;
  const isWrapped = form === 'text' && text !== '' && text !== textOf(response);
  if (!isWrapped && response !== null && response !== undefined) {
    // A result in which a number has become text no longer has the tool's shape, and is ignored.
    const keepsNumbers = form === 'shape' && !event.tool_name.startsWith('mcp__');
    const redacted = await safe.value(response, keepsNumbers);
    if (redacted !== response) return redacted;
    if (form === 'shape' || text === textOf(response)) return undefined;
  }
  const shown =
    error === undefined || text.includes(error) ? text : `${text}\n${error}`.trimStart();
  const redacted = await safe.text(shown);
  return redacted === shown ? undefined : redacted;
}
