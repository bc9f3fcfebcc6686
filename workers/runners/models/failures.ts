// What to tell a person whose model server turned a request down, or did not finish its reply.
import type { Access } from '../../../src/model/hooks/actions';
import { StepFailure } from '../../step';
import type { Ending, ServerError } from './apis/model-api';

/** Makes a server's words fit for a message. */
export type Quote = (text: string) => string;

export interface Rejection extends ServerError {
  status: number;
  retryAfterMs?: number;
}

const RETRY = 'Give the hook a "retry".';
export const NO_TOOLS =
  /not support tools|tools? (?:param|choice|use).* (?:requires|not supported)|"auto" tool choice requires/i;

/** The remedy for an error that no retry and no other form of the request would cure. */
export function lastingRemedy({
  message,
  code,
  status,
}: ServerError & { status?: number }): string | undefined {
  const words = `${code} ${message}`;
  // Not the word "quota" alone, which Gemini also uses for its limit per minute.
  if (
    status === 402 ||
    /insufficient[_ ](?:quota|balance|credits)|credit balance is too low|billing_hard_limit/i.test(
      words,
    )
  )
    return "The key's account has no credit left. Add some, or raise its spending limit.";
  if (
    status === 413 ||
    /context_length_exceeded|exceeds? .{0,30}context|maximum context length|prompt is too long|input token count .{0,20}exceeds/i.test(
      words,
    )
  )
    return 'The prompt and the files that the model has read do not fit its context. Shorten the prompt, narrow the hook\'s "files", or choose a model with a longer context.';
  return undefined;
}

export function rejectionFailure(
  rejection: Rejection,
  origin: string,
  access: Access,
  quote: Quote,
): StepFailure {
  const { status, message, retryAfterMs } = rejection;
  const lasting = lastingRemedy(rejection);
  const isPassing = lasting === undefined && (status >= 500 || [408, 409, 429].includes(status));
  const said = `${status} ${quote(message)}`.trim().replace(/\.$/, '');
  return new StepFailure(`${origin} answered ${said}. ${lasting ?? remedyFor(rejection, access)}`, {
    code: 'RUNNER_FAILED',
    isPermanent: !isPassing,
    retryAfterMs,
  });
}

function remedyFor({ status, message }: Rejection, access: Access): string {
  // OpenRouter's words can also mean that the account's settings rule the capable providers out.
  if (
    NO_TOOLS.test(message) ||
    /no endpoints found that support tool|function tools .* not supported/i.test(message)
  )
    return access === 'edit'
      ? 'Editing needs a model that can call tools. For a prompt that only reads, give the runner "tools": false.'
      : 'Give the runner "tools": false, or choose a model that can call tools.';
  if (status === 429) return 'Lower "maxRunsPerHour", or give the hook a "retry".';
  if (status >= 500) return 'See the server\'s log, or give the hook a "retry".';
  return 'Check the runner\'s "baseUrl" and "model".';
}

export function endingFailure(
  ending: Exclude<Ending, { kind: 'whole' }>,
  quote: Quote,
): StepFailure {
  const failure = (message: string, isPermanent: boolean): StepFailure =>
    new StepFailure(message, { code: 'RUNNER_FAILED', isPermanent });
  if (ending.kind === 'stopped')
    return failure(
      'The answer was cut short, or is not a model\'s reply. Check "baseUrl", or give the hook a "retry".',
      false,
    );
  if (ending.kind === 'error') {
    const lasting = lastingRemedy(ending.error);
    const message = `The server failed during the answer (${quote(ending.error.message)}). ${lasting ?? RETRY}`;
    return failure(message, lasting !== undefined);
  }
  const said = quote(ending.said);
  const message = {
    length: `The server ended the answer early (${said}). Shorten the prompt, or raise the server's limit.`,
    filter: `The server's filter ended the answer (${said}). Reword the prompt, or choose another model.`,
    refusal: `The model refused to answer (${said}). Reword the prompt, or choose another model.`,
    other: `The answer did not end as a whole one does (${said}). ${RETRY}`,
  }[ending.kind];
  return failure(message, ending.kind !== 'other');
}
