import { randomBytes } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { namesIn } from '../../base/file-stats';
import { at, listAt, parseJson, textAt } from '../../base/json';
import { flush, statOf } from './moves';

/** What is written down before the tree is touched. Names are relative to its root. */
export interface Manifest {
  /** The turn whose gates saw the staged text. */
  turn: string;
  /** The unstaged work on a file that `isDeleted` is that it was not there. */
  files: { name: string; isDeleted: boolean }[];
  /** The folders that are made for such files. */
  folders: string[];
}

const CURRENT = 'current';
const KEPT = 'kept-';
const CHANGED = 'changed-';

/** The folder in a store that holds one commit's unstaged work while its gates run. */
export class Shelf {
  readonly folder: string;
  readonly manifestFile: string;
  /** The person's own files. Each is here exactly for as long as it is not in the tree. */
  readonly unstaged: string;
  /** The staged text, as the gates were given it. */
  readonly staged: string;
  /** What this attempt at putting back found in the tree. An earlier one may have left its own. */
  readonly changed: string;

  constructor(private readonly store: string) {
    this.folder = join(store, CURRENT);
    this.manifestFile = join(this.folder, 'manifest.json');
    this.unstaged = join(this.folder, 'unstaged');
    this.staged = join(this.folder, 'staged');
    this.changed = join(this.folder, CHANGED + randomName());
  }

  get exists(): boolean {
    return namesIn(this.store).includes(CURRENT);
  }

  /** The `changed` folders of all attempts. */
  allChanged(): string[] {
    return foldersIn(this.folder, CHANGED);
  }

  /** A place in which to make a file, before it goes into the tree whole. */
  draft(): string {
    return join(this.folder, 'drafts', randomName());
  }

  async create(): Promise<void> {
    // A file may owe its privacy to the folder that it was in.
    await mkdir(this.folder, { mode: 0o700 });
    await mkdir(dirname(this.draft()));
  }

  async write(root: string, manifest: Manifest): Promise<void> {
    const draft = this.draft();
    await writeFile(join(this.folder, 'README.txt'), noteFor(root));
    await writeFile(draft, JSON.stringify(manifest, undefined, 2));
    await flush(draft);
    await rename(draft, this.manifestFile);
    await flush(this.folder);
  }

  /** Undefined if none was written, or if it names anything but files of the tree. */
  async read(): Promise<Manifest | undefined> {
    if (!(await statOf(this.manifestFile))) return undefined;
    const json = parseJson(await readFile(this.manifestFile, 'utf8'));
    const names = [...listAt(json, 'files').map((f) => at(f, 'name')), ...listAt(json, 'folders')];
    const isSound = textAt(json, 'turn') && Array.isArray(at(json, 'folders'));
    return isSound && listAt(json, 'files').length > 0 && names.every(isInTree)
      ? (json as Manifest)
      : undefined;
  }

  /** Without its manifest and the person's files, what a kill leaves of it is known to be litter. */
  async discard(): Promise<void> {
    for (const path of [this.unstaged, this.folder])
      await rm(path, { recursive: true, force: true });
  }

  /** Leaves what could not go back for the person, for good. Resolves with its new folder. */
  async keep(): Promise<string> {
    const time = new Date().toISOString().replace(/[:.]/g, '-');
    const kept = join(this.store, KEPT + time);
    await rename(this.folder, kept);
    for (const name of ['staged', 'drafts'])
      await rm(join(kept, name), { recursive: true, force: true });
    return kept;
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
