import type { Stats } from 'node:fs';
import { messageOf } from '../../base/codes';
import { readContent } from '../../base/file-content';
import { changedAt } from '../../base/file-stats';
import { isBehindLink, isVersion, fileStateOf, stampOf, statOfFile, type Found } from './content';
import { KEPT } from './limits';
import type { Store } from './store';
import type { Observation, Report } from './timeline';

const MAX_TRIES = 3;

/** A file as it is now. Its content is kept temporarily, and it never throws. */
export function observe(store: Store, path: string, report?: Report): Observation {
  for (let tries = 1; ; tries++) {
    const stats = statAt(path);
    const seen = observationOf(path, stats, stats ? copyOf(store, path, stats) : null);
    // A write between the look and the reading would give one version the size and the time of another.
    if (tries === MAX_TRIES || stampOf(path, statAt(path)) === seen.stamp)
      return { ...seen, ...report };
  }
}

/** Adds what each file holds now to the timeline. */
export function noteOnTimeline(store: Store, paths: string[], report?: Report): void {
  store.timeline.add(paths.map((path) => observe(store, path, report)));
}

/** A report of the version that was `written`. If the file holds another by `now`, that follows as nobody's. */
export function asWritten(now: Observation, written: Found, report: Report): Observation[] {
  const [held, own] = [now.found, written].map((it) => (isVersion(it) ? it?.hash : it));
  if (held === own) return [{ ...now, ...report }];
  return [{ ...now, ...report, found: written, stamp: 'overwritten', isPartial: undefined }, now];
}

export function observationOf(path: string, stats: Stats | undefined, found: Found): Observation {
  return {
    path,
    ...fileStateOf(path, stats, found),
    at: Date.now(),
    changedAt: stats?.ctimeMs ?? changedAt(path),
    isPartial: stats?.size ? undefined : true,
  };
}

export function statAt(path: string): Stats | undefined {
  return isBehindLink(path) ? undefined : statOfFile(path);
}

function copyOf(store: Store, path: string, stats: Stats): Found {
  if (stats.size > KEPT.textBytes) return 'It is too large to be followed during a run.';
  try {
    return store.keepTemporarily(readContent(path, stats));
  } catch (error) {
    return `It could not be read: ${messageOf(error)}.`;
  }
}
