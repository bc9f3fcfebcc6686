// A message is a line of JSON. The pipe can neither make nor read a JSON string, so a message's `texts`
// follow that line as plain bytes, and the line ends with their `sizes`.
import type { Socket } from 'node:net';
import { at, isObject, parseJson } from '../../base/json';
import { SilenceWatch } from '../../base/silence';
import { HEARTBEAT_MS, type Message } from './protocol';

const LINE_FEED = 0x0a;

/** `onSent` is called when the system has the message, or the other side has gone. */
export function send(socket: Socket, message: Message, onSent?: () => void): void {
  const { texts, ...head } = message as Message & { texts?: string[] };
  const line = JSON.stringify({ ...head, sizes: texts?.map((text) => Buffer.byteLength(text)) });
  if (socket.writable) socket.write([line, '\n', ...(texts ?? [])].join(''), () => onSent?.());
  else onSent?.();
}

/** Hangs up on what is no message, or is over `maxBytes`. */
export function onMessage(
  socket: Socket,
  maxBytes: number,
  listener: (message: Message) => void,
): void {
  let chunks: Buffer[] = [];
  let length = 0;
  let head: object | undefined;
  const take = (count: number): Buffer => {
    const all = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
    chunks = [all.subarray(count)];
    length -= count;
    return all.subarray(0, count);
  };
  socket.on('error', () => undefined);
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    while (length <= maxBytes && !socket.destroyed) {
      if (!head) {
        // The earlier chunks have been searched already.
        const last = chunks.at(-1) ?? chunk;
        const end = last.indexOf(LINE_FEED);
        if (end < 0) return;
        const parsed = parseJson(take(length - last.length + end + 1).toString());
        if (!isObject(parsed)) break;
        head = parsed;
      }
      const sizes = [at(head, 'sizes') ?? []].flat().map(Number);
      if (length < sizes.reduce((sum, size) => sum + size, 0)) return;
      const message = { ...head, texts: sizes.map((size) => take(size).toString()) };
      head = undefined;
      listener(message as Message);
    }
    socket.destroy();
  });
}

/** Says `alive` now, and again and again until `work` is done. */
export async function withHeartbeat<T>(socket: Socket, work: () => Promise<T>): Promise<T> {
  const beat = (): void => send(socket, { type: 'alive' });
  const timer = setInterval(beat, HEARTBEAT_MS);
  beat();
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}

/** Resolves with the first value that `read` makes of a message, or with why none came. */
export function awaitReply<Reply>(
  socket: Socket,
  silenceMs: number,
  read: (message: Message) => Reply | undefined,
): Promise<Reply | 'closed' | 'silent'> {
  let silence: SilenceWatch;
  return new Promise<Reply | 'closed' | 'silent'>((resolve) => {
    silence = new SilenceWatch(silenceMs, () => resolve('silent'));
    if (socket.destroyed) resolve('closed');
    socket.on('data', () => silence.heard()).on('close', () => resolve('closed'));
    onMessage(socket, Infinity, (message) => {
      const reply = read(message);
      if (reply !== undefined) resolve(reply);
    });
  }).finally(() => silence.dispose());
}
