// `git commit -a` and `git commit FILE` read the working tree before they call a hook, and hold
// `index.lock` from then on. If work was aside at that moment, the commit lacks it. Whichever process
// puts the work back therefore notes the lock that it finds, and the commit looks for that note.
import { rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { identityOf, statOf, textOfFile } from '../../base/file-stats';
import { unlessThrown } from '../../base/unless-thrown';
import { findGitFolder } from '../work-tree/location';

const NOTE = 'agent-hooks-missed-work';

export const MISSED_WORK =
  'git read your files for this commit while unstaged work was aside, so the commit would lack that work. It is back now. Run the same command again.';

/** Names the lock of the commit that has this index. Undefined for one that reads no working file. */
export function lockOf(root: string, indexFile: string | undefined): string | undefined {
  return basename(indexFile ?? '').endsWith('.lock') ? currentLock(root) : undefined;
}

/** Call this once work is back. `ownLock` is that of the commit that set it aside. */
export function noteMissedWork(root: string, ownLock?: string): void {
  const lock = currentLock(root);
  if (lock !== undefined && lock !== ownLock) writeFileSync(inGitFolder(root, NOTE), lock);
}

/** It answers once. The caller sees to it that no work is on its way back. */
export function takeMissedWork(root: string, lock: string | undefined): boolean {
  if (lock === undefined) return false;
  const note = inGitFolder(root, NOTE);
  const noted = textOfFile(note);
  if (noted !== undefined) unlessThrown(() => rmSync(note));
  return noted === lock;
}

function currentLock(root: string): string | undefined {
  return identityOf(statOf(inGitFolder(root, 'index.lock'))) || undefined;
}

function inGitFolder(root: string, name: string): string {
  return join(findGitFolder(root) ?? join(root, '.git'), name);
}
