// `list`, `explain` and `doctor` show the hooks as a listening host has them, and store nothing.
import { listArrivals } from '../host/holding/arrival';
import type { HostOptions } from '../host/options';
import type { ArrivedHooks } from '../host/roles';
import type { Finding } from '../model/contracts/engine-questions';

export const REPORTING: Partial<HostOptions> = { onArrival: 'report' };

export interface HeldMark {
  /** On a hook that waits for approval. */
  heldInEditor?: true;
  /** On a gate that runs as it was last approved, although git has changed or removed it. */
  kept?: true;
}

export function heldMark({ holds }: ArrivedHooks, key = ''): HeldMark {
  if (holds.isKept(key)) return { kept: true };
  return holds.arrivals.get(key)?.waits ? { heldInEditor: true } : {};
}

export function heldFindings({ holds: { waiting } }: ArrivedHooks): Finding[] {
  const message = `These changes wait, and the gates that you last approved stay in force: ${listArrivals(waiting)}. Run "agent-hooks approve".`;
  return waiting.length > 0 ? [{ subject: 'held hooks', status: 'note', message }] : [];
}
