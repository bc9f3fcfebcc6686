// OpenAI's Responses API. Its newest models take tools only here.
import { at, isObject, listAt, textAt, textOf } from '../../../../src/base/json';
import { wellFormed, type ChatMessage, type ToolCall } from '../../../../src/model/chat';
import type { ReportedUsage } from '../../../../src/model/runs/usage';
import type { Completion, Ending, ModelApi, ReplyBuilder } from './model-api';

const LAST_EVENT = /^response\.(completed|incomplete|failed|cancelled)$/;

export const responses: ModelApi = {
  path: '/responses',
  demandedBy:
    /\/responses\b|responses (?:api|endpoint)|unsupported_api_for_model|not a chat model|chatCompletion operation does not work/i,
  body: (model, { messages, tools, schema }, refused) => ({
    model,
    stream: !refused.has('stream'),
    // The server keeps nothing, so the model's reasoning has to travel with the conversation.
    store: false,
    ...(!refused.has('encrypted reasoning') && { include: ['reasoning.encrypted_content'] }),
    input: messages.flatMap(toWire),
    ...(tools.length > 0 && {
      // Strict is the default here, and would make every optional argument a required one.
      tools: tools.map(({ inputSchema: parameters, ...tool }) => ({
        type: 'function',
        ...tool,
        parameters,
        strict: false,
      })),
    }),
    ...(schema && {
      text: { format: { type: 'json_schema', name: 'answer', strict: true, schema } },
    }),
  }),
  builder: (say) => new ResponseBuilder(say),
};

class ResponseBuilder implements ReplyBuilder {
  length = 0;
  private streamed = '';
  private items: unknown[] = [];
  private response: unknown;
  private status: string | undefined;

  constructor(private readonly say: (piece: string) => void) {}

  addEvent(event: unknown): boolean {
    const [type = '', delta = ''] = [textAt(event, 'type'), textAt(event, 'delta')];
    if (!type.includes('reasoning')) this.length += delta.length;
    if (type === 'response.output_text.delta') {
      this.streamed += delta;
      this.say(delta);
    }
    if (type === 'response.output_item.done') this.items.push(at(event, 'item'));
    const status = LAST_EVENT.exec(type)?.[1];
    if (status === undefined) return false;
    this.addWhole(at(event, 'response'));
    if (status !== 'completed' || this.status === undefined) this.status = status;
    return true;
  }

  addWhole(response: unknown): void {
    this.response = response;
    this.status = textAt(response, 'status');
    // Some servers leave out here what they have streamed.
    const output = listAt(response, 'output');
    if (output.length >= this.items.length) this.items = output;
    if (this.streamed === '') this.say(textIn(ofType(this.items, 'message')));
  }

  result(): Completion {
    const calls = ofType(this.items, 'function_call').map(callOf);
    const messages = ofType(this.items, 'message');
    // A model marks as commentary what it says on the way to its answer.
    const answers = messages.filter((item) => calls.length > 0 || item.phase !== 'commentary');
    const text = messages.length > 0 ? textIn(answers) : this.streamed;
    const usage = at(this.response, 'usage');
    return {
      reply: { text, calls, echo: { output: this.items } },
      ending: this.ending(messages),
      usage: usage ? usageOf(usage) : undefined,
    };
  }

  private ending(messages: unknown[]): Ending {
    const parts = messages.flatMap((message) => listAt(message, 'content'));
    const [refusal] = ofType(parts, 'refusal');
    if (refusal) return { kind: 'refusal', said: textOf(refusal.refusal) };
    if (this.status === undefined) return { kind: 'stopped' };
    if (this.status === 'completed') {
      const hasHalf = this.items.some((item) => at(item, 'status') === 'incomplete');
      return hasHalf ? { kind: 'other', said: 'an incomplete item' } : { kind: 'whole' };
    }
    const said = textAt(this.response, 'incomplete_details', 'reason') ?? this.status;
    if (said === 'content_filter') return { kind: 'filter', said };
    return { kind: said.startsWith('max_') ? 'length' : 'other', said };
  }
}

function ofType(items: unknown[], type: string): Record<string, unknown>[] {
  return items.filter(isObject).filter((item) => item.type === type);
}

function textIn(messages: unknown[]): string {
  const texts = messages.map((message) =>
    listAt(message, 'content').map((part) => textAt(part, 'text')),
  );
  return texts.map((parts) => parts.join('')).join('\n\n');
}

function callOf(item: Record<string, unknown>): ToolCall {
  return { id: textOf(item.call_id), name: textOf(item.name), arguments: textOf(item.arguments) };
}

function usageOf(usage: unknown): ReportedUsage {
  return {
    inputTokens: at(usage, 'input_tokens'),
    cachedTokens: at(usage, 'input_tokens_details', 'cached_tokens'),
    outputTokens: at(usage, 'output_tokens'),
    costUsd: at(usage, 'cost'),
  };
}

function toWire(message: ChatMessage): object[] {
  if (message.role === 'tools') {
    return message.results.map(({ id, text }) => ({
      type: 'function_call_output',
      call_id: id,
      output: text,
    }));
  }
  const { role, text } = message;
  if (role !== 'assistant') return [{ role: role === 'user' ? 'user' : 'system', content: text }];
  const output = listAt(message.echo, 'output').filter(isObject);
  if (output.length > 0) return replayed(output);
  // The reply came through another API, before the server asked for this one.
  const calls = message.calls.map(({ id, name, arguments: json }) => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: wellFormed(json),
  }));
  return [...(text ? [{ role, content: text }] : []), ...calls];
}

/**
 * A reply's items go back as they came. But reasoning that is only an id names something that the server
 * has not stored, so it stays out, and with it the ids that tie the other items to it.
 */
function replayed(output: Record<string, unknown>[]): object[] {
  const kept = output.filter(
    (item) =>
      item.type !== 'reasoning' ||
      Boolean(item.encrypted_content) ||
      listAt(item, 'content').length > 0,
  );
  return kept.map((item) => ({
    ...item,
    ...(kept.length < output.length && { id: undefined }),
    ...(item.type === 'function_call' && { arguments: wellFormed(textOf(item.arguments)) }),
  }));
}
