// VS Code reloads no document that has unsaved text. It then refuses the next save, as the file is
// newer, or wipes the change without a word if the size is the same. So we bring the change to it.
import { readFileSync, utimesSync } from 'node:fs';
import { setBounded } from '../../base/bounded-map';
import { realPath } from '../../base/paths';
import { decodeText } from '../../base/text';
import { unlessThrown } from '../../base/unless-thrown';
import { statOfFile } from '../../changes/content';
import { KEPT } from '../../changes/limits';
import { documentEdits, type Loaded } from '../../changes/merging/document-edits';
import { isOvertaken } from '../../changes/merging/reconcile';
import { noteOnTimeline } from '../../changes/observe';
import { Recording } from '../../changes/recording/recording';
import type { Step, Story } from '../../changes/recording/story';
import { hashOf, type Store } from '../../changes/store';
import type { CatchUp, OpenDocument } from '../../model/runs/changes';

const MAX_FILES = 5000;
const MAX_VERSIONS = 20;
/** The versions of this many files are held in memory until the editor has said which are open. */
const MAX_HELD = 200;

/** Who changed a file. */
export interface Rewriter {
  store: Store;
  /** The paths under which the editor may have this real one open. */
  spellingsOf(path: string): string[];
  /** The person's text has won over the change. */
  clashed(path: string): void;
}

/** A version that the editor may have loaded. */
interface Loadable {
  hash?: string;
  mtimeMs?: number;
  /** It lacks text of the person's that the file has again now. */
  lacksSave?: boolean;
  read: () => Buffer | undefined;
}

/** Knows which files have changed under the editor's documents, by real path. */
export class OpenDocuments {
  /** With the versions since the editor last caught up, oldest first, and the hash of the one that it last saved. */
  private readonly behind = new Map<string, { by: Rewriter; versions: Loadable[]; own?: string }>();
  /** What each file has held since its unstaged work went aside. No document is to follow it there. */
  private readonly aside = new Map<string, Loadable[]>();

  /** `tell` resolves with those of the paths that are open. */
  constructor(private readonly tell: (paths: string[]) => Promise<string[]>) {}

  settled(stories: Story[], by: Rewriter): void {
    const changed = new Map<string, Loadable[]>();
    for (const { last, steps } of stories) {
      const known = steps.slice(
        Math.max(
          0,
          steps.findLastIndex((step) => step.by === 'save'),
        ),
      );
      if (!known.some((step) => step.by === 'run' || step.by === 'merge')) continue;
      // They may go with the recording. A run that changes this many files keeps them.
      const isHeld = changed.size < MAX_HELD;
      if (!this.aside.has(last.path))
        changed.set(
          last.path,
          known.map((step) => loadable(by.store, step, isHeld)),
        );
    }
    this.fallBehind(changed, by);
  }

  /** Comes before and after each of our writes for a commit. */
  whileAside(paths: string[]): void {
    for (const path of paths) {
      const versions = this.aside.get(path) ?? [];
      const now = this.aside.size < MAX_HELD || versions.length > 0 ? onDisk(path) : undefined;
      if (now && now.hash !== versions.at(-1)?.hash)
        this.aside.set(path, [...versions, { ...now, lacksSave: versions.length > 0 }]);
    }
  }

  /** No unstaged work is aside any more. */
  cameBack(by: Rewriter): void {
    // One that was behind already has had to wait.
    const changed = [...this.aside].filter(
      ([path, { length }]) => length > 1 || this.behind.has(path),
    );
    this.aside.clear();
    this.fallBehind(new Map(changed), by, { isNews: true });
  }

  /** Undefined if there is nothing to be done, or not yet. */
  catchUp({ path: given, text, reloads, takesEdits }: OpenDocument): CatchUp | undefined {
    const path = realPath(given);
    const { by, versions = [] } = this.behind.get(path) ?? {};
    if (this.aside.has(path))
      return takesEdits ? this.catchUpAside(path, text, reloads) : undefined;
    const version = versions.at(-1)?.hash;
    if (!by || !version) return undefined;
    const now = onDisk(path);
    // Another writer's change is the editor's own affair. Once it has loaded that, it is not behind.
    if (now?.hash !== version) {
      if (!takesEdits && decodeText(now?.read() ?? Buffer.of()).text === text)
        this.behind.delete(path);
      return undefined;
    }
    const loaded = textsOf(versions);
    const isReadable = loaded.length === versions.length;
    // If the document may lack what was saved, VS Code had better refuse to save it.
    if (!isReadable && versions.some(({ lacksSave }) => lacksSave)) return undefined;
    const change = isReadable ? documentEdits(text, loaded, reloads) : undefined;
    if (!takesEdits)
      return change?.edits.length === 0 && !change.lineEnd ? { version, edits: [] } : undefined;
    backdate(path, versions);
    if (!change) by.clashed(path);
    return { version, edits: [], ...change };
  }

