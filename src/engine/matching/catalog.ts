import { callFiles } from '../../../workers/call-files';
import { withReading } from '../../../workers/with-reading';
import type { Cause } from '../../base/codes';
import { compileGlobs, KnownGlobs } from '../../base/glob';
import { innermostFolder } from '../../base/paths';
import { branchNow } from '../../git/repository';
import { isWorktreeOf } from '../../git/worktrees';
import type { EngineConfig } from '../../model/contracts/engine-config';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import { fileOf, subjectOf, type HookEvent } from '../../model/events/event';
import {
  hasUnknownFiles,
  problemsBeforeOf,
  recordedOf,
  withoutRecorded,
} from '../../model/events/recorded';
import { commonNameOf, toolNamesOf } from '../../model/events/tool-names';
import { quickFixOf } from '../../model/hooks/quick-fix';
import type { Hook } from '../../model/hooks/hook';
import { runnersOf, type RunnerChoices } from '../../model/hooks/runners';
import { foldersOf, repositoryOf } from '../../model/hooks/scope';
import type { Checkout } from '../../model/runs/checkout';
import { eventsMerge, isGitGateTrigger, type Trigger } from '../../model/triggers';
import type { Re2 } from '../../redaction/re2';
import type { CallReading } from '../../shell/read-call';
import { hasCallFilters, testCallFilters, type FilterResult } from './call-filters';
import { CallReadings } from './call-readings';
import { unmetCondition } from './conditions';
import { basesOf, globsFrom, pathsOf, worktreeOf } from './event-paths';
import { compileMatcher } from './matcher';
import { withOtherNames } from './meant-files';
import { textTest } from './text-files';

const NOT_RECORDED = 'What the turn changed is not known, as it was not kept.';

type View = Pick<AttemptPlan, 'event' | 'files' | 'filesDoubt' | 'diff' | 'problemsBefore'>;

interface Entry {
  hook: Hook;
  /** These are compiled on first use, the globs once for each workspace folder. */
  matchesFile?: Map<string, (relativePath: string) => boolean>;
  matchesSubject?: (subject: string) => boolean;
}

/** The hooks in force, and which of them an event runs. */
export class Catalog {
  private readonly entries = new Map<string, Entry>();
  private readonly globs = new KnownGlobs();
  private readonly byTrigger = new Map<Trigger, Entry[]>();
  private readonly calls = new CallReadings();

  constructor(
    private readonly config: EngineConfig,
    private readonly re2: Re2,
  ) {
    for (const hook of config.files.flatMap((file) => file.hooks)) {
      const entry = { hook };
      const siblings = this.byTrigger.get(hook.trigger) ?? [];
      siblings.push(entry);
      this.byTrigger.set(hook.trigger, siblings);
      this.entries.set(hook.key, entry);
      const fix = quickFixOf(hook);
      if (fix) this.entries.set(fix.key, { hook: fix });
    }
  }

  /** Whether or not it is switched on. */
  get(key: string): Hook | undefined {
    return this.entries.get(key)?.hook;
  }

  /** The hook as it is now, or why it may not run for this event any more. */
  resolve(key: string, event: HookEvent): Hook | Cause {
    const hook = this.get(key);
    const name = event.hook_event_name;
    if (!hook || (name !== hook.trigger && name !== 'Manual')) {
      return { code: 'HOOK_DISABLED', reason: 'The hook was removed from its file.' };
    }
    return this.config.switchedOff.get(key) ?? hook;
  }

  /** The background hooks, in declared order, a workspace's before the global ones. */
  match(event: HookEvent): Hook[] {
    const objectionTo = this.judgeOf(event);
    const entries = this.byTrigger.get(event.hook_event_name) ?? [];
    return entries
      .filter((entry) => entry.hook.background && !objectionTo(entry))
      .map(({ hook }) => hook);
  }

  /** In the same order. A rewrite can change which of them match, so each is tested in its turn. */
  gatesOn(trigger: Trigger): Hook[] {
    return (this.byTrigger.get(trigger) ?? []).flatMap(({ hook }) => (hook.background ? [] : hook));
  }

  /** Those on the event's trigger that are on, and whose `matcher` does not rule its tool out. */
  mayRun(event: HookEvent): Hook[] {
    const tools = 'tool_name' in event ? toolNamesOf(event) : undefined;
    return (this.byTrigger.get(event.hook_event_name) ?? []).flatMap((entry) => {
      const matches = this.matcherOf(entry);
      const isOtherTool = matches && tools?.some(matches) === false;
      return isOtherTool || this.config.switchedOff.has(entry.hook.key) ? [] : entry.hook;
    });
  }

