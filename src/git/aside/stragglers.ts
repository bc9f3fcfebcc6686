import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { namesIn } from '../../base/file-stats';

/** Holds the id of the turn, in every process that a commit's gates start. */
export const TURN_VARIABLE = 'AGENT_HOOKS_TURN';

const STEP_MS = 50;
/** A process that has left its group is meant to outlive its run, and may never end. */
const PATIENCE_MS = 1500;

/**
 * Waits for the processes of gates that were stopped, one of which could still write over the work
 * that is put back. Only Linux shows them. Elsewhere they get a moment to die.
 */
export async function outwaitStragglers(turn: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  do await delay(process.platform === 'linux' ? STEP_MS : 5 * STEP_MS);
  while (Date.now() < deadline && (await anyProcessHas(`${TURN_VARIABLE}=${turn}\0`)));
}

async function anyProcessHas(entry: string): Promise<boolean> {
  for (const pid of namesIn('/proc').filter((name) => Number(name) > 0)) {
    const environment = await readFile(`/proc/${pid}/environ`).catch(() => undefined);
    if (environment?.includes(entry)) return true;
  }
  return false;
}
