import { setImmediate } from 'node:timers/promises';
import type { EngineConfig } from '../../model/contracts/engine-config';
import { computeStats } from '../../model/stats/compute';
import { periodsOf, type Activity } from '../../model/stats/timeline';
import { readPastRuns } from './past-runs';

/** The figures and the timeline of a host's folders, with advice on its settings. */
export async function activityOf(
  { stateRoot, folders, files, settings }: EngineConfig,
  since?: number,
): Promise<Activity> {
  const past = await readPastRuns(stateRoot, folders, since);
  const hooks = files.flatMap((file) => file.hooks);
  const stats = computeStats(past, { hooks, settings, now: Date.now() });
  // Gates that came meanwhile go first.
  await setImmediate();
  return { stats, periods: periodsOf(past.runs) };
}
