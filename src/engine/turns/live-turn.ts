import { messageOf } from '../../base/codes';
import { setBounded } from '../../base/bounded-map';
import { oneAtATime } from '../../base/one-at-a-time';
import { spelledAsIn } from '../../base/paths';
import { unlessThrown } from '../../base/unless-thrown';
import { RunFolder, type KeptFile, type KeptRun } from '../../changes/store/kept-run';
import { addFollowUps } from './follow-ups';
import type { Baseline, FolderState } from './baseline';
import { changesBetween, isStash, type Refs, type RefValues } from '../../changes/turns/refs';
import type { RefChange, TurnLine, TurnLog } from '../../changes/store/turn-log';
import { isAskedToConclude } from '../../changes/turns/up-to-date';
import type { Secrets } from '../../model/hooks/hook';
import { MAX_CALL_FILES, type Turn } from '../../model/runs/turn';
import type { AgentProcess } from './agent-process';
import { Bracket, type BracketPorts, type Closed } from './bracket';
import type { Reach } from './reach';

/** An agent starts calls that run side by side within this time of each other. */
const TOGETHER_MS = 2000;
/** A call that has not reported back by then is taken to have ended. */
const MAX_CALL_MS = 60 * 60_000;
const MAX_OPEN_CALLS = 50;
const MAX_LINES = 20_000;

interface OpenCall extends Reach {
  /** The subagent that makes it, if any. */
  caller: string | undefined;
  /** It goes on after it has reported back. */
  isBackground: boolean;
}

interface TurnPorts extends Omit<BracketPorts, 'beat'> {
  workspace: string;
  baseline(): Baseline;
  refs: Refs;
  secrets(): Secrets;
  redact(text: string): string;
  /** The log, the kept files or `isWriting` have changed. */
  changed(): void;
  /** The agent's change to these files was left out. */
  clashed(paths: string[]): void;
}

/** The latest turn of one session. At most one bracket is open, for all the calls that are under way. */
export class LiveTurn {
  state: Turn['state'] = 'open';
  /** Why the folder cannot be kept. That is tried only once in a turn. */
  private failure: Error | undefined;
  /** A call `isStale` if it may have ended without a word, as one does that the person refuses. */
  private readonly calls = new Map<string, OpenCall & { at: number; isStale?: boolean }>();
  private open: { bracket: Bracket; refs?: Promise<RefValues | undefined> } | undefined;
  private readonly results = new Map<string, Promise<KeptFile[]>>();
  /** Opening and closing brackets, for which the agent waits. */
  private readonly queued = oneAtATime();
  /** Keeping what they recorded, for which it does not. */
  private keeping: Promise<unknown> = Promise.resolve();
  private isCutting = false;
  private unwritten: TurnLine[] = [];
  private lines = 0;

  constructor(
    readonly log: TurnLog,
    readonly agent: AgentProcess,
    private readonly ports: TurnPorts,
  ) {}

  get isWriting(): boolean {
    return this.calls.size > 0;
  }

  /** It is written once the agent has its answer. */
  note(line: TurnLine): void {
    if (line.type === 'call' && ++this.lines > MAX_LINES) return;
    if (this.unwritten.push(line) === 1) setImmediate(() => this.flush());
  }

  /** Keeps what the call may overwrite. If that throws, nothing is recorded of it. */
  begin(id: string, call: OpenCall): Promise<FolderState | undefined> {
    return this.queued(async () => {
      const closed = await this.close();
      const now = Date.now();
      for (const other of this.calls.values())
        other.isStale ||= other.caller === call.caller && now - other.at > TOGETHER_MS;
      // One patch comes as a call for each of its files.
      const files = [...(this.calls.get(id)?.files ?? []), ...call.files];
      setBounded(this.calls, id, { ...call, files, at: now }, MAX_OPEN_CALLS);
      try {
        return await this.reopen(closed);
      } catch (error) {
        this.calls.delete(id);
        await this.reopen(closed).catch(() => undefined);
        throw error;
      }
    });
  }

  /** The call has reported back, or will not be made. */
  end(id: string): Promise<void> {
    return this.cut(id, () => {
      const call = this.calls.get(id);
      if (call?.isBackground) call.isStale = true;
      else this.calls.delete(id);
    });
  }

  /** A turn that has stopped opens again if a gate has the agent go on. */
  goOn(): void {
    this.become('open');
  }

  /** A subagent in the background may still be in a call. */
  stop(): Promise<void> {
    this.become('stopped');
    return this.cut(undefined, () => {
      for (const [id, { caller, isStale }] of this.calls)
        if (caller === undefined || isStale) this.calls.delete(id);
    });
  }

  /** No call of it will report back. */
  abandon(): Promise<void> {
    if (this.state === 'open') this.become('interrupted');
    return this.cut(undefined, () => this.calls.clear());
  }

  /** Resolves once all that has been changed so far is kept. */
  async settled(): Promise<void> {
    await this.cut();
    await this.keeping;
    this.flush();
  }

  /** What one call has changed, or the whole turn. Undefined if that was not recorded. */
  async changes(call?: string): Promise<KeptFile[] | undefined> {
    if (call !== undefined) return this.results.get(call);
    await this.keeping;
    if (this.failure) return undefined;
    return unlessThrown(() => new RunFolder(this.log.store, this.log.id).read()?.files ?? []);
  }

