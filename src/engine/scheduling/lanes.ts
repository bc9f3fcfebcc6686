import { fileOf, type HookEvent } from '../../model/events/event';
import { isQuickFixKey } from '../../model/hooks/quick-fix';
import type { LiveRun } from '../../model/runs/live-run';
import { eventsMerge } from '../../model/triggers';

/** The runs of one hook on one file, which never overlap. */
interface Lane {
  /** Holds the lane from its first attempt to its outcome, through any retries. */
  active?: LiveRun;
  /** The latest event, not yet begun. */
  next?: LiveRun;
}

export class Lanes {
  /** By place, then by hook key. A key made of both would have to be built and hashed for each run. */
  private readonly places = new Map<string, Map<string, Lane>>();
  private readonly placesOfEvents = new WeakMap<HookEvent, string>();

  of(run: LiveRun): Lane {
    const known = this.find(run);
    if (known) return known;
    const place = this.placeOf(run);
    const lane: Lane = { active: undefined, next: undefined };
    this.places.set(
      place,
      (this.places.get(place) ?? new Map<string, Lane>()).set(run.hook.key, lane),
    );
    return lane;
  }

  find(run: LiveRun): Lane | undefined {
    return this.places.get(this.placeOf(run))?.get(run.hook.key);
  }

  /** Returns the run that this one was holding up, if any. */
  leave(run: LiveRun): LiveRun | undefined {
    const lane = this.of(run);
    const wasActive = lane.active === run;
    if (wasActive) lane.active = undefined;
    if (lane.next === run) lane.next = undefined;
    if (!lane.active && !lane.next) this.remove(this.placeOf(run), run.hook.key);
    return wasActive ? lane.next : undefined;
  }

  private remove(place: string, hookKey: string): void {
    const lanes = this.places.get(place);
    if (lanes?.delete(hookKey) && lanes.size === 0) this.places.delete(place);
  }

  private placeOf({ id, event, hook }: LiveRun): string {
    // Each fix is of another finding, so none may take another's place.
    if (!eventsMerge(event.hook_event_name) || isQuickFixKey(hook.key)) return id;
    let place = this.placesOfEvents.get(event);
    if (place === undefined) {
      place = [event.context.workspaceFolder, fileOf(event)].join('\0');
      this.placesOfEvents.set(event, place);
    }
    return place;
  }
}