  /** With a `checkout`, the files' content is read there. */
  matches(hook: Hook, event: HookEvent, checkout?: Checkout): boolean {
    return !this.judgeOf(event, checkout)(this.entries.get(hook.key) ?? { hook });
  }

  /** As `matches`, for a git gate while the disk does not yet show the content that it is to judge. */
  mayMatch(hook: Hook, event: HookEvent): boolean {
    return !this.filtersOn(event)(this.entries.get(hook.key) ?? { hook });
  }

  /** Each hook on the event's trigger, and why it does not run, if it does not. */
  judge(event: HookEvent): { hook: Hook; objection?: string }[] {
    const objectionTo = this.judgeOf(event);
    const entries = this.byTrigger.get(event.hook_event_name) ?? [];
    return entries.map((entry) => ({ hook: entry.hook, objection: objectionTo(entry) }));
  }

  /** The event as this hook is to see it, with the tool's name that it matches, and its `${files}`. */
  viewFor(hook: Hook, given: HookEvent, checkout?: Checkout): View {
    const all = this.filesFor(hook, given);
    const text = hook.when?.text;
    const { event, ...files } = text === undefined ? all : onlyWith(textTest(text, checkout), all);
    return {
      event: withoutRecorded(event),
      ...files,
      diff: recordedOf(given)?.diff,
      problemsBefore: problemsBeforeOf(given),
    };
  }

  private filesFor(hook: Hook, given: HookEvent): View {
    const event = this.calls.meant(given);
    const matched = this.filesMatched(hook, event);
    const reading = this.readingOf(given);
    if (event.hook_event_name === 'Stop') {
      const removed = new Set(recordedOf(event)?.removed);
      const files = matched.filter((file) => !removed.has(file));
      return { event, files, ...(hasUnknownFiles(event) && { filesDoubt: NOT_RECORDED }) };
    }
    if (!reading || !('tool_name' in event)) return { event, files: matched };
    const matches = this.matcherOf(this.entries.get(hook.key) ?? { hook });
    const tool_name = (matches && toolNamesOf(event).find(matches)) ?? commonNameOf(event);
    const { shown, ...files } = callFiles(hook, event, reading, { bases: basesOf(given), matched });
    return { event: withReading({ ...event, tool_name, files: shown }, reading), ...files };
  }

  readingOf(event: HookEvent): CallReading | undefined {
    return this.calls.readingOf(event);
  }

  /** How each of the hook's `commands`, `reads` and `writes` takes the call. */
  callFiltersOf(hook: Hook, event: HookEvent): FilterResult[] {
    const reading = hasCallFilters(hook) ? this.readingOf(event) : undefined;
    return reading ? testCallFilters(hook, event, reading) : [];
  }

  runners(hook: Hook): RunnerChoices {
    return runnersOf(hook, this.config);
  }

  /** Those of the event's files that the hook's `files` match. */
  private filesMatched(hook: Hook, event: HookEvent): string[] {
    if (!hook.files) return event.files;
    const entry = this.entries.get(hook.key) ?? { hook };
    const matches = this.fileTestOf(entry, hook.files, event.context.workspaceFolder);
    // A tool's file has several names, and any other has one.
    const paths = 'tool_input' in event ? undefined : pathsOf(event);
    const matched = event.files.filter((file, index) =>
      (paths?.slice(index, index + 1) ?? pathsOf({ ...event, files: [file] })).some(matches),
    );
    // Then a person has chosen the file, or a search has matched by its glob.
    const isChosen = !('repository_root' in event) || event.files[0] === fileOf(event);
    return matched.length === 0 && isChosen ? event.files : matched;
  }

  private fileTestOf(entry: Entry, files: string[], folder: string): (path: string) => boolean {
    entry.matchesFile ??= new Map();
    const test =
      entry.matchesFile.get(folder) ?? compileGlobs(globsFrom(folder, files), this.globs);
    entry.matchesFile.set(folder, test);
    return test;
  }

  private matcherOf(entry: Entry): Entry['matchesSubject'] {
    const { matcher } = entry.hook;
    if (matcher !== undefined) entry.matchesSubject ??= compileMatcher(matcher, this.re2);
    return entry.matchesSubject;
  }

