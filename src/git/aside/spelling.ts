import { readdirSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { decodeNames, nativePath } from '../../base/file-names';
import { unlessThrown } from '../../base/unless-thrown';

/**
 * Gives the name that a file has on the disk. Where the disk ignores letter case, git goes on using the
 * old name after a rename of `readme` to `README`, and to put the file back under that would undo it.
 */
export function speller(root: string): (name: string) => string {
  const listings = new Map<string, Set<string>>();
  return (name) => {
    const folder = dirname(join(root, name));
    const listed = listings.get(folder) ?? listingOf(folder);
    listings.set(folder, listed);
    if (listed.has(basename(name))) return name;
    const wanted = folded(basename(name));
    const found = [...listed].find((other) => folded(other) === wanted);
    return found === undefined ? name : posix.join(posix.dirname(name), found);
  };
}

export function folded(name: string): string {
  return name.normalize().toLowerCase();
}

function listingOf(folder: string): Set<string> {
  return new Set(unlessThrown(() => readdirSync(nativePath(folder), 'buffer').map(decodeNames)));
}
