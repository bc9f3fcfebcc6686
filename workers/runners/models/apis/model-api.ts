import type { ChatReply, ChatRequest } from '../../../../src/model/chat';
import type { ReportedUsage } from '../../../../src/model/runs/usage';

/** What a request asks for beside the answer, and can do without if the server refuses it. */
export type Extra = 'usage' | 'stream' | 'encrypted reasoning' | 'schema' | 'tools';

/** What a server says is wrong. `code` holds its words for programs, such as `insufficient_quota`. */
export interface ServerError {
  message: string;
  code: string;
}

export type Ending =
  | { kind: 'whole' }
  /** The stream stopped before the server had said how the reply ends. */
  | { kind: 'stopped' }
  | { kind: 'error'; error: ServerError }
  /** `said` is the server's word for the ending, or the model's refusal. */
  | { kind: 'length' | 'filter' | 'refusal' | 'other'; said: string };

export interface Completion {
  reply: ChatReply;
  ending: Ending;
  usage?: ReportedUsage;
}

/** Puts one reply together. The errors and the limits that all APIs share are not its job. */
export interface ReplyBuilder {
  /** The characters of text and of tool calls so far. */
  readonly length: number;
  /** Takes an event of a stream, and returns true if it is the last. */
  addEvent(event: unknown): boolean;
  /** Takes a reply that came in one piece. */
  addWhole(body: unknown): void;
  /** `isClosed` if the server marked the end of what it had to send. */
  result(isClosed: boolean): Completion;
}

/** One wire format of a model server. */
export interface ModelApi {
  /** After the runner's `baseUrl`. */
  path: string;
  /** Matches the error with which a server says that a model needs this API. */
  demandedBy?: RegExp;
  body(model: string, request: ChatRequest, refused: ReadonlySet<Extra>): object;
  /** `say` gets the text as it comes. */
  builder(say: (piece: string) => void): ReplyBuilder;
}
