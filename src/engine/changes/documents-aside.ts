import { decodeText, encodeLike } from '../../base/text';
import { documentEdits } from '../../changes/merging/document-edits';
import { joinSave } from '../../git/aside/join-edit';
import type { CatchUp } from '../../model/runs/changes';
import { backdate, MAX_HELD, onDisk, textsOf, type Loadable } from './loadable';

export interface FileAside {
  /** What it has held since it went aside, starting with the person's version. */
  versions: Loadable[];
  /** The person's version, with the saves that went on from it. */
  own?: Buffer;
  /** The text that its document last caught up with or saved. */
  shown?: string;
}

/** The files whose unstaged work is aside, by real path. No document is to follow a file there. */
export class DocumentsAside {
  private readonly files = new Map<string, FileAside>();

  has(path: string): boolean {
    return this.files.has(path);
  }

  /** Comes before and after each of our writes for a commit. In a recovery, not even the first version is the person's. */
  look(path: string, isRecovery = false): void {
    const { versions = [], own, shown } = this.files.get(path) ?? {};
    const now = this.files.size < MAX_HELD || versions.length > 0 ? onDisk(path) : undefined;
    if (!now || now.hash === versions.at(-1)?.hash) return;
    const version = { ...now, lacksSave: isRecovery || versions.length > 0 };
    this.files.set(path, { versions: [...versions, version], own: own ?? now.read(), shown });
  }

  saved(path: string): void {
    this.look(path);
    const file = this.files.get(path);
    const saved = file?.versions.at(-1)?.read();
    if (!file || !saved) return;
    if (this.comesBackAsItIs(path, saved)) file.own = saved;
    file.shown = decodeText(saved).text;
  }

  caughtUp(path: string, version: string | undefined): void {
    const file = this.files.get(path);
    if (file) file.shown = textsOf(file.versions.filter(({ hash }) => hash === version))[0]?.text;
  }

  /** A document that has loaded the staged text follows its fixes. One that has the unstaged work keeps it. */
  catchUp(path: string, text: string, reloaded: string[], isForSave: boolean): CatchUp | undefined {
    this.look(path);
    const { versions: all = [], own, shown = [] } = this.files.get(path) ?? {};
    const reloads = reloaded.concat(shown);
    const versions = all.slice(1);
    const loaded = textsOf(versions).map((each) => ({ ...each, lacksSave: false }));
    const version = versions.at(-1)?.hash;
    if (!version || !own) return undefined;
    if (this.comesBackAsItIs(path, encodeLike(own, text))) {
      // To touch the file makes a gate run again, so that waits for a save.
      if (isForSave) backdate(path, all);
      return undefined;
    }
    const ownText = decodeText(own).text;
    if (!loaded.some((each) => each.text !== ownText && reloads.includes(each.text)))
      return undefined;
    if (isForSave) backdate(path, versions);
    // On a clash the save is merged with the fix when the work comes back.
    return { version, edits: [], ...documentEdits(text, loaded, reloads) };
  }

  /** Forgets them all. */
  cameBack(): [path: string, file: FileAside][] {
    const all = [...this.files];
    this.files.clear();
    return all;
  }

  /** Whether putting back would leave the file with just this save, which therefore has the unstaged work. */
  private comesBackAsItIs(path: string, save: Buffer): boolean {
    const { versions = [], own } = this.files.get(path) ?? {};
    const [base, older, newer] = [versions[1]?.read(), own, save].map(
      (bytes) => bytes && { bytes, mode: 0 },
    );
    return joinSave(base, older, newer)?.bytes.equals(save) ?? false;
  }
}
