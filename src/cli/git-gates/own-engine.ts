import { serveHost } from '../../engine/serve-host';
import type { Surroundings } from '../../engine/engine';
import type { StartedEngine } from '../../host/supervision/watched-engine';

type Listener = (message: unknown) => void;

/** An engine on its host's own thread. Messages are copied, as they would be between processes. */
export function startOwnEngine(surroundings: Omit<Surroundings, 'written'>): StartedEngine {
  const [ofHost, ofEngine]: [Listener[], Listener[]] = [[], []];
  let isAlive = true;
  let end: (how: string) => void;
  const ended = new Promise<string>((resolve) => (end = resolve));
  const post = (listeners: Listener[], message: object): void => {
    const copy = structuredClone(message);
    if (isAlive) queueMicrotask(() => listeners.forEach((listener) => listener(copy)));
  };
  serveHost(
    {
      send: (message) => post(ofHost, message),
      onMessage: (listener) => ofEngine.push(listener),
      onClose: (listener) => void ended.then(listener),
    },
    { ...surroundings, written: () => Promise.resolve() },
  );
  return {
    ended,
    send: (message) => post(ofEngine, message),
    onMessage: (listener) => ofHost.push(listener),
    kill() {
      isAlive = false;
      end('it was ended');
    },
  };
}
