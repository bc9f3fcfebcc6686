import { isDeepStrictEqual } from 'node:util';
import type { ChatRequest } from '../../../src/model/chat';
import type { Access } from '../../../src/model/hooks/actions';
import type { OpenAiRunner } from '../../../src/model/hooks/hook';
import { APIS, splitPath } from './apis';
import type { Extra, ModelApi } from './apis/model-api';
import { NO_TOOLS, type Rejection } from './failures';

/** The usual ports of Ollama, LM Studio, vLLM and llama.cpp, which allow a model no word outside a schema. */
const GRAMMAR_PORTS = ['11434', '1234', '8000', '8080'];

/** How a server names what it refuses. */
const NAMED: [Extra, RegExp][] = [
  ['tools', NO_TOOLS],
  ['usage', /stream_?options|include_?usage/i],
  ['schema', /response_?format|json_?schema|text\.format|grammar/i],
  ['encrypted reasoning', /encrypted.content|["'`]include["'`]/i],
  ['stream', /verified to stream|["'`]stream["'`]|streaming is not supported|not support stream/i],
];
const UNKNOWN_FIELD =
  /(?:unknown|unrecognized|unexpected|extra|additional) (?:field|param|input|propert|argument|key)/i;

/** The form of request that one server takes, learnt from its rejections in the course of one prompt. */
export class RequestForm {
  api: ModelApi;
  private readonly tried = new Set<ModelApi>();
  private readonly refused = new Set<Extra>();

  constructor(
    private readonly runner: OpenAiRunner,
    private readonly access: Access,
  ) {
    this.api = splitPath(runner.baseUrl).api;
  }

  body({ messages, tools, schema }: ChatRequest, refused = this.refused): object {
    const request = refused.has('tools')
      ? { messages: messages.filter(({ role }) => role === 'user'), tools: [] }
      : { messages, tools };
    // Held to a grammar, a model could call no tool, and would answer without the files that it needs.
    const barsTools =
      request.tools.length > 0 && GRAMMAR_PORTS.includes(new URL(this.runner.baseUrl).port);
    const asked = barsTools || refused.has('schema') ? request : { ...request, schema };
    return this.api.body(this.runner.model, asked, refused);
  }

  /** Changes the form to one that the server may take. False if there is no other to try. */
  adapt({ status, message, code }: Rejection, request: ChatRequest): boolean {
    const words = `${code} ${message}`;
    this.tried.add(this.api);
    const demanded = APIS.find((api) => !this.tried.has(api) && api.demandedBy?.test(words));
    if (demanded) {
      this.api = demanded;
      return true;
    }
    // Not every strict server names the field that it refuses.
    const suspects: Extra[] = [
      ...NAMED.filter(([, name]) => name.test(words)).map(([extra]) => extra),
      ...(status === 400 || status === 422 ? (['schema'] as const) : []),
      ...(UNKNOWN_FIELD.test(words) ? (['usage', 'encrypted reasoning'] as const) : []),
    ];
    const extra = suspects.find((suspect) => this.canLeaveOut(suspect, request));
    if (extra) this.refused.add(extra);
    return extra !== undefined;
  }

  private canLeaveOut(extra: Extra, request: ChatRequest): boolean {
    // Many local models take no tools, and only a prompt that reads can do without them.
    if (extra === 'tools' && this.access === 'edit') return false;
    const without = this.body(request, new Set([...this.refused, extra]));
    return !isDeepStrictEqual(without, this.body(request));
  }
}
