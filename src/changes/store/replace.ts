// A file changes in one rename or removal, so that a kill leaves it whole.
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isLink } from '../../base/file-content';
import { nativePath } from '../../base/file-names';
import { statOf } from '../../base/file-stats';
import { isBehindLink, type Version } from './content';
import type { Store } from './store';

/** In the nearest folder that exists, since a rename cannot cross from one disk to another. */
export function draftFor(path: string): string {
  const folder = dirname(path);
  const isUsable = statOf(folder)?.isDirectory() && !isBehindLink(path);
  return isUsable
    ? join(folder, `.agent-hooks-${randomBytes(6).toString('hex')}.tmp`)
    : draftFor(folder);
}

export async function writeDraft(
  store: Store,
  version: NonNullable<Version>,
  draft: string,
): Promise<void> {
  const path = nativePath(draft);
  if (isLink(version)) {
    fs.symlinkSync(store.read(version)?.bytes ?? '', path);
    return;
  }
  await store.copyOut(version, draft);
  const file = fs.openSync(path, 'r+');
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
  fs.chmodSync(path, version.mode & 0o7777);
}

/** Without a draft, the file is removed. */
export function putInPlace(draft: string | undefined, path: string): void {
  if (draft === undefined) {
    fs.unlinkSync(nativePath(path));
    return;
  }
  if (statOf(path)?.isDirectory()) removeEmptyTree(path);
  fs.mkdirSync(nativePath(dirname(path)), { recursive: true });
  fs.renameSync(nativePath(draft), nativePath(path));
}

function removeEmptyTree(folder: string): void {
  for (const name of fs.readdirSync(folder)) removeEmptyTree(join(folder, name));
  fs.rmdirSync(folder);
}
