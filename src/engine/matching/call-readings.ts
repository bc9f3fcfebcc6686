import { at } from '../../base/json';
import type { HookEvent } from '../../model/events/event';
import { recordedOf, type Recorded } from '../../model/events/recorded';
import { readCall, type CallReading } from '../../shell/read-call';
import { withMeantFiles } from './meant-files';

/** Works out what a tool's call means, once for all hooks. */
export class CallReadings {
  private readonly meantEvents = new WeakMap<HookEvent, HookEvent>();
  /** By the call's arguments, which every copy of an event shares and a rewrite replaces, or by its changes. */
  private readonly readings = new WeakMap<object, CallReading>();

  /** What a tool's call would run, read and write. It is read on first need. */
  readingOf(event: HookEvent): CallReading | undefined {
    if (!('tool_name' in event)) return undefined;
    // Nothing checks the types in a call that came over the socket.
    const given = Object(event.tool_input) as object;
    let reading = this.readings.get(given);
    if (!reading) {
      const tool_input = Object(at(this.meant(event), 'tool_input')) as Record<string, unknown>;
      reading = readCall({ ...event, tool_input });
      this.readings.set(given, reading);
    }
    const recorded = recordedOf(event);
    if (!recorded) return reading;
    const whole = this.readings.get(recorded) ?? withRecordedWrites(reading, recorded);
    this.readings.set(recorded, whole);
    return whole;
  }

  /** Finding a file can take a search, so each event's is done once. */
  meant(event: HookEvent): HookEvent {
    if (!('tool_name' in event)) return event;
    const meant = this.meantEvents.get(event) ?? withMeantFiles(event);
    this.meantEvents.set(event, meant);
    return meant;
  }
}

/** With what the call was seen to write, which its line need not name. */
function withRecordedWrites(reading: CallReading, { written, removed }: Recorded): CallReading {
  const writes = reading.writes.concat(
    written.map((path) => ({ path, how: 'edit', isDeep: false })),
    removed.map((path) => ({ path, how: 'remove', isDeep: false })),
  );
  return { ...reading, writes };
}
