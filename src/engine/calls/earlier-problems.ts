import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setBounded } from '../../base/bounded-map';
import { statOf } from '../../base/file-stats';
import { LIMITS } from '../../base/limits';
import { spelledAsIn } from '../../base/paths';
import { decodeLoosely } from '../../base/text';
import { unlessThrown } from '../../base/unless-thrown';
import type { Version } from '../../changes/store/content';
import { filesOfAll } from '../../changes/store/join-changes';
import type { KeptFile } from '../../changes/store/kept-run';
import type { Store } from '../../changes/store/store';
import { timeToCheck, type CheckedFile, type FileCheck } from '../../model/contracts/editor-bridge';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { RunRequest } from '../../model/contracts/host-engine';
import type { HookEvent } from '../../model/events/event';
import { markOf, type FileBefore, type ProblemsBefore } from '../../model/events/problems-before';
import { withProblemsBefore } from '../../model/events/recorded';
import type { Hook } from '../../model/hooks/hook';
import { ofScope } from '../../model/hooks/scope';
import { matcherByAnyName } from '../../shell/filters';
import type { Catalog } from '../matching/catalog';
import { basesOf } from '../matching/event-paths';
import { reachOf, type Reach, type ToolEvent } from '../turns/reach';
import type { Turns } from '../turns/turns';

const MAX_SESSIONS = 20;
const MAX_FILES = 500;
/** Of the earlier versions that are read for one event. */
const MAX_BYTES = 2 * 1024 * 1024;

interface EarlierProblemPorts {
  config(): EngineConfig;
  catalog(): Catalog;
  turns: Turns;
  storeOf(folder: string): Store;
  checkFiles(check: FileCheck): Promise<CheckedFile[] | undefined>;
}

/** The problems of the version with this hash. */
type Look = FileBefore & { hash: string };

interface TurnLooks {
  id: string | undefined;
  /** By file: the first look of the turn, and the latest. */
  looks: Map<string, { first: Look; latest: Look }>;
  /** The files that its calls have named. */
  named: Map<string, true>;
}

/** Has the editor check a file before an agent writes it, so that `${diagnostics}` can tell what is new. */
export class EarlierProblems {
  private readonly sessions = new Map<string, TurnLooks>();
  private readonly askers = new WeakMap<EngineConfig, Hook[]>();

  constructor(private readonly ports: EarlierProblemPorts) {}

  /** Whether any hook may use `${diagnostics}` after a call or a turn. If not, nothing else need be called. */
  get areWanted(): boolean {
    return this.mayAsk().length > 0;
  }

  forget(session: string): void {
    this.sessions.delete(session);
  }

  /** For a call that is about to be made. It never rejects: what is not known is left to `addTo`. */
  async lookBefore(session: string, request: RunRequest, event: ToolEvent): Promise<void> {
    const reach = this.reachOf(event);
    if (!reach) return;
    const after = { ...event, hook_event_name: 'PostToolUse' } as HookEvent;
    const stop = { hook_event_name: 'Stop' } as HookEvent;
    const [onCall, onStop] = [this.hooksOn(after, request), this.hooksOn(stop, request)];
    if (onCall.length + onStop.length === 0) return;
    const known = this.turnOf(session, event);
    const { turn: id } = this.ports.turns.placeOf(event);
    const turn: TurnLooks = known ?? { id, looks: new Map(), named: new Map() };
    setBounded(this.sessions, session, turn, MAX_SESSIONS);
    const named = this.spelled(event, reach.files);
    const files = named.filter(
      (file) => isFor(onCall, file, event) || (!turn.named.has(file) && isFor(onStop, file, event)),
    );
    for (const file of named) setBounded(turn.named, file, true, MAX_FILES);
    // The turn may break a file first, and change it only later.
    const openIn = !known && onStop.length > 0 ? this.ports.turns.folderOf(event) : undefined;
    if (files.length === 0 && openIn === undefined) return;
    const timeoutMs = Math.max(...[...onCall, ...onStop].map((hook) => hook.timeoutMs));
    const check = { files, openIn, isBefore: true, withinMs: timeToCheck(timeoutMs) };
    for (const each of await this.checkInTime(check)) {
      if (!('problems' in each) || each.hash === undefined) continue;
      const problems = each.problems.map(({ kind, lineMark }) => ({ kind, lineMark }));
      const latest = { hash: each.hash, problems };
      const { first = latest } = turn.looks.get(each.file) ?? {};
      setBounded(turn.looks, each.file, { first, latest }, MAX_FILES);
    }
  }

