// The engine's process. A host forks it as the leader of a new process group.
import { PUT_BACK_MS } from '../model/contracts/host-engine';
import { GLIBC_TUNABLES } from '../model/worker-settings';
import { Pools } from './pool/pools';
import { serveHost } from './serve-host';

function main(): void {
  // It made Electron act as Node for this process, and would do the same to a hook's programs.
  delete process.env.ELECTRON_RUN_AS_NODE;
  if (process.env.GLIBC_TUNABLES === GLIBC_TUNABLES) delete process.env.GLIBC_TUNABLES;
  let written = Promise.resolve();
  const api = serveHost(
    {
      send(message) {
        written = new Promise((resolve) => process.send?.(message, () => resolve()));
      },
      onMessage: (listener) => process.on('message', listener),
      onClose: (listener) => process.once('disconnect', listener),
    },
    { written: () => written, createWorkers: (events) => new Pools(events) },
  );
  // `process.exit` would wait for a thread that is stuck in a system call.
  const die = (): void =>
    void process.kill(process.platform === 'win32' ? process.pid : -process.pid, 'SIGKILL');
  process.once('disconnect', () => {
    setInterval(() => {
      if (!api.isMovingWork()) die();
    }, PUT_BACK_MS);
    api.windDown().then(die, die);
  });
}

main();
