import { setBounded } from '../../base/bounded-map';
import type { Cause } from '../../base/codes';
import { statOfTarget } from '../../base/file-stats';
import { fileOf } from '../../model/events/event';
import type { LiveRun } from '../../model/runs/live-run';

const MAX_REMEMBERED = 10_000;

/** Keeps the edits of a hook's model or agent, when they are seen on disk, from running it again. */
export class OwnEdits {
  /** Until when a hook was writing to a file. */
  private readonly until = new Map<string, number>();

  note(hookKey: string, file: string, isDone: boolean): void {
    const until = isDone ? Date.now() + 1 : Infinity;
    setBounded(this.until, `${hookKey}\0${file}`, until, MAX_REMEMBERED);
  }

  refusal({ hook, event }: LiveRun): Cause | undefined {
    const file = fileOf(event);
    if (event.context.source !== 'disk' || file === undefined) return undefined;
    const until = this.until.get(`${hook.key}\0${file}`);
    if (until === undefined || (statOfTarget(file)?.mtimeMs ?? Infinity) > until) return undefined;
    return { code: 'RUN_RECURSIVE', reason: "The change was this hook's own edit." };
  }
}
