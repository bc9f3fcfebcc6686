// OpenAI's chat completions, which nearly every model server offers.
import { at, isObject, listAt, parseJson, textAt, textOf } from '../../../../src/base/json';
import { wellFormed, type ChatMessage, type ToolCall } from '../../../../src/model/chat';
import type { ReportedUsage } from '../../../../src/model/runs/usage';
import { addMessageEcho, callEcho } from './chat-echo';
import type { Completion, Ending, ModelApi, ReplyBuilder } from './model-api';

/** Each `finish_reason` that we know, in lower case. Servers pass on their own models' words. */
const ENDINGS = new Map<string, 'whole' | 'length' | 'filter'>([
  ['stop', 'whole'],
  ['tool_calls', 'whole'],
  ['eos', 'whole'],
  ['eos_token', 'whole'],
  ['end_turn', 'whole'],
  ['stop_sequence', 'whole'],
  ['tool_use', 'whole'],
  ['length', 'length'],
  ['model_length', 'length'],
  ['max_tokens', 'length'],
  ['content_filter', 'filter'],
  ['safety', 'filter'],
  ['refusal', 'filter'],
]);

export const chatCompletions: ModelApi = {
  path: '/chat/completions',
  body(model, { messages, tools, schema }, refused) {
    const stream = !refused.has('stream');
    const functions = tools.map(({ inputSchema: parameters, ...tool }) => ({
      type: 'function',
      function: { ...tool, parameters },
    }));
    return {
      model,
      stream,
      ...(stream && !refused.has('usage') && { stream_options: { include_usage: true } }),
      messages: messages.flatMap(toWire),
      ...(tools.length > 0 && { tools: functions }),
      ...(schema && {
        response_format: {
          type: 'json_schema',
          json_schema: { name: 'answer', strict: true, schema },
        },
      }),
    };
  },
  builder: (say) => new CompletionBuilder(say),
};

class CompletionBuilder implements ReplyBuilder {
  length = 0;
  private hasChoice = false;
  private finish: string | undefined;
  private usage: ReportedUsage | undefined;
  private text = '';
  private refusal = '';
  private readonly echo: Record<string, unknown> = {};
  private readonly calls: ToolCall[] = [];
  private readonly byIndex = new Map<unknown, ToolCall>();

  constructor(private readonly say: (piece: string) => void) {}

  addEvent(chunk: unknown): boolean {
    const choice = at(chunk, 'choices', 0);
    this.add(chunk, at(choice, 'delta') ?? at(choice, 'message'));
    // The figures follow the chunk that ends the reply.
    return false;
  }

  addWhole(body: unknown): void {
    this.add(body, at(body, 'choices', 0, 'message'));
  }

  result(isClosed: boolean): Completion {
    const { text, calls, echo, usage } = this;
    return { reply: { text, calls, echo }, ending: this.ending(isClosed), usage };
  }

  private add(chunk: unknown, message: unknown): void {
    this.hasChoice ||= Boolean(message);
    const [text, refusal] = [textIn(message), textAt(message, 'refusal') ?? ''];
    this.text += text;
    this.refusal += refusal;
    this.say(text);
    this.length += text.length + refusal.length;
    addMessageEcho(this.echo, message);
    for (const part of listAt(message, 'tool_calls')) this.addToCall(part);
    const finish = textOf(at(chunk, 'choices', 0, 'finish_reason'));
    // A gateway may add a "stop" of its own after the model's real ending.
    if (finish && (this.finish === undefined || kindOf(this.finish) === 'whole'))
      this.finish = finish;
    // Some servers give the figures so far with every chunk, so the last are the reply's.
    if (at(chunk, 'usage')) this.usage = usageOf(at(chunk, 'usage'));
  }

  private ending(isClosed: boolean): Ending {
    const { finish, refusal, calls } = this;
    if (refusal) return { kind: 'refusal', said: refusal };
    if (finish === undefined) return { kind: isClosed && this.hasChoice ? 'whole' : 'stopped' };
    if (/^tool_/i.test(finish) && calls.length === 0)
      return { kind: 'other', said: `${finish}, with no call` };
    const kind = kindOf(finish);
    return kind === 'whole' ? { kind } : { kind, said: finish };
  }

  /** Some servers give every call the same index, or none, so a new id also begins a new call. */
  private addToCall(part: unknown): void {
    const [index, id] = [at(part, 'index'), textAt(part, 'id')];
    const name = textAt(part, 'function', 'name') ?? '';
    let call = this.byIndex.get(index);
    // With no id either, a name after a call's whole arguments is all that shows the next call.
    const isNext = id ? id !== call?.id : name !== '' && isObject(parseJson(call?.arguments ?? ''));
    if (!call || isNext) {
      call = { id: id?.length ? id : `call_${this.calls.length}`, name: '', arguments: '' };
      this.calls.push(call);
      this.byIndex.set(index, call);
    }
    const text = textOf(at(part, 'function', 'arguments'));
    call.name ||= name;
    call.arguments += text;
    call.echo = { ...call.echo, ...callEcho(part) };
    this.length += text.length + 1;
  }
}

function kindOf(finish: string): 'whole' | 'length' | 'filter' | 'other' {
  return ENDINGS.get(finish.toLowerCase()) ?? 'other';
}

/** Mistral's thinking models send a list of parts, with their thoughts among them. */
function textIn(message: unknown): string {
  const parts = listAt(message, 'content').filter(
    (part) => !/thinking|reasoning/.test(textAt(part, 'type') ?? ''),
  );
  return (
    textAt(message, 'content') ?? parts.map((part) => textAt(part) ?? textAt(part, 'text')).join('')
  );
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
  const { role, text } = message;
  if (role !== 'assistant') return [{ role: role === 'user' ? 'user' : 'system', content: text }];
  const calls = message.calls.map(({ id, name, arguments: json, echo }) => ({
    ...echo,
    id,
    type: 'function',
    function: { name, arguments: wellFormed(json) },
  }));
  const thoughts = listAt(message.echo, 'content');
  const content =
    thoughts.length > 0 ? [...thoughts, ...(text ? [{ type: 'text', text }] : [])] : text;
  return [{ ...message.echo, role, content, tool_calls: calls }];
}
