import { randomBytes } from 'node:crypto';
import { chmod, link, mkdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Content } from '../../base/file-content';
import { encodeNames as raw } from '../../base/file-names';
import { namesIn, statOfTarget } from '../../base/file-stats';
import { at, listAt, parseJson, textAt } from '../../base/json';
import { isInside, realPath } from '../../base/paths';
import { flush, overwrite, putIn, remove, statOf, succeeds, takeOut } from './moves';
import { storesAround, type Store } from './store';

/** What is written down before the tree is touched. Names are relative to its root. */
export interface Manifest {
  /** The turn whose gates saw the staged text. */
  turn: string;
  files: AsideFile[];
  /** The folders that are made for files that the person had deleted. */
  folders: string[];
}

export interface AsideFile {
  name: string;
  /** The unstaged work on it is that it was not there. */
  isDeleted: boolean;
  /** Its name on a disk that ignores letter case, if git knows it by another. */
  spelling?: string;
  /** It was staged whole, and went aside only because it changed while the gates ran. */
  isLate?: boolean;
  /** The editor has reported a save of it during the commit. */
  isTyped?: boolean;
  /** The fingerprint of what a fixer made of it. */
  fix?: string;
  /** Its entry in the index before and after that fix was staged. */
  restaged?: { from?: string; to?: string };
}

const CURRENT = 'current';
const KEPT = 'kept-';
const CHANGED = 'changed-';
const SAVE = `${CHANGED}save`;
/** In a work tree that lies on another disk than its store. git and most tools skip what is named `.git`. */
const NEARBY = join('.agent-hooks-aside', '.git');

export function currentShelfIn(store: string): string {
  return join(store, CURRENT);
}

export function hasShelf(store: string): boolean {
  return namesIn(store).includes(CURRENT);
}

/** Whether a commit in any process has work aside in the worktree of this folder. */
export function hasWorkAside(folder: string): boolean {
  return storesAround(folder).some(
    (store) =>
      store.root !== undefined &&
      isInside(realPath(store.root), realPath(folder)) &&
      hasShelf(store.folder),
  );
}

/** The folder in a store that holds one commit's unstaged work while its gates run. */
export class Shelf {
  readonly root: string;
  readonly folder: string;
  readonly manifestFile: string;
  /** The person's own files. Each is here exactly for as long as it is not in the tree. */
  readonly unstaged: string;
  /** The staged text, as the gates were first given it. */
  readonly staged: string;
  /** What this attempt at putting back found in the tree. An earlier one may have left its own. */
  readonly changed: string;
  /** For what nobody will miss. It is beside the shelf, as a commit with no work aside needs it too. */
  readonly scratch: string;
  private readonly store: string;
  private readonly nearby: string;
  private saves = 0;
  private isOwn = false;

  constructor({ folder, root }: Required<Store>) {
    [this.store, this.root] = [folder, root];
    this.folder = currentShelfIn(folder);
    this.manifestFile = join(this.folder, 'manifest.json');
    this.unstaged = join(this.folder, 'unstaged');
    this.staged = join(this.folder, 'staged');
    this.changed = this.changedFolder();
    this.scratch = join(folder, 'scratch');
    this.nearby = join(root, NEARBY);
  }

  /** A new folder for versions that will be kept for the person, and not merged. */
  changedFolder(): string {
    return join(this.folder, CHANGED + randomName());
  }

  /** A new folder for versions that will be merged with the person's work. */
  saveFolder(): string {
    // A killed attempt may have left some.
    this.saves = 1 + Math.max(this.saves, Number(this.allSaves().at(-1)?.slice(-8) ?? 0));
    return join(this.folder, SAVE + String(this.saves).padStart(8, '0'));
  }

  /** Those of both kinds, from all attempts. */
  allChanged(): string[] {
    return foldersIn(this.folder, CHANGED);
  }

  /** Oldest first. */
  allSaves(): string[] {
    return foldersIn(this.folder, SAVE).sort();
  }

  /** A place in which to make a file, before it goes into the tree whole. */
  draft(): string {
    return join(this.folder, 'drafts', randomName());
  }

  scratchFolder(): string {
    return join(this.scratch, randomName());
  }

  /** A scratch folder on the disk of the tree, in which its files can have hard links. */
  linkFolder(): string {
    const isSameDisk = statOfTarget(this.root)?.dev === statOfTarget(this.store)?.dev;
    return isSameDisk ? this.scratchFolder() : join(this.nearby, 'scratch', randomName());
  }

  clearScratch(): Promise<void> {
    return this.clear(this.scratch, 'scratch');
  }

  async create(): Promise<void> {
    if (this.isOwn) return;
    // A file may owe its privacy to the folder that it was in.
    await mkdir(this.folder, { mode: 0o700 });
    this.isOwn = true;
    await mkdir(dirname(this.draft()));
    await writeFile(join(this.folder, 'README.txt'), noteFor(this.root));
  }

  async write(manifest: Manifest): Promise<void> {
    const draft = this.draft();
    await writeFile(draft, JSON.stringify(manifest, undefined, 2));
    await flush(draft);
    await rename(draft, this.manifestFile);
    await flush(this.folder);
  }

