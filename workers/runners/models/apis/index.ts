import { chatCompletions } from './chat-completions';
import type { ModelApi } from './model-api';
import { responses } from './responses';

export const APIS: readonly ModelApi[] = [chatCompletions, responses];

/** The API that an address ends in, if it does, and the address's path without that. */
export function splitPath(baseUrl: string): { root: string; api: ModelApi } {
  const path = new URL(baseUrl).pathname.replace(/\/$/, '');
  const api = APIS.find((known) => path.endsWith(known.path));
  return api
    ? { root: path.slice(0, -api.path.length), api }
    : { root: path, api: chatCompletions };
}
