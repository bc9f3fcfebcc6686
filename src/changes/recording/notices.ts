import { join, basename, dirname } from 'node:path';
import { realPath } from '../../base/paths';
import type { Store } from '../store';
import { Recording } from './recording';
import { addToTrail, observe } from './trail';

/** More files than this at once are a checkout or a build, which their times give away. */
const MAX_NOTICED = 1000;

/** The path under which a recording knows a file that is itself not followed, if it is a link. */
export function ownPath(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/**
 * Tells the folder's recordings, in whichever process, that these files have just changed.
 * `writer` is who did it, if that is known, and `except` a run that is not to be told.
 */
export function noticeWrites(
  store: Store,
  paths: string[],
  writer?: string,
  except?: string,
): void {
  for (const { folder, run, isOrphan } of Recording.allIn(store)) {
    if (run === except || isOrphan) continue;
    try {
      for (const path of paths.slice(0, MAX_NOTICED).map(realPath))
        addToTrail(
          folder,
          observe(folder, path, writer === undefined ? 'noticed' : 'written', writer),
        );
    } catch {
      // It has just been concluded, or the disk is full, which its own engine will report.
    }
  }
}
