import type { IncomingMessage } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import type { ChatReply, ChatRequest } from '../../../src/model/chat';
import type { OpenAiRunner } from '../../../src/model/hooks/hook';
import { brief } from '../../output';
import type { PromptRun } from '../../step';
import { Meter } from '../meter';
import type { Model } from './conversation';
import { CutCheck } from './cut-prompt';
import { Endpoint, readBody } from './endpoint';
import {
  endingFailure,
  lastingRemedy,
  rejectionFailure,
  type Quote,
  type Rejection,
} from './failures';
import { readReply } from './read-reply';
import { RequestForm } from './request-form';
import { errorOf } from './server-error';

/** A short wait is spent here, which keeps the conversation. A longer one should hold no worker. */
const MAX_WAIT_MS = 30_000;
const MAX_WAITS = 2;

export function openAiModel(runner: OpenAiRunner, run: PromptRun): Model {
  const endpoint = new Endpoint(runner, run.processOptions, run.plan.proxy);
  const quote: Quote = (text) => brief(endpoint.withoutKey(text), run.redactor);
  const meter = new Meter(run.engine);
  const form = new RequestForm(runner, run.access);
  const cuts = new CutCheck(endpoint.origin);

  const send = async (request: ChatRequest): Promise<IncomingMessage> => {
    let demand: Rejection | undefined;
    for (let waits = 0; ;) {
      const { api } = form;
      const response = await endpoint.send(api.path, form.body(request), run.signal);
      if (response.statusCode === 200) return response;
      const rejection = await rejectionIn(response);
      const { status, message, retryAfterMs = Infinity } = rejection;
      if (lastingRemedy(rejection) === undefined) {
        if (status === 401 || status === 403)
          throw endpoint.loginFailure(`${status} ${quote(message)}`.trim());
        if (retryAfterMs <= MAX_WAIT_MS && waits++ < MAX_WAITS) {
          await setTimeout(retryAfterMs, undefined, { signal: run.signal });
          continue;
        }
        if (status !== 429 && form.adapt(rejection, request)) {
          if (form.api !== api) demand = rejection;
          continue;
        }
      }
      // A gateway may pass on a model's demand for an API that it does not offer itself.
      const cause = status === 404 || status === 405 ? (demand ?? rejection) : rejection;
      throw rejectionFailure(cause, endpoint.origin, run.access, quote);
    }
  };

  return async (request): Promise<ChatReply> => {
    const response = await send(request);
    const builder = form.api.builder((piece) => run.preview.say(piece));
    const { reply, ending, usage } = await readReply(response.setEncoding('utf8'), builder);
    if (usage) meter.count(usage);
    // Half a reply could be half an edit, so none of its tool calls is run.
    if (ending.kind !== 'whole') {
      // The stream is never ended: the text may stop inside a secret, which then stays held back.
      run.output.open().write(reply.text);
      throw endingFailure(ending, quote);
    }
    cuts.requireWhole(request, usage);
    return reply;
  };
}

async function rejectionIn(response: IncomingMessage): Promise<Rejection> {
  const status = response.statusCode ?? 0;
  const retryAfterMs = status === 429 || status >= 500 ? retryAfter(response) : undefined;
  return { ...errorOf(await readBody(response)), status, retryAfterMs };
}

/** OpenAI's own header holds milliseconds, and the standard one seconds or a date. */
function retryAfter({ headers }: IncomingMessage): number | undefined {
  const [exact, standard] = [String(headers['retry-after-ms']), headers['retry-after'] ?? ''];
  const numberIn = (text: string): number => (/^[\d.]+$/.test(text) ? Number(text) : NaN);
  const delay = [
    numberIn(exact),
    numberIn(standard) * 1000,
    Date.parse(standard) - Date.now(),
  ].find(Number.isFinite);
  return delay === undefined ? undefined : Math.max(0, Math.ceil(delay));
}
