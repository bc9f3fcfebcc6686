import { spawn, type ChildProcess } from 'node:child_process';
import { join } from 'node:path';
import { systemProgram } from '../../src/base/find-program';
import { unlessThrown } from '../../src/base/unless-thrown';
import type { Program } from '../../src/model/contracts/engine-worker';
import type { CommandLine } from './command-line';
import { OFFER_PIPES, TAKE_PIPES } from './pipes';
import {
  builtInShell,
  cmdLine,
  toolsOfGit,
  windowsCall,
  type Place,
  type WindowsCall,
} from './windows-program';

/**
 * Leaves a watchdog in the new process group, then becomes the command. The watchdog reads a pipe
 * that only this worker holds, and kills the group when it closes: so the tree dies with the worker,
 * the engine or the host, however that ends. Reporting the pid to a parent would race with them.
 * It is forked twice so that a command that waits for all its children does not wait for it.
 * Its id is sent up that pipe.
 */
const WATCHDOG = `( (trap '' TERM INT HUP; read -r _ <&3; kill -9 0) >/dev/null 2>&1 4<&- 5>&- 6>&- & echo $! >&3 )`;
const BECOME_COMMAND = 'exec "$@" 3<&-';
const ON_SOCKETS = [WATCHDOG, BECOME_COMMAND].join('; ');
/** The pipes' other ends are opened while the watchdog is forked, so they add little delay. */
const ON_PIPES = [OFFER_PIPES, WATCHDOG, TAKE_PIPES, BECOME_COMMAND].join('; ');

/** With `offersPipes`, the command waits for `acceptPipes`. */
export function spawnTree(
  line: CommandLine,
  options: { cwd: string; env: NodeJS.ProcessEnv },
  offersPipes: boolean,
): ChildProcess {
  if (!Array.isArray(line) || process.platform === 'win32') {
    const { file, args, ...own } = callOnWindows(line, options);
    return spawn(file, args, { ...options, ...own, windowsHide: true });
  }
  return spawn('/bin/sh', ['-c', offersPipes ? ON_PIPES : ON_SOCKETS, 'agent-hooks', ...line], {
    ...options,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
}

/** Tells of the process group once its watchdog is there. */
export function onceWatched(child: ChildProcess, tell: (program: Program) => void): void {
  const { pid, stdio } = child;
  stdio[3]?.once('data', (id: Buffer) => {
    const watchdog = Number(id.toString());
    if (pid && watchdog > 0 && child.exitCode === null) tell({ pid, watchdog });
  });
}

/** Signals the child's process group. Windows has none, and gets the best that it allows. */
export function killTree(child: ChildProcess, signal: 'SIGTERM' | 'SIGKILL'): void {
  const { pid, exitCode } = child;
  if (pid === undefined) return;
  if (process.platform === 'win32') {
    if (exitCode !== null) return;
    const args = ['/pid', String(pid), '/T', '/F'];
    // Should that fail, the child at least must end.
    const end = (): void => void child.kill();
    spawn(systemProgram('taskkill'), args, { stdio: 'ignore', windowsHide: true })
      .on('error', end)
      .on('exit', end);
    return;
  }
  // The group may be gone already.
  unlessThrown(() => process.kill(-pid, signal));
}

function callOnWindows(line: CommandLine, place: Place): WindowsCall {
  const { env } = place;
  if (Array.isArray(line)) {
    const call = windowsCall(line, place);
    if (call) return call;
    throw new Error(`${line[0] ?? ''} was not found. Install it, or give its full path`);
  }
  const { shell, script, values } = line;
  if (shell === 'cmd') return cmdLine(script, env);
  if (shell === 'sh') return builtInShell(['-c', script, 'sh', ...values], env);
  const [tools] = toolsOfGit(env);
  if (!tools) throw new Error('bash was not found. Install git, which brings it');
  // Its bash reads a command line by rules of its own, so all goes by the environment.
  const words = [script, ...values].map((word, index) => [`AGENT_HOOKS_WORD_${index}`, word]);
  const given = values.map((_value, index) => ` "$AGENT_HOOKS_WORD_${index + 1}"`).join('');
  return {
    // This one puts git's programs on the PATH.
    file: join(tools, '..', '..', 'bin', 'bash.exe'),
    args: ['-c', `set --${given}; eval "$AGENT_HOOKS_WORD_0"`],
    env: { ...env, ...(Object.fromEntries(words) as NodeJS.ProcessEnv) },
  };
}
