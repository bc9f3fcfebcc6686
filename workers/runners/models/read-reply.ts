import { createParser } from 'eventsource-parser';
import { parseJson } from '../../../src/base/json';
import { MAX_REPLY_LENGTH } from '../../../src/model/chat';
import type { Completion, Ending, ReplyBuilder } from './apis/model-api';
import { errorIn, errorOf } from './server-error';

/** Each event has a few hundred bytes around a few characters of the reply. */
const MAX_STREAM_LENGTH = 32 * MAX_REPLY_LENGTH;
const TOO_LONG: Ending = { kind: 'length', said: 'over 4 MB' };

/** Reads a stream of events or one JSON body, whichever comes: servers ignore what was asked, and mislabel both. */
export async function readReply(
  chunks: AsyncIterable<string>,
  builder: ReplyBuilder,
): Promise<Completion> {
  const events = new EventReader(builder);
  let isStream: boolean | undefined;
  let body = '';
  let received = 0;
  for await (const chunk of untilBroken(chunks)) {
    body += chunk;
    if (isStream === undefined && body.trim() !== '') isStream = !/^\s*[[{]/.test(body);
    if (isStream) {
      events.feed(body);
      body = '';
    }
    received += chunk.length;
    if (
      received > MAX_STREAM_LENGTH ||
      Math.max(builder.length, body.length / 2) > MAX_REPLY_LENGTH
    )
      return { ...builder.result(false), ending: TOO_LONG };
    if (events.isClosed) break;
  }
  if (isStream) return events.end();
  const whole = parseJson(body);
  builder.addWhole(whole);
  const error = errorIn(whole);
  return { ...builder.result(true), ...(error && { ending: { kind: 'error', error } }) };
}

/** A connection that breaks is a reply cut short, unless that was whole by then. */
async function* untilBroken(chunks: AsyncIterable<string>): AsyncIterable<string> {
  try {
    yield* chunks;
  } catch {
    return;
  }
}

class EventReader {
  isClosed = false;
  private fault: Ending | undefined;
  private isAtEnd = false;
  private readonly parser = createParser({
    onEvent: ({ event, data }) => this.add(event, data.trim()),
    // llama.cpp has put its errors in a field of their own.
    onError: ({ field, value = '' }) => field === 'error' && this.add(field, value),
  });

  constructor(private readonly builder: ReplyBuilder) {}

  feed(text: string): void {
    this.parser.feed(text);
  }

  end(): Completion {
    this.isAtEnd = true;
    // The last event may lack the blank line that would end it.
    this.parser.feed('\n\n');
    return { ...this.builder.result(this.isClosed), ...(this.fault && { ending: this.fault }) };
  }

  private add(name: string | undefined, data: string): void {
    if (this.isClosed || data === '' || name === 'ping') return;
    const event = parseJson(data);
    const error = name === 'error' ? errorOf(data) : errorIn(event);
    if (error) this.fault ??= { kind: 'error', error };
    if (event !== undefined) this.isClosed = this.builder.addEvent(event);
    else if (data === '[DONE]') this.isClosed = true;
    // It may have held text. Half an event at the very end matters only if the reply has no ending.
    else if (!this.isAtEnd) this.fault ??= { kind: 'other', said: 'an event that is not JSON' };
  }
}
