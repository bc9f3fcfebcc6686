// VS Code reloads no document that has unsaved text. It then refuses the next save, as the file is
// newer, or wipes the change without a word if the size is the same. So we bring the change to it.
import { setBounded } from '../../base/bounded-map';
import { realPath } from '../../base/paths';
import { decodeText } from '../../base/text';
import { documentEdits } from '../../changes/merging/document-edits';
import { isVersion } from '../../changes/store/content';
import { observe } from '../../changes/store/observe';
import { Recording } from '../../changes/recording/recording';
import type { Rewrite } from '../../changes/recording/rewrites';
import type { Store } from '../../changes/store/store';
import type { CatchUp, OpenDocument } from '../../model/runs/changes';
import { DocumentsAside } from './documents-aside';
import {
  backdate,
  earliestTime,
  loadable,
  MAX_HELD,
  onDisk,
  textsOf,
  withoutRepeats,
  type Loadable,
} from './loadable';

const MAX_FILES = 5000;
const MAX_VERSIONS = 20;

/** Who changed a file. */
export interface Rewriter {
  store: Store;
  /** The paths under which the editor may have this real one open. */
  spellingsOf(path: string): string[];
  /** The person's text has won over the change. */
  clashed(path: string): void;
}

interface Behind {
  by: Rewriter;
  /** Since the editor last caught up, oldest first. */
  versions: Loadable[];
  /** The hash of the one that it last saved. */
  own?: string;
  /** The text of the one that its document started from, if that is known. */
  shown?: string;
}

export type Change = [path: string, file: Pick<Behind, 'versions' | 'shown'>];

/** Knows which files have changed under the editor's documents, by real path. */
export class OpenDocuments {
  private readonly behind = new Map<string, Behind>();
  private readonly aside = new DocumentsAside();

  /** `tell` resolves with those of the paths that are open. */
  constructor(private readonly tell: (paths: string[]) => Promise<string[]>) {}

  rewritten(rewrites: Rewrite[], by: Rewriter): void {
    const changed = rewrites
      .filter(({ path }) => !this.aside.has(path))
      // A run that changes more files than are held keeps their versions.
      .map(({ path, versions }, at): Change => [
        path,
        { versions: versions.map((version) => loadable(by.store, version, at < MAX_HELD)) },
      ]);
    this.fallBehind(changed, by);
  }

  /** Comes before and after each of our writes for a commit. The editor then announces their saves. */
  whileAside(paths: string[], by: Rewriter, isRecovery = false): void {
    const fresh = paths.filter((path) => !this.aside.has(path));
    for (const path of paths) this.aside.look(path, isRecovery);
    const names = fresh
      .filter((path) => this.aside.has(path))
      .flatMap((path) => by.spellingsOf(path));
    if (names.length > 0) this.tell(names).catch(() => undefined);
  }

  /** No unstaged work is aside any more. Gives the files that have changed meanwhile. */
  cameBack(by: Rewriter): Change[] {
    // One that was behind already has had to wait.
    const changed = this.aside
      .cameBack()
      .filter(([path, { versions }]) => versions.length > 1 || this.behind.has(path));
    this.fallBehind(changed, by, { isNews: true });
    return changed;
  }

  /** Undefined if there is nothing to be done, or not yet. */
  catchUp(
    { path: given, text, reloads, takesEdits }: OpenDocument,
    isForSave: boolean,
  ): CatchUp | undefined {
    const path = realPath(given);
    const { by, versions = [], shown = [] } = this.behind.get(path) ?? {};
    if (this.aside.has(path))
      return takesEdits && text !== undefined
        ? this.aside.catchUp(path, text, reloads, isForSave)
        : undefined;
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
    const isReadable = text !== undefined && loaded.length === versions.length;
    // If the document may lack what was saved, VS Code had better refuse to save it.
    if (!isReadable && versions.some(({ lacksSave }) => lacksSave)) return undefined;
    const change = isReadable ? documentEdits(text, loaded, reloads.concat(shown)) : undefined;
    if (!takesEdits)
      return change?.edits.length === 0 && !change.lineEnd ? { version, edits: [] } : undefined;
    backdate(path, versions);
    if (!change) by.clashed(path);
    return { version, edits: [], ...change };
  }

