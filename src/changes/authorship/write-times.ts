import { CLOCK_LAG_MS } from '../../base/file-stats';
import type { Phase } from '../store/timeline';

export type Period = [from: number, to: number];

/** How long after its write a formatter may take to end. */
const ENDING_MS = 300;

/** When one run could have written a file without announcing it. */
export class WriteTimes {
  private readonly periods: Record<Phase['state'], Period[]> = {
    unannounced: [],
    counted: [],
    quiet: [],
    asleep: [],
  };

  /** The files that its event or call named, for each `unannounced` period. A turn has one for each call. */
  private readonly subjects = new Map<Period, Pick<Phase, 'files' | 'isOnlyInFiles'>>();

  constructor(readonly hook: string | undefined) {}

  get isTurn(): boolean {
    return this.hook === undefined;
  }

  /** Whether the system has told anything of its processes. */
  get isCounted(): boolean {
    return this.periods.counted.length > 0;
  }

  /** By run. A quiet phase that never ended is vouched for only up to `lastSeenAt`. */
  static allOf(phases: Phase[], lastSeenAt: number): Map<string, WriteTimes> {
    const all = new Map<string, WriteTimes>();
    for (const { run, hook, state, isOn, at, ...subject } of phases) {
      const times = all.get(run) ?? new WriteTimes(hook);
      all.set(run, times);
      const periods = times.periods[state];
      const last = periods.at(-1);
      const period: Period = [at, Infinity];
      if (isOn && last?.[1] !== Infinity) periods.push(period);
      if (subject.files) times.subjects.set(period, subject);
      if (!isOn && last?.[1] === Infinity) last[1] = at;
    }
    for (const { periods } of all.values())
      for (const period of [...periods.quiet, ...periods.asleep])
        period[1] = Math.min(period[1], lastSeenAt);
    return all;
  }

  /** `wroteBytes` says that the change took a call that writes, as a removal or a rename does not. */
  mayHaveWritten(path: string, period: Period, wroteBytes: boolean, seenAt = Infinity): boolean {
    if (this.was('asleep', period) || (wroteBytes && this.was('quiet', period))) return false;
    return this.during(period).some((each) => {
      const { files, isOnlyInFiles } = this.subjects.get(each) ?? {};
      return each[0] < seenAt && (!isOnlyInFiles || files?.includes(path));
    });
  }

  /** Whether its event, or its call at that time, names the file. */
  isAbout(path: string, period: Period): boolean {
    const times = this.isTurn ? this.during(period) : this.periods.unannounced;
    return times.some((each) => this.subjects.get(each)?.files?.includes(path));
  }

  /** Whether a step of the run ended right after this time. */
  endedAfter(time: number): boolean {
    return this.periods.unannounced.some(([, end]) => time <= end + 1 && end - time < ENDING_MS);
  }

  /** Whether it was in this state all through a period of file times. */
  was(state: Phase['state'], [from, to]: Period): boolean {
    return this.periods[state].some(([start, end]) => start < from && to + CLOCK_LAG_MS < end);
  }

  private during([from, to]: Period): Period[] {
    return this.periods.unannounced.filter(
      ([start, end]) => start <= to + CLOCK_LAG_MS && from <= end + 1,
    );
  }
}
