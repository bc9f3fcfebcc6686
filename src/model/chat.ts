// One request to a bare model, in the same shape for every provider.
import { isObject, parseJson } from '../base/json';

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: object;
}

export interface ToolCall {
  id: string;
  name: string;
  /** JSON as the model wrote it, which may be broken. */
  arguments: string;
  /** The provider's own fields, which it must get back as they came. */
  echo?: Record<string, unknown>;
}

export interface ChatReply {
  text: string;
  calls: ToolCall[];
  /** As for a call. */
  echo?: Record<string, unknown>;
}

export type ChatMessage =
  | { role: 'instructions' | 'user'; text: string }
  | ({ role: 'assistant' } & ChatReply)
  | { role: 'tools'; results: { id: string; text: string }[] };

export interface ChatRequest {
  messages: ChatMessage[];
  tools: ToolSpec[];
  /** A JSON Schema for the final answer, for a model that can be held to one. */
  schema?: object;
}

/** The most characters of one reply, its tool calls included. */
export const MAX_REPLY_LENGTH = 4 * 1024 * 1024;

/** Undefined unless the text is a JSON object. A call without arguments may have no text. */
export function parseArguments(text: string): Record<string, unknown> | undefined {
  const value = parseJson(text.trim() || '{}');
  return isObject(value) ? value : undefined;
}

/** A call's arguments as they can be sent back: servers reject broken JSON, even their own model's. */
export function wellFormed(text: string): string {
  return JSON.stringify(parseArguments(text) ?? {});
}
