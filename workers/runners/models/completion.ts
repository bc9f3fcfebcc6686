// The wire format of OpenAI's chat completions.
import type { IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import { at, listAt, parseJson, textAt } from '../../../src/base/json';
import {
  MAX_REPLY_LENGTH,
  parseArguments,
  type ChatMessage,
  type ChatReply,
  type ChatRequest,
  type ToolCall,
} from '../../../src/model/chat';
import type { Preview } from '../preview';
import type { ReportedUsage } from '../../../src/model/runs/usage';
import { addMessageEcho, callEcho } from './echo';
import { readBody } from './endpoint';

/** Each event has a few hundred bytes around a few characters of the reply. */
const MAX_STREAM_LENGTH = 32 * MAX_REPLY_LENGTH;

export interface Completion extends ChatReply {
  /** Why the model stopped. Absent if the stream was cut short. */
  finish?: string;
  error?: string;
  usage?: ReportedUsage;
}

export function requestBody(
  model: string,
  { messages, tools, schema }: ChatRequest,
  asksForUsage: boolean,
): object {
  const functions = tools.map(({ inputSchema: parameters, ...tool }) => ({
    type: 'function',
    function: { ...tool, parameters },
  }));
  return {
    model,
    stream: true,
    ...(asksForUsage && { stream_options: { include_usage: true } }),
    messages: messages.flatMap(toWire),
    ...(tools.length > 0 && { tools: functions }),
    ...(schema && {
      response_format: {
        type: 'json_schema',
        json_schema: { name: 'answer', strict: true, schema },
      },
    }),
  };
}

export async function readCompletion(
  response: IncomingMessage,
  preview: Preview,
): Promise<Completion> {
  const builder = new CompletionBuilder(preview);
  // Some servers answer in one piece, whatever was asked.
  if (response.headers['content-type']?.includes('json')) {
    const body = parseJson(await readBody(response));
    builder.add(body);
    if (at(body, 'choices', 0, 'message')) builder.finish ??= 'stop';
    return builder.result();
  }
  const parser = createParser({
    onEvent({ data }) {
      if (data.trim() !== '[DONE]') {
        builder.add(parseJson(data));
        return;
      }
      builder.finish ??= 'stop';
      response.destroy();
    },
  });
  let received = 0;
  try {
    for await (const chunk of response.setEncoding('utf8') as AsyncIterable<string>) {
      parser.feed(chunk);
      received += chunk.length;
      if (received > MAX_STREAM_LENGTH || builder.length > MAX_REPLY_LENGTH) {
        return { ...builder.result(), finish: 'length' };
      }
    }
  } catch {
    // A connection that breaks is a stream cut short, unless the reply was whole by then.
  }
  return builder.result();
}

export function errorIn(body: unknown): string | undefined {
  return (
    textAt(body, 'error', 'message') ?? textAt(body, 'error') ?? textAt(body, 0, 'error', 'message')
  );
}

class CompletionBuilder {
  finish: string | undefined;
  length = 0;
  private error: string | undefined;
  private usage: ReportedUsage | undefined;
  private text = '';
  private readonly echo: Record<string, unknown> = {};
  private readonly calls: ToolCall[] = [];
  private readonly byIndex = new Map<unknown, ToolCall>();

  constructor(private readonly preview: Preview) {}

  add(chunk: unknown): void {
    const choice = at(chunk, 'choices', 0);
    const delta = at(choice, 'delta') ?? at(choice, 'message');
    const text = textAt(delta, 'content') ?? textAt(delta, 'refusal') ?? '';
    this.text += text;
    this.preview.say(text);
    this.length += text.length;
    addMessageEcho(this.echo, delta);
    for (const part of listAt(delta, 'tool_calls')) this.addToCall(part);
    const finish = textAt(choice, 'finish_reason');
    if (finish) this.finish = finish;
    this.error ??= errorIn(chunk);
    // Some servers give the figures so far with every chunk, so the last are the reply's.
    if (at(chunk, 'usage')) this.usage = usageOf(at(chunk, 'usage'));
  }

  result(): Completion {
    const { text, calls, echo, finish, error, usage } = this;
    return { text, calls, echo, finish, error, usage };
  }

  /** Some servers give every call the same index, or none, so a new id also begins a new call. */
  private addToCall(part: unknown): void {
    const [index, id] = [at(part, 'index'), textAt(part, 'id')];
    let call = this.byIndex.get(index);
    if (!call || (id && id !== call.id)) {
      call = { id: id ?? `call_${this.calls.length}`, name: '', arguments: '' };
      this.calls.push(call);
      this.byIndex.set(index, call);
    }
    const given = at(part, 'function', 'arguments') ?? '';
    const text = typeof given === 'string' ? given : JSON.stringify(given);
    call.name ||= textAt(part, 'function', 'name') ?? '';
    call.arguments += text;
    call.echo = { ...call.echo, ...callEcho(part) };
    this.length += text.length + 1;
  }
}

/** `cost` is no part of OpenAI's format. OpenRouter gives it, in dollars. */
function usageOf(usage: unknown): ReportedUsage {
  return {
    inputTokens: at(usage, 'prompt_tokens'),
    cachedTokens: at(usage, 'prompt_tokens_details', 'cached_tokens'),
    outputTokens: at(usage, 'completion_tokens'),
    costUsd: at(usage, 'cost'),
  };
}

function toWire(message: ChatMessage): object[] {
  if (message.role === 'tools') {
    return message.results.map(({ id, text }) => ({
      role: 'tool',
      tool_call_id: id,
      content: text,
    }));
  }
  if (message.role !== 'assistant') {
    return [{ role: message.role === 'user' ? 'user' : 'system', content: message.text }];
  }
  const calls = message.calls.map(({ id, name, arguments: text, echo }) => ({
    ...echo,
    id,
    type: 'function',
    // Servers reject a conversation that holds broken JSON, even their own model's.
    function: { name, arguments: JSON.stringify(parseArguments(text) ?? {}) },
  }));
  return [{ ...message.echo, role: 'assistant', content: message.text, tool_calls: calls }];
}
