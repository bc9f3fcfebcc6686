// What `doctor` checks of the way from a caller to its gates. It runs no hook.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../base/codes';
import { workspaceStateFolder } from '../base/state-folder';
import { decide } from '../gates/decide';
import type { Finding } from '../model/contracts/engine-questions';
import { EngineClient } from './client/engine-client';
import { launcherPath } from './install/launcher';

const TIMEOUT_MS = 60_000;
/** A host that was started only for this check leaves soon after. */
const SHORT_LIFE = { AGENT_HOOKS_IDLE_MS: '1000' };

export function checkStateFolder(stateRoot: string, workspace: string): Finding {
  const subject = 'state folder';
  try {
    const own = workspaceStateFolder(stateRoot, workspace);
    mkdirSync(own, { recursive: true, mode: 0o700 });
    for (const parent of [stateRoot, own]) {
      const trial = mkdtempSync(join(parent, 'doctor-'));
      try {
        writeFileSync(join(trial, 'file'), 'A full disk would refuse this.');
      } finally {
        rmSync(trial, { recursive: true });
      }
    }
    return { subject, status: 'ok', message: `${stateRoot} can be written.` };
  } catch (error) {
    const message = `${stateRoot} cannot be written (${messageOf(error)}), so no history is kept. Make it writable, or set XDG_STATE_HOME to a folder that is.`;
    return { subject, status: 'problem', message };
  }
}

/** Goes the way of a real call: by the folder's host to its engine, and on to a worker. */
export async function checkRoundTrip(stateRoot: string, workspace: string): Promise<Finding> {
  const subject = 'round trip';
  const client = new EngineClient({ workspace, stateRoot, env: SHORT_LIFE });
  const { signal } = new AbortController();
  const verdict = await decide(
    (stopped) => client.ask({ type: 'probe' }, stopped),
    signal,
    TIMEOUT_MS,
  );
  client.close();
  return 'answered' in verdict
    ? { subject, status: 'ok', message: "A call reaches the gates' workers, and is answered." }
    : {
        subject,
        status: 'problem',
        message: `No call can be answered. ${verdict.unavailable.reason}`,
      };
}

/** Starts the installed launcher without a call, to which a client that works replies with its usage. */
export function checkLauncher(stateRoot: string): Finding[] {
  const subject = 'launcher';
  const path = launcherPath(stateRoot);
  if (process.platform === 'win32' || !existsSync(path)) return [];
  const remedy = 'Run "agent-hooks install" again.';
  const { error, stderr } = spawnSync(path, ['dispatch'], {
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
  });
  if (error || !stderr.includes('USAGE dispatch')) {
    const why =
      error?.message ?? /^.*(?:Error|not found).*$/m.exec(stderr)?.[0] ?? 'it gave no reply';
    return [
      {
        subject,
        status: 'problem',
        message: `${path} cannot start its client (${why}). ${remedy}`,
      },
    ];
  }
  return [{ subject, status: 'ok', message: `${path} starts its client.` }];
}
