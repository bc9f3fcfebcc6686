import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { CodedError, messageOf } from '../../base/codes';
import { readContent, type Content } from '../../base/file-content';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { CHANGES_FOLDER, TURNS_FOLDER, workspaceStateFolder } from '../../base/state-folder';
import { unlessThrown } from '../../base/unless-thrown';
import { isVersion, type Found, type Version } from './content';
import { KEPT, MB } from './limits';
import { makeFolder, remove, writePrivate } from './private-files';
import { Timeline } from './timeline';

/** A larger file is cloned where the disk can do that, and holds up nothing while it is copied. */
const READ_AT_ONCE = MB;
const MAX_UNWRITTEN = 2 * KEPT.textBytes;

/** The versions of one workspace folder's files, each under the hash of its bytes. */
export class Store {
  /** A folder for each run, which names the versions that it takes to undo it. */
  readonly runs: string;
  /** A folder for each attempt that is being recorded. */
  readonly recordings: string;
  /** What one snapshot leaves for the next. */
  readonly snapshots: string;
  /** The versions that a run or a snapshot names. */
  readonly versions: string;
  /** The temporary versions lie in its folder, and go when no recording needs them. */
  readonly timeline: Timeline;
  /** A folder for each engine that has an editor. */
  readonly editors: string;
  /** A file for each of the agents' turns. */
  readonly turns: string;
  /** By hash, what `keepTemporarily` could not write. */
  readonly unwritten = new Map<string, Buffer>();

  constructor(readonly folder: string) {
    this.runs = join(folder, 'runs');
    this.recordings = join(folder, 'recordings');
    this.snapshots = join(folder, 'snapshots');
    this.versions = join(folder, 'versions');
    this.editors = join(folder, 'editors');
    this.turns = join(folder, TURNS_FOLDER);
    this.timeline = new Timeline(join(folder, 'timeline'));
  }

  static of(stateRoot: string, workspace: string): Store {
    return new Store(join(workspaceStateFolder(stateRoot, workspace), CHANGES_FOLDER));
  }

  /** For as long as a recording is open. On a full disk it stays in memory, so that merging goes on. */
  keepTemporarily({ bytes, mode }: Content): Found {
    const hash = hashOf(bytes);
    try {
      if (!renew(join(this.versions, hash))) put(this.timeline.folder, hash, bytes);
    } catch (error) {
      const used = [...this.unwritten.values()].reduce((sum, { length }) => sum + length, 0);
      if (used > MAX_UNWRITTEN) return `It could not be copied: ${messageOf(error)}.`;
      this.unwritten.set(hash, bytes);
    }
    return { hash, mode };
  }

  /** For as long as a run or a snapshot names it. This and the two below throw if the disk is full. */
  keep({ bytes, mode }: Content): Version {
    const hash = hashOf(bytes);
    put(this.versions, hash, bytes);
    return { hash, mode };
  }

  /** As `keep`, for what was kept only temporarily so far. */
  keepLonger(version: Found): void {
    if (!version || !isVersion(version) || renew(join(this.versions, version.hash))) return;
    const bytes = this.unwritten.get(version.hash);
    makeFolder(this.versions);
    if (bytes) put(this.versions, version.hash, bytes);
    else fs.renameSync(this.placeOf(version), join(this.versions, version.hash));
  }

  /** As `keep`, for a file of any size. */
  async keepFile(path: string, stats: fs.Stats): Promise<Found> {
    let content: Content | undefined;
    try {
      if (stats.size <= READ_AT_ONCE) content = readContent(path, stats);
      else fs.accessSync(nativePath(path), fs.constants.R_OK);
    } catch (error) {
      return `It could not be read: ${messageOf(error)}.`;
    }
    if (content) return this.keep(content);
    const draft = join(this.versions, `${randomUUID()}.new`);
    makeFolder(this.versions);
    try {
      const hash = await copyAndHash(path, draft);
      fs.renameSync(draft, join(this.versions, hash));
      return { hash, mode: stats.mode };
    } catch (error) {
      if (statOf(path)) throw error;
      return null;
    } finally {
      remove(draft);
    }
  }

  /** To be compared or shown. One that is unknown or too large reads as binary, and equals only itself. */
  read(found: Found): Content | null {
    if (!found) return null;
    if (!isVersion(found)) return { bytes: Buffer.from(`\0${found}`), mode: 0 };
    const { hash, mode } = found;
    if (this.sizeOf(found) > KEPT.textBytes) return { bytes: Buffer.from(`\0${hash}`), mode };
    const bytes = this.unwritten.get(hash) ?? fs.readFileSync(this.placeOf(found));
    if (hashOf(bytes) !== hash) throw this.damage();
    return { bytes, mode };
  }

  /** Makes a new file with a version's bytes, which only the user can read. */
  async copyOut(version: NonNullable<Version>, path: string): Promise<void> {
    const isInOnePiece = this.sizeOf(version) <= READ_AT_ONCE || this.unwritten.has(version.hash);
    const bytes = isInOnePiece ? this.read(version)?.bytes : undefined;
    if (bytes) fs.writeFileSync(nativePath(path), bytes, { flag: 'wx', mode: 0o600 });
    else if ((await copyAndHash(this.placeOf(version), path)) !== version.hash) throw this.damage();
  }

  sizeOf(version: NonNullable<Version>): number {
    return statOf(this.placeOf(version))?.size ?? 0;
  }

  private placeOf({ hash }: NonNullable<Version>): string {
    const temporary = join(this.timeline.folder, hash);
    return statOf(temporary) ? temporary : join(this.versions, hash);
  }

  private damage(): CodedError {
    return new CodedError(
      'CANNOT_UNDO',
      `A copy in ${this.folder} is damaged, so it was not used.`,
    );
  }
}

export function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

function put(folder: string, hash: string, bytes: Buffer): void {
  if (renew(join(folder, hash))) return;
  makeFolder(folder);
  writePrivate(join(folder, hash), bytes);
}

/** Whether the file is there. Its new time keeps it from being cleared away while it is in use. */
function renew(path: string): boolean {
  const now = new Date();
  return (
    fs.existsSync(path) && (unlessThrown(() => (fs.utimesSync(path, now, now), true)) ?? false)
  );
}

/** The hash is the copy's, since the original may change meanwhile. */
async function copyAndHash(from: string, to: string): Promise<string> {
  const { COPYFILE_EXCL, COPYFILE_FICLONE } = fs.constants;
  await fs.promises.copyFile(nativePath(from), nativePath(to), COPYFILE_EXCL | COPYFILE_FICLONE);
  fs.chmodSync(nativePath(to), 0o600);
  // Some systems give a copy the time of its original.
  fs.utimesSync(nativePath(to), new Date(), new Date());
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(nativePath(to), { highWaterMark: READ_AT_ONCE }))
    hash.update(chunk as Buffer);
  return hash.digest('hex');
}
