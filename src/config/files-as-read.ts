import type { Disk } from '../base/disk';
import { versionOf } from '../base/file-stats';
import type { FilesAsRead } from '../model/contracts/engine-config';
import { isSameContent, readContent } from './read-content';

/** Whether the hook files and the user's switches are still as a host last read them. */
export async function areCurrent(asRead: FilesAsRead | undefined, disk: Disk): Promise<boolean> {
  if (!asRead) return false;
  const { contents, switches, versions = [] } = asRead;
  const checks = await Promise.all([
    switchesIn(switches.folder, disk).then((names) => names.join() === switches.names.join()),
    ...[...contents].map(async ([path, was]) => isSameContent(await readContent(path, disk), was)),
    ...[...versions].map(
      async ([path, was]) => versionOf(await disk.stat(path).catch(() => undefined)) === was,
    ),
  ]);
  return checks.every(Boolean);
}

export async function switchesIn(folder: string, disk: Disk): Promise<string[]> {
  const names = await disk.readdir(folder).catch(() => []);
  return names.filter((name) => name.endsWith('.json')).sort();
}