  /** The document has that version's change, or will do without it. Without a version, it is closed. */
  caughtUp(given: string, version?: string): void {
    const path = realPath(given);
    if (version === undefined) this.behind.delete(path);
    const behind = this.behind.get(path);
    const at = behind?.versions.findLastIndex(({ hash }) => hash === version) ?? -1;
    if (!behind || at < 0) return;
    const now = onDisk(path);
    const [shown, ...later] = behind.versions.slice(at);
    // It is remembered with the time that the editor knows, which a run that began earlier does not.
    if (shown)
      behind.versions = [
        { ...shown, mtimeMs: earliestTime(behind.versions), lacksSave: false },
        ...later,
      ];
    const { store } = behind.by;
    if (now?.hash === version && Recording.allIn(store).length > 0)
      noteOnTimeline(store, [path], { writer: 'person', stage: 'shown' });
  }

  /** A run may have written the file anew with the text that the document has caught up with. */
  beforeSave(path: string, spelling: string): void {
    if (this.aside.has(path)) this.tell([spelling]).catch(() => undefined);
    const { versions = [] } = this.behind.get(path) ?? {};
    if (versions[0] && [...versions, onDisk(path)].every((it) => it?.hash === versions[0]?.hash))
      backdate(path, versions);
  }

  /** A save has replaced whatever the document had not caught up with. */
  saved(path: string): void {
    const { by, versions = [] } = this.behind.get(path) ?? {};
    this.behind.delete(path);
    // While its run goes on, that merges the two.
    const isWiped = versions.at(-1)?.hash !== versions[0]?.hash;
    if (by && isWiped && Recording.allIn(by.store).length === 0) by.clashed(path);
    if (this.aside.has(path)) this.whileAside([path]);
  }

  /** A document that has loaded the staged text follows its fixes. One that has the unstaged work must keep it. */
  private catchUpAside(path: string, text: string, reloads: string[]): CatchUp | undefined {
    this.whileAside([path]);
    const [, ...versions] = this.aside.get(path) ?? [];
    const loaded = textsOf(versions).map((each) => ({ ...each, lacksSave: false }));
    const version = versions.at(-1)?.hash;
    if (!version || !loaded.some((each) => reloads.includes(each.text))) return undefined;
    backdate(path, versions);
    // On a clash the save is merged with the fix when the work comes back.
    return { version, edits: [], ...documentEdits(text, loaded, reloads) };
  }

  private fallBehind(
    changed: Map<string, Loadable[]>,
    by: Rewriter,
    { isNews = false } = {},
  ): void {
    const news: string[] = [];
    for (const [path, versions] of changed) {
      const known = this.behind.get(path)?.versions ?? [];
      if (isNews || known.at(-1)?.hash !== versions.at(-1)?.hash || known.length === 0)
        news.push(path);
      const own = this.behind.get(path)?.own ?? versions[0]?.hash;
      const all = withoutRepeats([...known, ...versions]).map((each) =>
        each.hash === own ? { ...each, lacksSave: false } : each,
      );
      all.splice(1, all.length - MAX_VERSIONS);
      setBounded(this.behind, path, { by, versions: all, own }, MAX_FILES);
    }
    if (news.length === 0) return;
    const spellings = new Map(news.map((path) => [path, by.spellingsOf(path)]));
    const forgetClosed = (open: string[]): void => {
      for (const [path, names] of spellings)
        if (!names.some((name) => open.includes(name))) this.behind.delete(path);
    };
    void this.tell([...spellings.values()].flat()).then(forgetClosed, () => forgetClosed([]));
  }
}

function loadable(store: Store, step: Step, isHeld: boolean): Loadable {
  const { found, mtimeMs } = step;
  const read = (): Buffer | undefined =>
    unlessThrown(() => store.read(found)?.bytes ?? Buffer.of());
  const bytes = isHeld ? read() : undefined;
  return {
    hash: typeof found === 'string' ? undefined : found?.hash,
    mtimeMs,
    lacksSave: step.by === 'run' && isOvertaken(step),
    read: () => bytes ?? read(),
  };
}

/** Leaves out those that are no valid text. */
function textsOf(versions: Loadable[]): Loaded[] {
  return versions.flatMap(({ read, lacksSave }) => {
    const bytes = read();
    const text = bytes && decodeText(bytes).text;
    return text === undefined ? [] : { text, lacksSave };
  });
}

function onDisk(path: string): Loadable | undefined {
  const stats = statOfFile(path);
  const bytes = stats && stats.size <= KEPT.textBytes && unlessThrown(() => readFileSync(path));
  return bytes ? { hash: hashOf(bytes), mtimeMs: stats.mtimeMs, read: () => bytes } : undefined;
}

/** A run tells the same versions again each time that it is settled. The last stays the last. */
function withoutRepeats(versions: Loadable[]): Loadable[] {
  const firsts = versions.filter(
    ({ hash }, at) => versions.findIndex((it) => it.hash === hash) === at,
  );
  const distinct = firsts.map((version) => ({
    ...version,
    lacksSave: versions.some(({ hash, lacksSave }) => hash === version.hash && lacksSave),
  }));
  return distinct.at(-1)?.hash === versions.at(-1)?.hash
    ? distinct
    : [...distinct, ...versions.slice(-1)];
}

function earliestTime(versions: Loadable[]): number {
  return Math.min(...versions.map(({ mtimeMs = Infinity }) => mtimeMs));
}

/** The file gets back the time at which the editor last saw it, so that it does not count as newer. */
function backdate(path: string, versions: Loadable[]): void {
  unlessThrown(() => utimesSync(path, new Date(), new Date(Math.floor(earliestTime(versions)))));
}
