import type { IncomingMessage } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { parseJson } from '../../../src/base/json';
import type { ChatReply, ChatRequest } from '../../../src/model/chat';
import type { OpenAiRunner } from '../../../src/model/hooks/hook';
import { brief } from '../../output';
import { StepFailure, type PromptRun } from '../../step';
import { Meter } from '../meter';
import { errorIn, readCompletion, requestBody, type Completion } from './completion';
import type { Model } from './conversation';
import { cutOf } from './cut-prompt';
import { Endpoint, readBody } from './endpoint';

/** A short wait is spent here, which keeps the conversation. A longer one should hold no worker. */
const MAX_WAIT_MS = 30_000;
const MAX_WAITS = 2;

export function openAiModel(runner: OpenAiRunner, run: PromptRun): Model {
  const endpoint = new Endpoint(runner, run.processOptions, run.plan.proxy);
  const quote = (text: string): string => brief(endpoint.withoutKey(text), run.redactor);
  const meter = new Meter(run.engine);
  let asksForUsage = true;
  let hasWarned = false;

  const ask = async (request: ChatRequest, waits: number): Promise<ChatReply> => {
    const body = requestBody(runner.model, request, asksForUsage);
    const response = await endpoint.send('/chat/completions', body, run.signal);
    const status = response.statusCode ?? 0;
    if (status === 200) {
      const { usage, ...completion } = await readCompletion(response, run.preview);
      if (usage) meter.count(usage);
      const cut = hasWarned ? undefined : cutOf(request, usage, endpoint.origin);
      if (cut) run.engine.tell('warn', cut);
      hasWarned ||= cut !== undefined;
      return requireWhole(completion, quote, run);
    }

    const text = await readBody(response);
    if (asksForUsage && status !== 429 && refusesUsage(text)) {
      asksForUsage = false;
      return ask(request, waits);
    }
    const said = `${status} ${quote(errorIn(parseJson(text)) ?? text)}`.trim();
    const retryAfterMs = status === 429 || status === 503 ? retryAfter(response) : undefined;
    if (retryAfterMs !== undefined && retryAfterMs <= MAX_WAIT_MS && waits < MAX_WAITS) {
      await setTimeout(retryAfterMs, undefined, { signal: run.signal });
      return ask(request, waits + 1);
    }
    // Many local models take no tools, and a prompt that only reads can do without them.
    if (request.tools.length > 0 && run.access === 'read' && lacksTools(said)) {
      return ask(
        { ...request, messages: request.messages.filter(({ role }) => role === 'user'), tools: [] },
        waits,
      );
    }
    if (request.schema && status === 400) return ask({ ...request, schema: undefined }, waits);
    if (status === 401 || status === 403) throw endpoint.loginFailure(said);
    const isPassing = status >= 500 || [408, 409, 429].includes(status);
    const message = `${endpoint.origin} answered ${said.replace(/\.$/, '')}. ${remedyFor(status, said, run)}`;
    throw new StepFailure(message, {
      code: 'RUNNER_FAILED',
      isPermanent: !isPassing,
      retryAfterMs,
    });
  };
  return (request) => ask(request, 0);
}

/** Half a reply could be half an edit, so none of its tool calls is run. */
function requireWhole(
  { finish, error, ...reply }: Completion,
  quote: (text: string) => string,
  { output }: PromptRun,
): ChatReply {
  const isCapped = finish === 'length' || finish === 'content_filter';
  if (finish !== undefined && error === undefined && !isCapped) return reply;
  // The stream is never ended: the text may stop inside a secret, which then stays held back.
  output.open().write(reply.text);
  let message =
    'The answer was cut short, or is not a chat completion. Check "baseUrl", or give the hook a "retry".';
  if (isCapped)
    message = `The server ended the answer early (${finish}). Shorten the prompt, or raise the server's limit.`;
  if (error !== undefined)
    message = `The server failed during the answer (${quote(error)}). Give the hook a "retry".`;
  throw new StepFailure(message, { code: 'RUNNER_FAILED', isPermanent: isCapped });
}

/** The header holds seconds or a date. */
function retryAfter({ headers }: IncomingMessage): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  const delay = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, Math.ceil(delay));
}

/** Strict servers turn down a request with a field that they do not know, and not all of them name it. */
function refusesUsage(body: string): boolean {
  return /stream_?options|include_?usage|(?:unknown|unrecognized|unexpected|extra|additional) (?:field|param|input|propert|argument|key)/i.test(
    body,
  );
}

function lacksTools(said: string): boolean {
  return /not support tools|tools? (?:param|choice|use).* (?:requires|not supported)|"auto" tool choice requires/i.test(
    said,
  );
}

function remedyFor(status: number, said: string, { access }: PromptRun): string {
  // OpenRouter's words can also mean that the account's settings rule the capable providers out.
  if (lacksTools(said) || /no endpoints found that support tool/i.test(said))
    return access === 'edit'
      ? 'Editing needs a model that can call tools. For a prompt that only reads, give the runner "tools": false.'
      : 'Give the runner "tools": false, or choose a model that can call tools.';
  if (status === 429) return 'Lower "maxRunsPerHour", or give the hook a "retry".';
  if (status >= 500) return 'See the server\'s log, or give the hook a "retry".';
  return 'Check the runner\'s "baseUrl" and "model".';
}
