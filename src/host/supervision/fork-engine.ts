import { fork } from 'node:child_process';
import { parse } from 'node:path';
import { bundlePath } from '../../base/bundle-path';
import { unlessThrown } from '../../base/unless-thrown';
import { GLIBC_TUNABLES } from '../../model/worker-settings';
import type { StartedEngine } from './watched-engine';

const STDERR_KEPT = 8192;

/** An engine in a process of its own, which kills its process group if this process goes away. */
export function forkEngine(): StartedEngine {
  const child = fork(bundlePath('engine.js'), {
    // In desktop VS Code this process is Electron, and the user may have no Node.
    env: { GLIBC_TUNABLES, ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    // Ours may have been deleted.
    cwd: parse(bundlePath('engine.js')).root,
    execArgv: [],
    detached: process.platform !== 'win32',
    // `fork` passes it on, though its type lacks it.
    ...{ windowsHide: true },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const { pid } = child;
  let stderr = '';
  child.stderr?.on('data', (chunk: Buffer) => {
    stderr = (stderr + chunk.toString()).slice(-STDERR_KEPT);
  });
  const kill = (): void => {
    // A detached descendant could hold this pipe, and with it the `close` event.
    setTimeout(() => child.stderr?.destroy(), 200).unref();
    if (process.platform === 'win32') child.kill();
    else if (pid !== undefined) unlessThrown(() => process.kill(-pid, 'SIGKILL'));
  };
  return {
    pid,
    kill,
    ended: new Promise((resolve) => {
      child.on('error', (error) => resolve(error.message));
      child.once('exit', kill);
      child.once('close', (code, signal) => {
        resolve(describeEnd(signal ?? `exit code ${code ?? 'unknown'}`, stderr));
      });
    }),
    // A failed send means that the engine has died, which `ended` reports.
    send: (message) => child.connected && child.send(message, () => undefined),
    onMessage: (listener) => child.on('message', listener),
  };
}

/** What the engine printed is only classified, never shown: a host cannot redact it. */
function describeEnd(how: string, stderr: string): string {
  if (/heap out of memory|Fatal JavaScript invalid/.test(stderr)) return `${how}, out of memory`;
  return stderr.includes('MODULE_NOT_FOUND') ? `${how}, a file is missing` : how;
}