  /** The document has that version's change, or will do without it. Without a version, it is closed. */
  caughtUp(path: string, version: string | undefined, isInNextSave: boolean): void {
    this.aside.caughtUp(path, version);
    if (version === undefined) this.behind.delete(path);
    const behind = this.behind.get(path);
    const at = behind?.versions.findLastIndex(({ hash }) => hash === version) ?? -1;
    if (!behind || at < 0) return;
    const [shown, ...later] = behind.versions.slice(at) as [Loadable, ...Loadable[]];
    const lacksSave = later.length > 0 && shown.lacksSave;
    // It is remembered with the time that the editor knows, which a run that began earlier does not.
    behind.versions = [{ ...shown, mtimeMs: earliestTime(behind.versions), lacksSave }, ...later];
    behind.shown = textsOf([shown])[0]?.text;
    const { store } = behind.by;
    if (!isInNextSave || Recording.allIn(store).length === 0) return;
    const now = observe(store, path, { writer: 'person', stage: 'shown' });
    if (isVersion(now.found) && now.found?.hash === version && !now.isPartial)
      store.timeline.add([now]);
  }

  /** A run may have written the file anew with the text that the document has caught up with. */
  beforeSave(path: string, spelling: string): void {
    if (this.aside.has(path)) this.tell([spelling]).catch(() => undefined);
    const { versions = [] } = this.behind.get(path) ?? {};
    if (versions[0] && [...versions, onDisk(path)].every((it) => it?.hash === versions[0]?.hash))
      backdate(path, versions);
  }

  /** A save has replaced whatever the document had not caught up with, unless its report comes after that write. */
  saved(path: string, spelling: string, wasAnnounced: boolean): void {
    const { by, versions = [] } = this.behind.get(path) ?? {};
    const isMissed = versions.at(-1)?.hash !== versions[0]?.hash;
    const isStillBehind = isMissed && onDisk(path)?.hash === versions.at(-1)?.hash;
    if (!isStillBehind) this.behind.delete(path);
    // While its run goes on, that merges the two.
    if (by && isMissed && !isStillBehind && Recording.allIn(by.store).length === 0)
      by.clashed(path);
    // Any other save was made before the file went aside, so the disk says nothing of it.
    if (wasAnnounced && this.aside.has(path)) this.aside.saved(path);
    if (isStillBehind || this.aside.has(path)) this.tell([spelling]).catch(() => undefined);
  }

  private fallBehind(changed: Change[], by: Rewriter, { isNews = false } = {}): void {
    const news: string[] = [];
    for (const [path, { versions, shown = this.behind.get(path)?.shown }] of changed) {
      const known = this.behind.get(path)?.versions ?? [];
      // A run tells of its files once it has mended them all, so another may have told of a later version.
      const latest = known
        .slice(-1)
        .filter(({ hash }) => hash !== versions.at(-1)?.hash && hash === onDisk(path)?.hash);
      // If we did not see the work go aside, the person's own version is the one that came back.
      const own = versions[0]?.lacksSave
        ? versions.at(-1)?.hash
        : (this.behind.get(path)?.own ?? versions[0]?.hash);
      const all = withoutRepeats([...known, ...versions, ...latest]).map((each) =>
        each.hash === own ? { ...each, lacksSave: false } : each,
      );
      all.splice(1, all.length - MAX_VERSIONS);
      if (isNews || all.length > known.length || all.at(-1)?.hash !== known.at(-1)?.hash)
        news.push(path);
      setBounded(this.behind, path, { by, versions: all, own, shown }, MAX_FILES);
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
