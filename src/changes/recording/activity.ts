import { unlessThrown } from '../../base/unless-thrown';
import type { Store } from '../store';
import { countsOf } from './process-counts';
import { Recording } from './recording';
import { addToTrail, type Phase } from './trail';

/** Output reaches us a moment after it was counted, so a count may fall back below its last values. */
const REMEMBERED = 4;

/** Tells each of the folder's recordings, in whichever process, when one attempt could be writing. */
export class Activity {
  private readonly phases: Phase[] = [];
  /** How many of them each recording has had, by its folder. */
  private readonly told = new Map<string, number>();
  private readonly on = { unannounced: false, quiet: false, asleep: false };
  /** For each state, the last values of the count that stands still in it, and when each was first read. */
  private readonly samples = { quiet: [] as Sample[], asleep: [] as Sample[] };
  private sampledAt = 0;
  private program: { pid: number; printed: number } | undefined;

  constructor(
    private readonly store: Store,
    private readonly who: Pick<Phase, 'run' | 'hook'>,
    private readonly files: string[],
  ) {}

  mayWrite(isOn: boolean, at: number): void {
    this.set('unannounced', isOn, at);
    this.publish();
  }

  /** An attempt runs one program at a time. */
  spawned(pid: number): void {
    this.forgetProgram();
    this.program = { pid, printed: 0 };
    this.takeSample();
  }

  /** Those bytes went to no file. */
  heard(bytes: number): void {
    if (this.program) this.program.printed += bytes;
  }

  beat(): void {
    if (this.told.size > 0) this.takeSample();
    this.publish();
  }

  end(): void {
    this.forgetProgram();
    this.mayWrite(false, Date.now());
  }

  private takeSample(): void {
    const { program } = this;
    const from = Date.now();
    const counts = program && countsOf(program.pid);
    this.follow('quiet', counts && counts.written - program.printed);
    this.follow('asleep', counts?.ran);
    this.sampledAt = from;
  }

  private follow(state: 'quiet' | 'asleep', value: Sample['value'] | undefined): void {
    const samples = this.samples[state];
    // A count that is no higher than before shows no write, and in doubt a change is not the run's.
    const same = samples.findLastIndex((sample) =>
      typeof value === 'number' ? Number(sample.value) >= value : sample.value === value,
    );
    if (same !== 0) this.set(state, false, this.sampledAt);
    if (value === undefined) return;
    samples.splice(0, Math.max(0, same));
    if (samples[0] && same >= 0) {
      samples[0].value = value;
      this.set(state, true, samples[0].since);
    } else this.samples[state] = [{ value, since: Date.now() }, ...samples].slice(0, REMEMBERED);
  }

  private forgetProgram(): void {
    this.program = undefined;
    this.takeSample();
    this.samples.quiet = [];
    this.samples.asleep = [];
  }

  private set(state: Phase['state'], isOn: boolean, at: number): void {
    const files = this.phases.length === 0 ? this.files : undefined;
    if (this.on[state] !== isOn) this.phases.push({ ...this.who, files, state, isOn, at });
    this.on[state] = isOn;
  }

  private publish(): void {
    for (const { folder } of Recording.allIn(this.store)) {
      const news = this.phases.slice(this.told.get(folder) ?? 0);
      this.told.set(folder, this.phases.length);
      // It may just have been concluded, or the disk is full, which its own engine will report.
      if (news.length > 0) unlessThrown(() => addToTrail(folder, ...news));
    }
  }
}

interface Sample {
  value: number | string;
  since: number;
}
