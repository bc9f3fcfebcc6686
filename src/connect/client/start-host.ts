import type { ChildProcess, SpawnOptions } from 'node:child_process';
import type { Socket } from 'node:net';
import { parse } from 'node:path';
import { bundlePath } from '../../base/bundle-path';
import { tryLock } from '../../base/lock';
import { withoutRedirects } from '../../git/inherited-variables';
import type { Call } from '../../model/contracts/gate-calls';
import { CHAIN_VARIABLE, GUARDS_VARIABLE, RUN_MARK } from '../../model/runs/inherited-env';
import { connectToOwner, socketAddress, type HostPlace } from '../socket/address';

const START_WAIT_MS = 20_000;
/** The caller that starts the host looks often. The others leave it the cores. */
const POLL_MS = { starter: 10, others: 50 };
const MAX_STARTS = 3;

export interface HostTarget extends HostPlace {
  /** Only the hook files with this scope are to be asked. */
  scope?: Call['scope'];
  /** Added to the environment of a host that has to be started. */
  env?: NodeJS.ProcessEnv;
}

/** Of callers that come together, the one that gets the lock starts a headless host for all. */
export async function startHost(target: HostTarget, signal: AbortSignal): Promise<Socket> {
  const running = await connectToOwner(target);
  if (running) return running;
  const lock = `${socketAddress(target)}.start`;
  let release: (() => void) | undefined;
  let host: ChildProcess | undefined;
  let starts = 0;
  try {
    for (let waitedMs = 0; waitedMs < START_WAIT_MS;) {
      signal.throwIfAborted();
      release ??= await tryLock(lock);
      const end = host && howItEnded(host);
      const socket = await connectToOwner(target);
      if (socket) return socket;
      if (end !== undefined && starts === MAX_STARTS) throw didNotStart(end);
      if (release && (!host || end !== undefined)) {
        host = await spawnHost(target);
        starts++;
      }
      const pauseMs = release ? POLL_MS.starter : POLL_MS.others;
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
      waitedMs += pauseMs;
    }
    // It may be frozen, and would hold the folder's lock against the next one.
    host?.kill('SIGKILL');
    throw didNotStart(`no sign of it in ${START_WAIT_MS / 1000} s`);
  } finally {
    release?.();
  }
}

function didNotStart(how: string): Error {
  return new Error(
    `Its host did not start (${how}). Check NODE_OPTIONS and free memory, and run "agent-hooks doctor".`,
  );
}

function howItEnded({ pid, exitCode, signalCode }: ChildProcess): string | undefined {
  if (pid === undefined) return 'no process could be made';
  return signalCode ?? (exitCode === null ? undefined : `exit code ${exitCode}`);
}

async function spawnHost(target: HostTarget): Promise<ChildProcess> {
  const { spawn } = await import('node:child_process');
  const { args, options } = hostCommand(target);
  const host = spawn(process.execPath, args, { ...options, stdio: 'ignore' });
  host.on('error', () => undefined).unref();
  return host;
}

/** A headless host outlives this call and serves other agents, so it drops what ties it to a hook's run. */
export function hostCommand({ workspace, stateRoot, isGlobalOnly, env }: HostTarget): {
  args: string[];
  options: SpawnOptions;
} {
  const own = Object.entries(withoutRedirects(process.env)).filter(
    ([name]) => ![CHAIN_VARIABLE, GUARDS_VARIABLE].includes(name) && !name.startsWith(RUN_MARK),
  );
  const flags = ['--workspace', workspace, '--state-root', stateRoot];
  return {
    args: [bundlePath('commands.js'), 'serve', ...flags, ...(isGlobalOnly ? ['--global'] : [])],
    options: {
      // The workspace may be deleted while the host lives.
      cwd: parse(workspace).root,
      env: { ...Object.fromEntries(own), ...env, ELECTRON_RUN_AS_NODE: '1' },
      detached: true,
      windowsHide: true,
    },
  };
}