  /** A hook that changes what the turn has just written, as a formatter does, is undone with it. */
  followedBy(run: KeptRun): void {
    void this.keep(() => addFollowUps(new RunFolder(this.log.store, this.log.id), run));
  }

  private become(state: Turn['state']): void {
    if (state !== this.state) this.note({ type: 'state', state, at: Date.now() });
    this.state = state;
  }

  /** Ends the bracket, whose changes are that call's, and opens another for the calls that are left. */
  private cut(id?: string, between?: () => void): Promise<void> {
    return this.queued(async () => {
      if (id === undefined ? !this.isWriting : !this.calls.has(id)) return;
      const closed = await this.close(id);
      between?.();
      await this.reopen(closed).catch((error: unknown) => this.noteProblem(error));
      this.ports.changed();
    });
  }

  /** A call that is under way goes on writing, so the next bracket starts where the last was `closed`. */
  private async reopen(closed?: Closed): Promise<FolderState | undefined> {
    const calls = [...this.calls.values()];
    if (calls.length === 0) return undefined;
    const { ports, log } = this;
    const isAnywhere = calls.some((call) => call.isAnywhere);
    if (isAnywhere && this.failure) throw this.failure;
    const baseline = isAnywhere ? ports.baseline() : undefined;
    const refs = baseline && ports.refs.now();
    const state =
      baseline &&
      (closed?.state ??
        (await baseline.keepAll().catch((error: unknown) => {
          throw (this.failure = error instanceof Error ? error : new Error(messageOf(error)));
        })));
    const bracket = await Bracket.open(
      {
        store: log.store,
        turn: log.id,
        secrets: ports.secrets(),
        files: [...new Set(calls.flatMap(({ files }) => files))],
        toolFiles: [...new Set(calls.flatMap((call) => (call.isAnywhere ? [] : call.files)))],
        since: state && closed?.state && closed.at,
        past:
          closed && calls.some(({ at, isStale }) => !isStale && at < closed.at)
            ? this.keeping.then(() => closed.past)
            : undefined,
        folder: baseline && state && { baseline, state },
        cwds: calls.flatMap(({ cwds }) => cwds),
        isWriting: calls.some(({ isStale }) => !isStale),
        pid: this.agent.pid,
      },
      { ...ports, beat: (beating) => this.beat(beating) },
    );
    this.open = { bracket, refs };
    // Whoever finds the recording after a kill must find its turn too.
    this.flush();
    ports.changed();
    await refs;
    return state;
  }

  private async close(id = [...this.calls.keys()].at(-1)): Promise<Closed | undefined> {
    const { open, ports } = this;
    if (!open || id === undefined) return undefined;
    this.open = undefined;
    const refs = open.bracket.isAnywhere ? ports.refs.now() : undefined;
    const closed = await open.bracket.close();
    const result = this.keep(async () => {
      this.noteRefs(changesBetween(await open.refs, await refs));
      let own: KeptFile[] = [];
      await closed.conclude(({ files, clashes = [] }) => {
        if (clashes.length > 0) ports.clashed(clashes);
        own = files.filter(({ edits }) => edits.some(({ doubt }) => doubt === undefined));
        const changedFiles = own
          .slice(0, MAX_CALL_FILES)
          .map(({ path }) => spelledAsIn(ports.workspace, path));
        this.note({ type: 'call', id, changedFiles });
        // Another process may be waiting for the recording to end.
        this.flush();
      });
      return own;
    });
    const all = Promise.all([this.results.get(id), result]).then((parts) =>
      parts.flatMap((files) => files ?? []),
    );
    setBounded(this.results, id, all, MAX_OPEN_CALLS);
    if (!closed.isDone) await result;
    return closed;
  }

  private noteRefs(changes: RefChange[]): void {
    if (changes.length === 0) return;
    // An entry of the stash has a message.
    const safe = (value?: string): string | undefined => value && this.ports.redact(value);
    const redacted = changes.map((it) =>
      isStash(it) ? { ...it, from: safe(it.from), to: safe(it.to) } : it,
    );
    this.note({ type: 'refs', changes: redacted });
    this.flush();
    this.ports.baseline().expire();
  }

  /** Another process may want the changes so far, and an agent may be killed at any time. */
  private beat({ recording, pid }: Bracket): void {
    if (this.isCutting) return;
    const { agent } = this;
    agent.look();
    const isOverdue = [...this.calls.values()].every(({ at }) => Date.now() - at > MAX_CALL_MS);
    let cutting: Promise<void> | undefined;
    if (agent.isGone) cutting = this.abandon();
    else if (isOverdue) cutting = this.cut(undefined, () => this.calls.clear());
    else if (isAskedToConclude(recording) || agent.pid !== pid) cutting = this.cut();
    this.isCutting = cutting !== undefined;
    void cutting?.finally(() => (this.isCutting = false));
  }

  private keep<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    const result = this.keeping.then(work).then(
      (value) => (this.ports.changed(), value),
      // The recording is left, and whoever asks for the turn concludes it.
      () => undefined,
    );
    this.keeping = result;
    return result;
  }

  noteProblem(error: unknown): void {
    const problem = `Some of its calls were not recorded. ${this.ports.redact(messageOf(error))}`;
    this.note({ type: 'problem', problem });
  }

  private flush(): void {
    if (this.unwritten.length === 0) return;
    unlessThrown(() => this.log.add(this.unwritten));
    this.unwritten = [];
    this.ports.changed();
  }
}
