import { isSame } from '../../changes/store/content';
import { withoutIdleEdits } from '../../changes/store/join-changes';
import type { KeptRun, RunFolder } from '../../changes/store/kept-run';

/** Where a run has gone on from a turn's last version of a file, its change becomes a part of the turn's. */
export function addFollowUps(turn: RunFolder, run: KeptRun): void {
  const kept = turn.read();
  const lasts = new Map(kept?.files.map(({ path, edits }) => [path, edits.at(-1)]));
  let hasGrown = false;
  for (const { path, edits, notKept } of run.files) {
    const [last, next] = [lasts.get(path), edits[0]];
    if (!last || !next || (notKept ?? last.doubt ?? next.doubt) !== undefined) continue;
    if (last.isUndone || last.applied || !isSame(last.after, next.before)) continue;
    last.after = next.after;
    hasGrown = true;
  }
  if (kept && hasGrown) turn.write({ ...kept, files: kept.files.flatMap(withoutIdleEdits) });
}
