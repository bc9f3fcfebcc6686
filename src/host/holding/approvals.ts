import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasErrno } from '../../base/codes';
import { YIELDING_DISK, type Disk } from '../../base/disk';
import { isObject, parseJson } from '../../base/json';

const VERSION = 1;
const LISTS = ['approved', 'arrived', 'announced'] as const;
/** Beyond these, the oldest of what the folder no longer has is forgotten. */
const MAX_HASHES = 20_000;
const MAX_TEXT = 2_000_000;

/**
 * What this user has approved in one folder. Windows share the file without a lock: each writes back
 * whatever it has in use and the file lacks.
 */
export class Approvals {
  readonly approved = new Set<string>();
  /**
   * What git brought. It stays here whatever happens to the repository, and `approved` overrules it. The
   * key of a piece is here for as long as an edit would build on such content.
   */
  readonly arrived = new Set<string>();
  /** The changes to gates that the user has been told of. */
  readonly announced = new Set<string>();
  /** By piece, its last approved text, against which a change is shown. */
  readonly texts = new Map<string, string>();
  /** When the last change was seen. Undefined for a folder that has never been seen. */
  seenAt: number | undefined;
  private stored: string | undefined;
  private saved = '';
  private inUse: ReadonlySet<string> = new Set();
  private isOfLaterVersion = false;

  /** Without a path, nothing outlives the host. */
  constructor(readonly path: string | undefined) {}

  async hasChanged(): Promise<boolean> {
    return (await this.fetch(YIELDING_DISK)) !== this.stored;
  }

  /** A damaged file approves nothing, and does not make the folder a new one. */
  async read(disk: Disk): Promise<void> {
    const text = await this.fetch(disk);
    if (text === this.stored) return;
    this.stored = text;
    this.saved = '';
    if (text === undefined) return;
    // Else two windows would keep handing each other what the other has just trimmed.
    for (const list of LISTS.map((name) => this[name]))
      for (const hash of list) if (!this.inUse.has(hash)) list.delete(hash);
    const parsed = parseJson(text);
    const json = isObject(parsed) ? parsed : {};
    this.isOfLaterVersion = Number(json.v) > VERSION;
    const record = json.v === VERSION ? json : {};
    const seenAt = typeof record.seenAt === 'number' ? record.seenAt : Date.now();
    this.seenAt = Math.max(this.seenAt ?? 0, seenAt);
    for (const name of LISTS) for (const hash of textsIn(record[name])) this[name].add(hash);
    for (const [piece, last] of Object.entries(isObject(record.texts) ? record.texts : {}))
      if (typeof last === 'string') this.texts.set(piece, last);
    if (LISTS.every((name) => this[name].size === textsIn(record[name]).length))
      this.saved = this.state();
  }

  /** `inUse` has the hashes and the pieces that the folder has now. */
  async save(lookedAt: number, inUse: ReadonlySet<string>): Promise<void> {
    this.inUse = inUse;
    this.trim(inUse);
    const state = this.state();
    if (state === this.saved) return;
    this.saved = state;
    this.seenAt = Math.max(this.seenAt ?? 0, lookedAt);
    if (this.path === undefined) return;
    if (this.isOfLaterVersion) throw new Error(`${this.path} is from a later version`);
    const text = `{"v":${VERSION},"seenAt":${this.seenAt},${state.slice(1)}\n`;
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    await writeFileAtomic(this.path, text, { mode: 0o600, fsync: false });
    this.stored = text;
  }

  /** Leaves only these approved. */
  reset(parts: string[]): void {
    for (const name of [...LISTS, 'texts'] as const) this[name].clear();
    for (const part of parts) this.approved.add(part);
  }

  private state(): string {
    const lists = Object.fromEntries(LISTS.map((name) => [name, [...this[name]]]));
    return JSON.stringify({ ...lists, texts: Object.fromEntries(this.texts) });
  }

  private trim(inUse: ReadonlySet<string>): void {
    for (const list of LISTS.map((name) => this[name])) {
      for (const hash of list) if (list.size > MAX_HASHES && !inUse.has(hash)) list.delete(hash);
    }
    let length = [...this.texts.values()].reduce((sum, text) => sum + text.length + 100, 0);
    for (const [piece, text] of this.texts)
      if (length > MAX_TEXT && !inUse.has(piece) && this.texts.delete(piece))
        length -= text.length + 100;
  }

  private async fetch(disk: Disk): Promise<string | undefined> {
    if (this.path === undefined) return undefined;
    return disk
      .readFile(this.path)
      .then(String, (error: unknown) => (hasErrno(error, 'ENOENT', 'ENOTDIR') ? undefined : ''));
  }
}

function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : [];
}
