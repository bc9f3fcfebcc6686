// The command line holds no hook. It says which ones the editor has found and holds.
import { listArrivals } from '../host/holding/arrival';
import type { HostOptions } from '../host/options';
import type { ArrivedHooks } from '../host/roles';
import type { Finding } from '../model/contracts/engine-questions';

export const REPORTING: Partial<HostOptions> = { onArrival: 'report' };

export interface HeldMark {
  heldInEditor?: true;
}

export function heldInEditor({ holds }: ArrivedHooks, hookFile: string, id: string): HeldMark {
  return holds.arrivals.get(`${hookFile}#${id}`)?.hook.background ? { heldInEditor: true } : {};
}

export function heldFindings({ holds }: ArrivedHooks): Finding[] {
  const held = [...holds.arrivals.values()].filter(({ hook }) => hook.background && hook.enabled);
  const message = `The editor holds these until you approve them in its Hooks view: ${listArrivals(held)}.`;
  return held.length > 0 ? [{ subject: 'held hooks', status: 'note', message }] : [];
}
