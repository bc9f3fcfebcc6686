import type { Store } from '../store/store';
import type { Phase } from '../store/timeline';
import { countsOf } from './process-counts';
import { Recording } from './recording';

/** Output reaches us a moment after it was counted, so a count may fall back below its last values. */
const REMEMBERED = 4;
const START_MS = 8;

/** Tells the folder's timeline when one attempt could be writing. */
export class Activity {
  private untold: Phase[] = [];
  /** The phases that were told and are still on. A recording that begins later must hear them again. */
  private readonly standing = new Map<Phase['state'], Phase>();
  /** The folders of the recordings that were open when phases were last told. */
  private listeners: string[] = [];
  private readonly on = { unannounced: false, counted: false, quiet: false, asleep: false };
  /** Newest first: the counts of bytes written, for `quiet`, and of time on a CPU, for `asleep`. */
  private readonly samples = { quiet: [] as Sample[], asleep: [] as Sample[] };
  private sampledAt = 0;
  private program: { pid: number; printed: number } | undefined;

  constructor(
    private readonly store: Store,
    private readonly who: Pick<Phase, 'run' | 'hook' | 'isOnlyInFiles'>,
    private readonly files: string[],
    /** Whether the attempt is recorded itself, if only in memory. */
    private readonly isRecorded: boolean,
  ) {}

  mayWrite(isOn: boolean, at: number): void {
    this.set('unannounced', isOn, at);
    if (isOn) this.beatSoon();
    else this.publish();
  }

  /** An attempt runs one program at a time. */
  running(pid: number | undefined): void {
    this.forgetProgram();
    this.program = pid === undefined ? undefined : { pid, printed: 0 };
    if (this.program) this.beatSoon();
  }

  /** Those bytes went to no file. */
  heard(bytes: number): void {
    if (this.program) this.program.printed += bytes;
  }

  beat(): void {
    if (this.listeners.length > 0) this.takeSample();
    this.publish();
  }

  end(): void {
    this.forgetProgram();
    this.mayWrite(false, Date.now());
  }

  /** Not at once, as a program waits for this thread before it begins. */
  private beatSoon(): void {
    setTimeout(() => {
      this.publish();
      this.beat();
    }, START_MS);
  }

  private takeSample(): void {
    const { program } = this;
    const from = Date.now();
    const counts = program && countsOf(program.pid);
    this.set('counted', counts !== undefined, from);
    this.follow('quiet', counts && counts.written - program.printed);
    this.follow('asleep', counts?.ran);
    this.sampledAt = from;
  }

  /** The state is on for as long as its count has stood still. */
  private follow(state: 'quiet' | 'asleep', value: Sample['value'] | undefined): void {
    const samples = this.samples[state];
    // A count that is no higher than before shows no write, and in doubt a change is not the run's.
    const unchangedSince = samples.findLastIndex((sample) =>
      typeof value === 'number' ? Number(sample.value) >= value : sample.value === value,
    );
    if (unchangedSince !== 0) this.set(state, false, this.sampledAt);
    if (value === undefined) return;
    samples.splice(0, Math.max(0, unchangedSince));
    if (samples[0] && unchangedSince >= 0) {
      samples[0].value = value;
      this.set(state, true, samples[0].since);
    } else {
      // File times have fractions, so a write that was just counted may be later than `Date.now()`.
      this.samples[state] = [{ value, since: Date.now() + 1 }, ...samples].slice(0, REMEMBERED);
    }
  }

  private forgetProgram(): void {
    this.program = undefined;
    this.takeSample();
    this.samples.quiet = [];
    this.samples.asleep = [];
  }

  private set(state: Phase['state'], isOn: boolean, at: number): void {
    const files = state === 'unannounced' && isOn ? this.files : undefined;
    if (this.on[state] !== isOn) this.untold.push({ ...this.who, files, state, isOn, at });
    this.on[state] = isOn;
  }

  private publish(): void {
    const open = Recording.allIn(this.store).map(({ folder }) => folder);
    const hasNewcomer = open.some((folder) => !this.listeners.includes(folder));
    const phases = [...(hasNewcomer ? this.standing.values() : []), ...this.untold];
    if (open.length > 0 || this.listeners.length > 0 || this.isRecorded)
      this.store.timeline.add(phases);
    for (const phase of this.untold)
      if (phase.isOn) this.standing.set(phase.state, phase);
      else this.standing.delete(phase.state);
    [this.untold, this.listeners] = [[], open];
  }
}

interface Sample {
  value: number | string;
  /** When the count first had this value. */
  since: number;
}
