import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { version } from '../../../package.json';
import type { Disk } from '../../base/disk';
import { shortHash, withUpperDrive } from '../../base/paths';
import { keptHookFiles, lastValidCopy, loadedMark, lostGatesMark } from '../../base/state-folder';
import type { Patterns } from '../../model/contracts/engine-questions';
import type { HookSource } from '../../model/hooks/hook';

/** What hosts remember of a hook file between their starts. Losing any of it is safe. */
export class FileMemory {
  private readonly copy: string;
  /** Where version 0.2 kept the copy. It counts until one is kept in today's place. */
  private readonly earlierCopy: string;
  private readonly checked: string;
  private readonly lost: string;
  private readonly loaded: string;

  constructor(source: HookSource, stateRoot: string) {
    this.copy = lastValidCopy(stateRoot, source.path);
    this.lost = lostGatesMark(stateRoot, source.path);
    this.loaded = loadedMark(stateRoot, source.path);
    const hashed = join(keptHookFiles(stateRoot), shortHash(withUpperDrive(source.path)));
    this.earlierCopy = `${hashed}.json`;
    this.checked = `${hashed}.checked`;
  }

  /** Of a file with gates, so that they still hold if a host starts while it is invalid. */
  async lastValid(): Promise<Buffer | undefined> {
    return (await read(this.copy)) ?? read(this.earlierCopy);
  }

  async setLastValid(bytes: Buffer | undefined): Promise<void> {
    await Promise.all([keep(this.copy, bytes), forget(this.lost), forget(this.earlierCopy)]);
  }

  /** Whether the file had gates when a host last loaded it. */
  hadGates(disk: Disk): Promise<boolean> {
    return disk.stat(this.copy).then(Boolean, () => false);
  }

  /** The launcher ends a commit's call by itself only if the file is known to be valid. */
  async setValid(isValid: boolean): Promise<void> {
    if (!isValid) return forget(this.loaded);
    await mkdir(dirname(this.loaded), { recursive: true, mode: 0o700 })
      .then(() => writeFile(this.loaded, '', { mode: 0o600 }))
      .catch(() => undefined);
  }

  /** The file is gone or empty. If it had gates, the next call is to tell the person. */
  async setVanished(): Promise<void> {
    // A client may be telling the person just now, and then takes the copy away.
    await Promise.all([
      rename(this.copy, this.lost).catch(() => undefined),
      forget(this.earlierCopy),
    ]);
  }

  /** Whether an engine of this version has accepted these very patterns, so none need be waited for. */
  async isChecked(patterns: Patterns): Promise<boolean> {
    return (await read(this.checked))?.equals(hashOf(patterns)) ?? false;
  }

  setChecked(patterns: Patterns): Promise<void> {
    return keep(this.checked, hashOf(patterns));
  }
}

function hashOf(patterns: Patterns): Buffer {
  return createHash('sha256')
    .update(JSON.stringify([version, patterns]))
    .digest();
}

function read(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch(() => undefined);
}

async function keep(path: string, bytes: Buffer | undefined): Promise<void> {
  if (!bytes) return forget(path);
  if ((await read(path))?.equals(bytes)) return;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 })
    .then(() => writeFileAtomic(path, bytes, { mode: 0o600, fsync: false }))
    .catch(() => forget(path));
}

function forget(path: string): Promise<void> {
  return rm(path, { force: true }).catch(() => undefined);
}
