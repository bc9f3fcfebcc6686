// VS Code reloads no document that has unsaved text. It then refuses the next save, as the file is
// newer, or wipes the change without a word if the size is the same. So we bring the change to it.
import { readFileSync, utimesSync } from 'node:fs';
import { setBounded } from '../../base/bounded-map';
import { realPath } from '../../base/paths';
import { decodeText } from '../../base/text';
import { unlessThrown } from '../../base/unless-thrown';
import type { Sighting } from '../../changes/content';
import { documentEdits, type Loaded } from '../../changes/merging/document-edits';
import { isOvertaken } from '../../changes/merging/reconcile';
import { noteOnTimeline, observe } from '../../changes/observe';
import { Recording } from '../../changes/recording/recording';
import type { Story } from '../../changes/recording/story';
import { hashOf, type Store } from '../../changes/store';
import type { CatchUp } from '../../model/runs/changes';

const MAX_FILES = 5000;
const MAX_VERSIONS = 20;
const MAX_READ_AT_ONCE = 100;

/** Who changed a file. */
export interface Rewriter {
  store: Store;
  /** The paths under which the editor may have this real one open. */
  spellingsOf(path: string): string[];
  /** The person's text has won over the change. */
  clashed(path: string): void;
}

type Loadable = Pick<Loaded, 'lacksSave'> & Pick<Sighting, 'mtimeMs'> & { text?: string };

interface Behind {
  by: Rewriter;
  /** Since the editor last loaded or saved the file, oldest first. */
  versions: (Sighting & Loadable)[];
}

/** Knows which files have changed under the editor's documents, by real path. */
export class OpenDocuments {
  private readonly behind = new Map<string, Behind>();
  /** While a file's unstaged work is aside: what it held before. No document is to follow it there. */
  private readonly aside = new Map<string, Sighting & Loadable>();

  /** `tell` resolves with those of the paths that are open. */
  constructor(private readonly tell: (paths: string[]) => Promise<string[]>) {}

  settled(stories: Story[], by: Rewriter): void {
    const changed = stories.flatMap(({ last, steps }): [string, Behind['versions']][] => {
      const saved = steps.findLastIndex((step) => step.by === 'save');
      const known = steps.slice(Math.max(0, saved));
      if (!known.some((step) => step.by === 'run' || step.by === 'merge')) return [];
      return [
        [
          last.path,
          known.map((step) => ({ ...step, lacksSave: step.by === 'run' && isOvertaken(step) })),
        ],
      ];
    });
    this.fallBehind(
      changed.filter(([path]) => !this.aside.has(path)),
      by,
    );
  }

  /** For the files that are open, before their unstaged work goes aside. */
  goingAside(paths: string[], { store }: Rewriter): void {
    for (const path of paths) this.aside.set(path, withText(store, observe(store, path)));
  }

  cameBack(paths: string[], by: Rewriter): void {
    const changed = paths.flatMap((path): [string, Behind['versions']][] => {
      const before = this.aside.get(path);
      this.aside.delete(path);
      return before ? [[path, [before, observe(by.store, path)]]] : [];
    });
    this.fallBehind(changed, by);
  }

  /** Undefined if there is nothing to be done, or not yet. The editor itself reloads a document that is not `isDirty`. */
  catchUp(given: string, text: string, isDirty: boolean): CatchUp | undefined {
    const path = realPath(given);
    const { by, versions: unread = [] } = this.behind.get(path) ?? {};
    const versions = by ? unread.map((each) => withText(by.store, each)) : [];
    const goal = versions.at(-1);
    if (!by || !goal?.found || typeof goal.found === 'string' || this.aside.has(path))
      return undefined;
    // Another writer's change is the editor's own affair.
    if (!holds(path, goal.found.hash)) return undefined;
    const loaded = versions.flatMap(({ text, lacksSave }) =>
      text === undefined ? [] : { text, lacksSave },
    );
    const isReadable = versions[0]?.text !== undefined && goal.text !== undefined;
    const change = isReadable ? documentEdits(text, loaded) : undefined;
    const version = goal.found.hash;
    if (!isDirty)
      return change?.edits.length === 0 && !change.lineEnd ? { version, edits: [] } : undefined;
    backdate(path, versions);
    if (!change) by.clashed(path);
    return { version, edits: [], ...change };
  }

  /** The document has that version's change, or will do without it. */
  caughtUp(given: string, hash: string): void {
    const path = realPath(given);
    const behind = this.behind.get(path);
    if (!behind) return;
    const { store } = behind.by;
    const isIt = ({ found }: Sighting): boolean =>
      typeof found === 'object' && found?.hash === hash;
    behind.versions = behind.versions.slice(Math.max(0, behind.versions.findLastIndex(isIt)));
    if (behind.versions.length === 1) this.behind.delete(path);
    if (Recording.allIn(store).length > 0 && holds(path, hash))
      noteOnTimeline(store, [path], { writer: 'person', stage: 'shown' });
  }

  /** A save has replaced whatever the document had not caught up with. */
  saved(path: string): void {
    const { by } = this.behind.get(path) ?? {};
    this.behind.delete(path);
    // While its run goes on, that merges the two.
    if (by && Recording.allIn(by.store).length === 0) by.clashed(path);
  }

  private fallBehind(changed: [string, Behind['versions']][], by: Rewriter): void {
    if (changed.length === 0) return;
    for (const [path, versions] of changed) {
      // They may go with the recording, before the editor has answered. A run that changes many keeps them.
      const read =
        changed.length > MAX_READ_AT_ONCE
          ? versions
          : versions.map((each) => withText(by.store, each));
      const all = [...(this.behind.get(path)?.versions ?? []), ...read];
      all.splice(1, all.length - MAX_VERSIONS);
      setBounded(this.behind, path, { by, versions: all }, MAX_FILES);
    }
    const spellings = new Map(changed.map(([path]) => [path, by.spellingsOf(path)]));
    void this.tell([...spellings.values()].flat()).then(
      (open) => {
        for (const [path, names] of spellings)
          if (!names.some((name) => open.includes(name))) this.behind.delete(path);
      },
      () => undefined,
    );
  }
}

function withText<Seen extends Sighting & Loadable>(store: Store, seen: Seen): Seen {
  const content = seen.text === undefined ? unlessThrown(() => store.read(seen.found)) : undefined;
  return content ? { ...seen, text: decodeText(content.bytes).text } : seen;
}

function holds(path: string, hash: string): boolean {
  return unlessThrown(() => hashOf(readFileSync(path))) === hash;
}

/** The file gets back the time at which the editor last saw it, so that it does not count as newer. */
function backdate(path: string, versions: Loadable[]): void {
  const time = Math.min(...versions.map(({ mtimeMs = Infinity }) => mtimeMs));
  unlessThrown(() => utimesSync(path, new Date(), new Date(Math.floor(time))));
}