  private judgeOf(event: HookEvent, checkout?: Checkout): (entry: Entry) => string | undefined {
    const objectionTo = this.filtersOn(event);
    return (entry) =>
      objectionTo(entry) ??
      (this.holdsText(entry, event, checkout) ? undefined : 'Its "when" does not hold: "text".');
  }

  private holdsText(entry: Entry, event: HookEvent, checkout?: Checkout): boolean {
    const { hook } = entry;
    if (hook.when?.text === undefined) return true;
    const fits = textTest(hook.when.text, checkout);
    const { files, filesDoubt } = this.filesFor(hook, event);
    // What lets a call through must be meant for all of it.
    if (hook.decision === 'allow') return !filesDoubt && files.length > 0 && files.every(fits);
    if (filesDoubt || files.some(fits)) return true;
    // Nothing says any more what a removed file held.
    const deleted = 'deleted_files' in event ? event.deleted_files : recordedOf(event)?.removed;
    const isWanted =
      hook.files && this.fileTestOf(entry, hook.files, event.context.workspaceFolder);
    return pathsOf({ ...event, files: deleted ?? [] }).some(isWanted ?? Boolean);
  }

  /** Every filter but `when.text`, which reads the files. */
  private filtersOn(given: HookEvent): (entry: Entry) => string | undefined {
    const event = withOtherNames(this.calls.meant(given));
    const { folders, switchedOff, justWritten, isPaused } = this.config;
    const folder = event.context.workspaceFolder;
    const deleted = ('deleted_files' in event && event.deleted_files) || [];
    // A check must not be left out because nobody knows what the turn changed.
    const paths = hasUnknownFiles(event)
      ? undefined
      : pathsOf({ ...event, files: event.files.concat(deleted) });
    // Each folder that holds a file reports it, and a global hook should hear of it once.
    const file = eventsMerge(event.hook_event_name) ? fileOf(event) : undefined;
    const isInnermost = !file || (innermostFolder(folders, file) ?? folder) === folder;
    const root = 'repository_root' in event ? event.repository_root : undefined;
    const subject = subjectOf(event);
    const subjects =
      'tool_name' in event ? toolNamesOf(event) : subject === undefined ? undefined : [subject];
    let branch = 'repository_root' in event ? event.branch : undefined;

    return (entry) => {
      const { hook } = entry;
      const off = switchedOff.get(hook.key);
      if (off) return off.reason;
      if (isPaused && hook.background) return 'Hooks are paused.';
      // With auto-save on, it may be half typed.
      if (file === hook.source.path && justWritten?.has(hook.key))
        return 'A hook does not run on the save that adds or changes it.';
      const isHeard = hook.source.scope === 'workspace' || isInnermost;
      // A git gate guards every worktree of its repository.
      const declared = repositoryOf(hook, folder);
      const isLinked =
        root !== declared &&
        isGitGateTrigger(hook.trigger) &&
        isWorktreeOf(declared ?? folder, root ?? folder);
      const isGlobalHere = isLinked && hook.source.scope === 'global';
      if (!isHeard || !(isGlobalHere || foldersOf(hook, folders).includes(folder)))
        return 'It follows another folder.';
      if (declared !== root && !isLinked) return 'It follows another repository.';
      const objection = this.filterObjection(entry, folder, paths, subjects);
      if (objection !== undefined) return objection;
      const branchOf = (): string | undefined =>
        (branch ??= branchNow(worktreeOf(event) ?? folder));
      const unmet = hook.when && unmetCondition(hook.when, event, branchOf);
      if (unmet) return `Its "when" does not hold: "${unmet}".`;
      return this.callFiltersOf(hook, given).find(({ match }) => match === 'no')?.why;
    };
  }

  private filterObjection(
    entry: Entry,
    folder: string,
    paths: string[] | undefined,
    subjects?: string[],
  ): string | undefined {
    const { files } = entry.hook;
    let left = paths ?? [];
    if (files && paths) {
      left = left.filter(this.fileTestOf(entry, files, folder));
      if (left.length === 0) return 'Its "files" do not match.';
    }
    const matches = this.matcherOf(entry);
    return !matches || (subjects ?? left).some(matches)
      ? undefined
      : 'Its "matcher" does not match.';
  }
}

/** A tool's `${file}` is the first of its event's files, so the hook's own stay in front. */
function onlyWith(fits: (file: string) => boolean, view: View): View {
  const files = view.files.filter(fits);
  const { event } = view;
  if (!('tool_input' in event)) return { ...view, files };
  return { ...view, files, event: { ...event, files: [...new Set([...files, ...event.files])] } };
}
