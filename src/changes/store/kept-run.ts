import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CodedError } from '../../base/codes';
import { statOf } from '../../base/file-stats';
import type { Secrets } from '../../model/hooks/hook';
import { ownPath, type Version } from './content';
import { migrateRun } from './migrate';
import { makeFolder, readJson, writePrivate } from './private-files';
import type { Store } from './store';

const FORMAT_VERSION = 2;
const CHANGES_FILE = 'changes.json';
const UNCHANGED_FILE = 'unchanged';
const MAX_UNCHANGED_BYTES = 256 * 1024;

export interface Transition {
  before: Version;
  after: Version;
}

/** What one writer did to a file, with no other in between. */
export interface Edit extends Transition {
  /** Why it may not be the run's, in words for the person. */
  doubt?: string;
  isUndone?: boolean;
  /** What the last undo or redo found and left. The next one reverses exactly that. */
  applied?: Transition;
}

export function isCertain({ doubt }: Pick<Edit, 'doubt'>): boolean {
  return doubt === undefined;
}

export interface KeptFile {
  /** With its links resolved. */
  path: string;
  /** Oldest first. Between two of them, someone else may have written. */
  edits: Edit[];
  /** Why the edits hold no real versions. */
  notKept?: string;
}

export interface KeptRun {
  hookKey: string;
  /** The folders of the recordings that it was made from, one for each attempt. */
  recordings: string[];
  files: KeptFile[];
  /** The folders that the run made or removed along with its files. */
  folders: { made: string[]; removed: string[] };
  /** The files in which the person's text won over the run's change. */
  clashes?: string[];
  /** Why there may be more changes than these. */
  problem?: string;
  /** Set if only its event's files were followed, as for a formatter. */
  isRoutine?: boolean;
  /** Set for an agent's turn, which has no hook. */
  isTurn?: boolean;
  /** Those in force during the run. They hide its secrets even after the hook file has changed. */
  secrets: Secrets;
}

/** Where one run's changes are listed. */
export class RunFolder {
  readonly path: string;

  constructor(
    readonly store: Store,
    private readonly id: string,
  ) {
    if (!/^[\w-]+$/.test(id)) throw new CodedError('USAGE', 'That is not the id of a run.');
    this.path = join(store.runs, id);
  }

  get exists(): boolean {
    return existsSync(join(this.path, CHANGES_FILE));
  }

  /** Tells a run that changed nothing from one of which nothing is kept. */
  get isUnchanged(): boolean {
    const file = join(this.store.folder, UNCHANGED_FILE);
    return existsSync(file) && readFileSync(file).includes(`${this.id}\n`);
  }

  noteUnchanged(): void {
    const file = join(this.store.folder, UNCHANGED_FILE);
    if ((statOf(file)?.size ?? 0) > MAX_UNCHANGED_BYTES)
      writePrivate(file, readFileSync(file).subarray(-MAX_UNCHANGED_BYTES / 2));
    appendFileSync(file, `${this.id}\n`, { mode: 0o600 });
  }

  read(): KeptRun | undefined {
    const kept = readJson(join(this.path, CHANGES_FILE)) as (KeptRun & { v: number }) | undefined;
    if (kept?.v === 1) migrateRun(this.store, this.path);
    if (!kept || kept.v <= FORMAT_VERSION) return kept;
    throw new CodedError('CANNOT_UNDO', 'A later version of Agent Hooks made this run. Use that.');
  }

  /** Its versions are kept first, so that it never names one that is gone. */
  write(kept: KeptRun): void {
    for (const version of versionsOf(kept)) this.store.keepLonger(version);
    makeFolder(this.path);
    writePrivate(join(this.path, CHANGES_FILE), JSON.stringify({ ...kept, v: FORMAT_VERSION }));
  }
}

/** For what an inner repository's `.git` holds. It is undone like the rest, and `HEAD` stands for it in lists. */
export function isUnlisted(path: string): boolean {
  return /[\\/]\.git[\\/](?!HEAD$)/.test(path);
}

/** Those at these paths, however they are spelled. Without paths, all of them. */
export function filesAt(files: KeptFile[], paths: string[] | undefined): KeptFile[] {
  if (!paths) return files;
  const wanted = new Set(paths.flatMap((path) => [path, ownPath(path)]));
  return files.filter(({ path }) => wanted.has(path));
}

export function versionsOf({ files }: Pick<KeptRun, 'files'>): NonNullable<Version>[] {
  return files
    .flatMap(({ edits, notKept }) => (notKept === undefined ? edits : []))
    .flatMap(({ before, after, applied }) => [before, after, applied?.before, applied?.after])
    .flatMap((version) => version ?? []);
}
