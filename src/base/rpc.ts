import type { MessagePort } from 'node:worker_threads';
import { messageOf } from './codes';

/** A two-way pipe for structured-clone messages. */
export interface Channel {
  send(message: object): void;
  onMessage(listener: (message: unknown) => void): void;
  onClose(listener: () => void): void;
}

type Methods<Api> = { [Name in keyof Api]: (...args: never[]) => unknown };

export interface Link<Api extends Methods<Api>> {
  /** Rejects with `LinkClosed` if the other side goes away. Of any other error, only the message arrives. */
  call<Name extends keyof Api>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>>;
  /** For messages that need no answer, and no longer matter once the other side is gone. */
  tell<Name extends keyof Api>(name: Name, ...args: Parameters<Api[Name]>): void;
  /** Resolves when the other side has handled everything that it was told. */
  settled(): Promise<void>;
}

export class LinkClosed extends Error {}

/** A request without an `id` gets no answer. One without a `name` does nothing else. */
interface Request {
  id?: number;
  name?: PropertyKey;
  args: unknown[];
}
interface Answer {
  id: number;
  value?: unknown;
  error?: string;
}

/** Offers `local` to the other side and links to what it offers. Messages arrive in order. */
export function connect<Api extends Methods<Api>>(channel: Channel, local: object): Link<Api> {
  const pending = new Map<number, (answer?: Answer) => void>();
  const state = { lastId: 0, hasTold: false, isClosed: false };
  const methods = local as Record<PropertyKey, ((...args: unknown[]) => unknown) | undefined>;
  channel.onMessage((given) => {
    const message = given as Request | Answer;
    if (!('args' in message)) return pending.get(message.id)?.(message);
    const { id, name = '', args } = message;
    if (id === undefined) return methods[name]?.(...args);
    return new Promise((resolve) => resolve(methods[name]?.(...args)))
      .then((value) => channel.send({ id, value }))
      .catch((error: unknown) => channel.send({ id, error: messageOf(error) }));
  });
  channel.onClose(() => {
    state.isClosed = true;
    for (const settle of pending.values()) settle();
  });
  const call = (name?: PropertyKey, ...args: unknown[]): Promise<never> =>
    new Promise((resolve, reject) => {
      const id = ++state.lastId;
      const settle = (answer?: Answer): void => {
        pending.delete(id);
        if (!answer) reject(new LinkClosed('The other side has gone'));
        else if (answer.error === undefined) resolve(answer.value as never);
        else reject(new Error(answer.error));
      };
      if (state.isClosed) settle();
      else channel.send({ id, name, args });
      if (!state.isClosed) pending.set(id, settle);
    });
  return {
    call,
    tell(name, ...args) {
      state.hasTold = true;
      if (!state.isClosed) channel.send({ name, args });
    },
    settled: async () => (state.hasTold ? call().catch(() => undefined) : undefined),
  };
}

export function portChannel(port: MessagePort): Channel {
  return {
    send: (message) => port.postMessage(message),
    onMessage: (listener) => port.on('message', listener),
    onClose: (listener) => port.once('close', listener),
  };
}