  /** Moves the person's own file here. From another disk only a copy can come, and the file is parked there. */
  take(name: string, from: string): Promise<void> {
    return takeOut(from, join(this.unstaged, name), this.parked(name));
  }

  /** The very file that was taken, which a program that has it open may still write to. */
  ownFile(name: string): string {
    return statOf(this.parked(name)) ? this.parked(name) : join(this.unstaged, name);
  }

  /** Gives the own file new content. While it is being written, a whole copy of that stands in for it. */
  async rewrite(name: string, { bytes, mode }: Content, size: number): Promise<void> {
    const own = this.ownFile(name);
    const unstaged = join(this.unstaged, name);
    const draft = this.draft();
    await writeFile(draft, bytes);
    await chmod(draft, mode);
    await flush(draft);
    const carrier = own === unstaged ? this.draft() : join(this.nearby, 'work', randomName());
    const isCarried = await succeeds((own === unstaged ? link : rename)(raw(own), carrier));
    await rename(draft, raw(unstaged));
    // Otherwise the copy goes back, as for a file that is read-only or a disk that has no hard links.
    if (!isCarried || !(await succeeds(overwrite(carrier, bytes, size)))) return;
    await succeeds(chmod(carrier, mode));
    await rename(carrier, raw(own));
  }

  async giveBack(name: string, to: string): Promise<void> {
    await putIn(this.ownFile(name), to);
    await remove(join(this.unstaged, name));
  }

  /** For an own file that is to be kept. The parked one may have grown since it was copied. */
  unpark(name: string): Promise<void> {
    return takeOut(this.parked(name), join(this.unstaged, name));
  }

  /** Keeps the own file as a changed version. */
  async demote(name: string): Promise<void> {
    await this.unpark(name);
    await takeOut(join(this.unstaged, name), join(this.changedFolder(), name));
  }

  /** Undefined if none was written, or if it names anything but files of the tree. */
  async read(): Promise<Manifest | undefined> {
    if (!statOf(this.manifestFile)) return undefined;
    const json = parseJson(await readFile(this.manifestFile, 'utf8'));
    const names = listAt(json, 'files')
      .flatMap((file) => [at(file, 'name'), at(file, 'spelling') ?? at(file, 'name')])
      .concat(listAt(json, 'folders'));
    const isSound = textAt(json, 'turn') && Array.isArray(at(json, 'folders'));
    return isSound && listAt(json, 'files').length > 0 && names.every(isInTree)
      ? (json as Manifest)
      : undefined;
  }

  /** Without its manifest and the person's files, what a kill leaves of it is known to be litter. */
  async discard(): Promise<void> {
    await this.clear(this.unstaged, 'work');
    await rm(this.folder, { recursive: true, force: true });
  }

  /** For a shelf that was made, and has no manifest yet. */
  async discardIfOwn(): Promise<void> {
    if (this.isOwn) await this.discard();
  }

  /** Leaves what could not go back for the person, for good. Resolves with its new folder. */
  async keep(): Promise<string> {
    const time = new Date().toISOString().replace(/[:.]/g, '-');
    const kept = join(this.store, KEPT + time);
    await rename(this.folder, kept);
    for (const name of ['staged', 'drafts']) await this.clear(join(kept, name), 'work');
    return kept;
  }

  private parked(name: string): string {
    return join(this.nearby, 'work', name);
  }

  /** Removes a folder, and its counterpart on the disk of the tree. */
  private async clear(folder: string, counterpart: 'work' | 'scratch'): Promise<void> {
    await rm(folder, { recursive: true, force: true });
    // A link of that name, which a repository could bring, is not followed.
    if (!statOf(dirname(this.nearby))?.isDirectory()) return;
    await rm(join(this.nearby, counterpart), { recursive: true, force: true });
    for (const empty of [this.nearby, dirname(this.nearby)]) await succeeds(rmdir(empty));
  }
}

/** The shelves of a store that wait for the person. */
export function keptShelves(store: string): string[] {
  return foldersIn(store, KEPT);
}

function foldersIn(folder: string, prefix: string): string[] {
  return namesIn(folder).flatMap((name) => (name.startsWith(prefix) ? join(folder, name) : []));
}

function isInTree(name: unknown): boolean {
  const separator = process.platform === 'win32' ? /[\\/]/ : '/';
  return (
    typeof name === 'string' &&
    name.split(separator).every((part) => !/^(\.{0,2}|\.git)$/i.test(part))
  );
}

function randomName(): string {
  return randomBytes(6).toString('hex');
}

function noteFor(root: string): string {
  return `Agent Hooks set unstaged work aside here, so that a commit's gates saw only the staged text of
${root}

unstaged/      Your files as they were before the gates ran, each under its own path.
changed-*/     What a gate, or you, made of a file while it was aside.
manifest.json  All the files. Those with "isDeleted": true you had deleted, without staging that.

If this folder is named "${CURRENT}", run "agent-hooks doctor" in the work tree. It puts the work back.

To do it by hand, or if the folder's name starts with "${KEPT}": compare each file here with the one in
the work tree, copy over what you want, and then delete this folder. Nothing else will delete it.
`;
}
