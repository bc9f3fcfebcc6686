import type { HookEvent } from './event';
import type { ProblemsBefore } from './problems-before';

/** What the call of a PostToolUse, or the turn of a Stop, was seen to change. No hook is shown this itself. */
export interface Recorded {
  /** The files that it made or changed, and those that it removed. */
  written: string[];
  removed: string[];
  /** Redacted. It is made only if a hook may use it. */
  diff?: string;
}

type RecordedEvent = HookEvent & { recorded?: Recorded; problemsBefore?: ProblemsBefore };

/** The event's `files` gain those that were changed. A removed one comes last, so `${file}` is rarely that. */
export function withRecorded(event: HookEvent, recorded: Recorded): RecordedEvent {
  const files = [...new Set([...event.files, ...recorded.written, ...recorded.removed])];
  return { ...event, files, recorded };
}

/** Undefined if nothing was recorded, as for an event that `emit` has made up. */
export function recordedOf(event: RecordedEvent): Recorded | undefined {
  return event.recorded;
}

/** No hook is shown this either. */
export function withProblemsBefore(
  event: HookEvent,
  problemsBefore: ProblemsBefore,
): RecordedEvent {
  return { ...event, problemsBefore };
}

export function problemsBeforeOf(event: RecordedEvent): ProblemsBefore | undefined {
  return event.problemsBefore;
}

export function withoutRecorded(given: RecordedEvent): HookEvent {
  if (!given.recorded && !given.problemsBefore) return given;
  const event = { ...given };
  delete event.recorded;
  delete event.problemsBefore;
  return event;
}

/** Whether it is a Stop whose turn may have changed any file. */
export function hasUnknownFiles(event: HookEvent): boolean {
  return event.hook_event_name === 'Stop' && !recordedOf(event) && event.files.length === 0;
}
