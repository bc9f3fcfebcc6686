import { at, parseJson, textAt, textOf } from '../../../src/base/json';
import type { ServerError } from './apis/model-api';

/** The error in a body or an event that may as well be a good reply. */
export function errorIn(body: unknown): ServerError | undefined {
  const isError = at(body, 'type') === 'error' || at(body, 'object') === 'error';
  const error = [
    at(body, 'error'),
    at(body, 0, 'error'),
    at(body, 'response', 'error'),
    at(body, 'choices', 0, 'error'),
    isError && body,
  ].find(Boolean);
  return error === undefined ? undefined : described(error);
}

/** For a text that is known to be an error, in whatever form. */
export function errorOf(text: string): ServerError {
  const body = parseJson(text);
  return errorIn(body) ?? described(textAt(body, 'message') === undefined ? text : body);
}

function described(error: unknown): ServerError {
  return {
    message: textAt(error, 'message') ?? textOf(error),
    code: ['code', 'type', 'param'].flatMap((key) => textAt(error, key) ?? []).join(' '),
  };
}