  /** The event of a PostToolUse or a Stop, with what is known of the files before it. */
  async addTo(session: string, request: RunRequest): Promise<HookEvent> {
    const { event } = request;
    if (this.hooksOn(event, request).length === 0) return event;
    const turn = this.turnOf(session, event);
    const isStop = event.hook_event_name === 'Stop';
    const lookAt = (file: string): Look | undefined =>
      turn?.looks.get(file)?.[isStop ? 'first' : 'latest'];
    const changes = await this.ports.turns.changedBy(event);
    if (changes) return withProblemsBefore(event, this.beforeChanges(event, changes, lookAt));
    const named = isStop
      ? [...(turn?.named.keys() ?? []), ...event.files]
      : this.spelled(event, this.reachOf(event as ToolEvent)?.files ?? []);
    return withProblemsBefore(
      event,
      Object.fromEntries(named.map((file) => [file, lookAt(file) ?? {}])),
    );
  }

  /** A look counts only if it was at the very version that the change began from. */
  private beforeChanges(
    event: HookEvent,
    changes: KeptFile[],
    lookAt: (file: string) => Look | undefined,
  ): ProblemsBefore {
    const folder = this.ports.turns.folderOf(event);
    const store = this.ports.storeOf(folder);
    const files = filesOfAll([{ files: changes }]).map(({ path, edits }) => ({
      file: spelledAsIn(folder, path),
      before: edits[0]?.before ?? null,
      after: edits.at(-1)?.after ?? null,
    }));
    const removed = new Map(files.flatMap((it) => (it.after ? [] : [[it.before?.hash, it]])));
    let bytes = 0;
    const linesOf = (version: NonNullable<Version>): number[] | undefined => {
      if (bytes > MAX_BYTES || (bytes += store.sizeOf(version)) > MAX_BYTES) return undefined;
      const content = unlessThrown(() => store.read(version));
      return content ? decodeLoosely(content.bytes)?.split('\n').map(markOf) : undefined;
    };
    const all: ProblemsBefore = {};
    for (const written of files.filter(({ after }) => after)) {
      // A file that was only renamed takes its problems along.
      const { file, before } = (!written.before && removed.get(written.after?.hash)) || written;
      const look = lookAt(file);
      if (!before) all[written.file] = {};
      else all[written.file] = look?.hash === before.hash ? look : { lines: linesOf(before) };
    }
    return all;
  }

  /** An editor that is frozen must not hold up the call. */
  private checkInTime(check: FileCheck): Promise<CheckedFile[]> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, check.withinMs * 1.2, []);
      void this.ports
        .checkFiles(check)
        .catch(() => undefined)
        .then((checked) => {
          clearTimeout(timer);
          resolve(checked ?? []);
        });
    });
  }

  private turnOf(session: string, event: HookEvent): TurnLooks | undefined {
    const turn = this.sessions.get(session);
    return turn?.id === this.ports.turns.placeOf(event).turn ? turn : undefined;
  }

  private reachOf(event: ToolEvent): Reach | undefined {
    return reachOf(event, () => this.ports.catalog().readingOf(event));
  }

  private spelled(event: HookEvent, files: string[]): string[] {
    return files.map((file) => spelledAsIn(this.ports.turns.folderOf(event), file));
  }

  private hooksOn(event: HookEvent, { scope }: RunRequest): Hook[] {
    const askers = new Set(this.mayAsk().map(({ key }) => key));
    return this.ports
      .catalog()
      .mayRun(event)
      .filter(ofScope(scope))
      .filter((hook) => askers.has(hook.key) && textsOf(hook).some(namesDiagnostics));
  }

  private mayAsk(): Hook[] {
    const config = this.ports.config();
    const hooks =
      this.askers.get(config) ??
      config.files
        .flatMap((file) => file.hooks)
        .filter(({ trigger, enabled }) => enabled && ['PostToolUse', 'Stop'].includes(trigger))
        .filter(({ steps }) =>
          steps.some((step) => 'promptFile' in step || namesDiagnostics(JSON.stringify(step))),
        );
    this.askers.set(config, hooks);
    return hooks;
  }
}

function namesDiagnostics(text: string): boolean {
  return text.includes('${diagnostics}');
}

/** A prompt file can change without a new configuration, so it is read each time. */
function textsOf({ steps, source }: Hook): string[] {
  return steps.map((step) => {
    if (step.type !== 'prompt' || step.promptFile === undefined) return JSON.stringify(step);
    const path = resolve(source.base, step.promptFile);
    const stats = statOf(path);
    const isReadable = stats?.isFile() && stats.size <= LIMITS.promptBytes;
    return (isReadable ? unlessThrown(() => decodeLoosely(readFileSync(path))) : '') ?? '';
  });
}

function isFor(hooks: Hook[], file: string, event: HookEvent): boolean {
  const matches = (globs?: string[]): boolean =>
    !globs || basesOf(event).some((base) => matcherByAnyName(globs, base)(file));
  return hooks.some(({ files, writes }) => matches(files) && matches(writes));
}
