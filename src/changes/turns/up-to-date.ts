// A turn's recording may stay open for long. Whoever wants its changes asks the turn's engine, through a
// file in the recording, to conclude it and open the next.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { unlessThrown } from '../../base/unless-thrown';
import { Recording } from '../recording/recording';
import { concludeOrphans } from '../recording/recover';
import type { Store } from '../store/store';
import type { TurnLog } from '../store/turn-log';

const ASKED = 'conclude';
const MAX_CONCLUDING_MS = 30_000;

/** Stores what the calls of these turns have changed so far, even if an agent or an engine is gone. */
export async function bringUpToDate(store: Store, logs: TurnLog[]): Promise<void> {
  const ids = new Set(logs.map(({ id }) => id));
  const open = Recording.allIn(store).filter(({ run }) => ids.has(run));
  await Promise.all(open.map(askToConclude));
  if (open.length > 0) await concludeOrphans(store);
}

export function isAskedToConclude({ folder }: Recording): boolean {
  return existsSync(join(folder, ASKED));
}

async function askToConclude(recording: Recording): Promise<void> {
  unlessThrown(() => writeFileSync(join(recording.folder, ASKED), ''));
  const until = Date.now() + MAX_CONCLUDING_MS;
  while (recording.isOpen && !recording.isOrphan && Date.now() < until) await delay(5);
}
