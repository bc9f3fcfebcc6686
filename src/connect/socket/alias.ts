// A socket is named by a hash of its folder's path, which the pipe cannot work out cheaply. So a link
// to the engine's socket lies beside it, named by what `stat` says of the folder.
import { rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { shortHash } from '../../base/paths';
import { engineAddress, type HostPlace } from './address';
import { PROTOCOL } from './protocol';

/** An alias is this, a `-`, the folder's device, a `-` and its inode. */
export function aliasPrefix({ stateRoot, isGlobalOnly }: Omit<HostPlace, 'workspace'>): string {
  return shortHash([PROTOCOL, stateRoot, isGlobalOnly ?? false].join('\0'));
}

/** Returns what removes the alias and the engine's socket. Without an alias, calls are only slower. */
export function addAlias(hostAddress: string, place: HostPlace): () => void {
  try {
    const { dev, ino } = statSync(place.workspace, { bigint: true });
    const alias = join(dirname(hostAddress), [aliasPrefix(place), dev, ino].join('-'));
    const target = engineAddress(hostAddress);
    rmSync(alias, { force: true });
    symlinkSync(basename(target), alias);
    return () => [alias, target].forEach((path) => rmSync(path, { force: true }));
  } catch {
    return () => undefined;
  }
}
