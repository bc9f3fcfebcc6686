import * as fs from 'node:fs';
import { hasErrno } from '../../base/codes';

export function makeFolder(path: string): void {
  fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Readable by the user alone, and whole or absent whenever this process is killed. */
export function writePrivate(path: string, data: string | Buffer): void {
  const draft = `${path}.${process.pid}.new`;
  fs.writeFileSync(draft, data, { mode: 0o600 });
  fs.renameSync(draft, path);
}

/** For what `writePrivate` wrote. Undefined if there is no such file. */
export function readJson(path: string): unknown {
  try {
    return JSON.parse(fs.readFileSync(path, 'utf8'));
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

export function remove(path: string): void {
  fs.rmSync(path, { recursive: true, force: true });
}
