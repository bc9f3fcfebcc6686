import { spawn, type ChildProcess } from 'node:child_process';
import { hostCommand, type HostTarget } from '../../connect/client/start-host';

/** Reads a pipe that only this process holds, and starts a host if that closes without a word. */
const WAIT_THEN_START = 'read -r _ || exec "$@"';

/**
 * Whoever kills git's process group kills the engine in it too. The keeper waits outside that group,
 * and then starts a short-lived host, whose engine puts the person's unstaged work back.
 */
export class Keeper {
  private shell: ChildProcess | undefined;

  constructor(private readonly target: HostTarget) {}

  start(): void {
    if (this.shell || process.platform === 'win32') return;
    const { args, options } = hostCommand({ ...this.target, env: { AGENT_HOOKS_IDLE_MS: '1000' } });
    this.shell = spawn('/bin/sh', ['-c', WAIT_THEN_START, 'sh', process.execPath, ...args], {
      ...options,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    // Without a keeper, the next command or commit puts the work back.
    this.shell.on('error', () => undefined).stdin?.on('error', () => undefined);
  }

  dismiss(): void {
    this.shell?.stdin?.end('\n');
  }
}
