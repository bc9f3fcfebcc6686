import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Cause } from '../../base/codes';
import { namesIn, statOf } from '../../base/file-stats';
import { LIMITS } from '../../base/limits';
import type { LiveRun } from '../../model/runs/live-run';

const CIPHER = 'aes-256-ctr';
const IV_BYTES = 16;
/** Of the events that no run waits for, the latest are kept for Run Again. */
const SPARE = { count: 100, bytes: 32 * 1024 * 1024 };

export type Payload = Pick<LiveRun, 'event' | 'env'>;

interface Entry {
  bytes: number;
  runs: number;
  /** Only where it cannot be written. */
  content?: Buffer;
}

/**
 * The whole events of the background runs that calls have caused, by their `uuid`. The host may not
 * hold them, and the next engine needs them, so they are files. They are not redacted, so they are
 * encrypted with a key that dies with the host.
 */
export class PayloadStore {
  private readonly wanted = new Map<string, Entry>();
  /** Oldest first. */
  private readonly spare = new Map<string, Entry>();
  private readonly bytes = { wanted: 0, spare: 0 };
  private readonly folder: string;
  private readonly key: Buffer;

  constructor(liveFolder: string, key: string) {
    this.folder = join(liveFolder, 'payloads');
    this.key = Buffer.from(key, 'hex');
  }

  /** Keeps it until as many runs have released it. Returns why it is refused, if it is. */
  put(payload: Payload, runs: number): Cause | undefined {
    const json = Buffer.from(JSON.stringify(payload));
    if (this.bytes.wanted + json.length > LIMITS.waitingBytes) {
      const reason = `The waiting runs hold ${LIMITS.waitingBytes >> 20} MB of events already. Narrow the hook's "matcher", or raise workers.count.`;
      return { code: 'QUEUE_FULL', reason };
    }
    const iv = randomBytes(IV_BYTES);
    const content = Buffer.concat([iv, createCipheriv(CIPHER, this.key, iv).update(json)]);
    const entry: Entry = { bytes: content.length, runs };
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(join(this.folder, payload.event.uuid), content, { mode: 0o600 });
    } catch {
      entry.content = content;
    }
    this.want(payload.event.uuid, entry);
    return undefined;
  }

  get(uuid: string): Payload | undefined {
    try {
      const entry = this.wanted.get(uuid) ?? this.spare.get(uuid);
      const content = entry?.content ?? fs.readFileSync(join(this.folder, uuid));
      const decipher = createDecipheriv(CIPHER, this.key, content.subarray(0, IV_BYTES));
      return JSON.parse(decipher.update(content.subarray(IV_BYTES)).toString()) as Payload;
    } catch {
      return undefined;
    }
  }

  release(uuid: string): void {
    const entry = this.wanted.get(uuid);
    if (!entry || --entry.runs > 0) return;
    this.wanted.delete(uuid);
    this.bytes.wanted -= entry.bytes;
    this.setAside(uuid, entry);
  }

  /** Takes over an earlier engine's files. `uuids` has an entry for each run that still needs one. */
  adopt(uuids: string[]): void {
    const counts = new Map<string, number>();
    for (const uuid of uuids) counts.set(uuid, (counts.get(uuid) ?? 0) + 1);
    for (const uuid of namesIn(this.folder)) {
      const bytes = statOf(join(this.folder, uuid))?.size ?? 0;
      const entry = { bytes, runs: counts.get(uuid) ?? 0 };
      if (entry.runs > 0) this.want(uuid, entry);
      else this.setAside(uuid, entry);
    }
  }

  private want(uuid: string, entry: Entry): void {
    this.bytes.spare -= this.spare.get(uuid)?.bytes ?? 0;
    this.spare.delete(uuid);
    this.wanted.set(uuid, entry);
    this.bytes.wanted += entry.bytes;
  }

  private setAside(uuid: string, entry: Entry): void {
    this.spare.set(uuid, entry);
    this.bytes.spare += entry.bytes;
    for (const [oldest, { bytes }] of this.spare) {
      if (this.spare.size <= SPARE.count && this.bytes.spare <= SPARE.bytes) return;
      this.spare.delete(oldest);
      this.bytes.spare -= bytes;
      fs.rm(join(this.folder, oldest), () => undefined);
    }
  }
}
