import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { textOrEmpty } from '../../../src/base/disk';
import { parseJson } from '../../../src/base/json';
import type { Meter } from '../meter';
import type { AgentCli } from './agent-cli';
import type { EndedTurn } from './turn';

/**
 * For an agent that reports its usage only in a file: `start` gets the flags that ask for one. Figures
 * are never worth a failed run, so without a place for the file, or where the agent is too old to know
 * the flag, it runs without them.
 */
export async function withUsageFile(
  { usageFile }: AgentCli,
  extra: string[],
  meter: Meter,
  start: (flags: string[]) => Promise<EndedTurn>,
): Promise<EndedTurn> {
  if (!usageFile || extra.some((word) => word.startsWith(usageFile.flag))) return start([]);
  const folder = await mkdtemp(join(tmpdir(), 'agent-hooks-usage-')).catch(() => undefined);
  if (folder === undefined) return start([]);
  const path = join(folder, 'usage.json');
  try {
    const ended = await start([usageFile.flag, path]);
    const { turn, exit } = ended;
    const isTooOld =
      exit.code !== 0 && !turn.hasEvents && turn.errors.text().includes(usageFile.flag);
    return isTooOld ? await start([]) : ended;
  } finally {
    meter.total(usageFile.read(parseJson(await textOrEmpty(path))));
    await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
