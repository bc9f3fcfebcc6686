import { spawn, type ChildProcess } from 'node:child_process';
import { hostCommand, type HostTarget } from '../../connect/client/start-host';

/** Reads a pipe that only this process holds, and starts a host if that closes without a word. */
const WAIT_THEN_START = 'read -r _ || exec "$@"';
/** The same for Windows, which may have no such shell. */
const WAIT_THEN_START_IN_NODE = `process.stdin.on('data', () => process.exit()).on('close', () =>
  require('child_process').spawnSync(process.execPath, process.argv.slice(1), { windowsHide: true }))`;

/**
 * Whoever kills git's process group kills the engine in it too. The keeper waits outside that group,
 * and then starts a short-lived host, whose engine puts the person's unstaged work back.
 */
export class Keeper {
  private shell: ChildProcess | undefined;

  constructor(private readonly target: HostTarget) {}

  start(): void {
    if (this.shell) return;
    const { args, options } = hostCommand({ ...this.target, env: { AGENT_HOOKS_IDLE_MS: '1000' } });
    const [program, ...script]: [string, ...string[]] =
      process.platform === 'win32'
        ? [process.execPath, '-e', WAIT_THEN_START_IN_NODE, '--']
        : ['/bin/sh', '-c', WAIT_THEN_START, 'sh', process.execPath];
    this.shell = spawn(program, [...script, ...args], {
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
