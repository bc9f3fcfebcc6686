import { join } from 'node:path';
import { entriesOf, statOf, textOfFile, versionOf } from '../../base/file-stats';
import { commonFolderOf } from './location';

const FILES = ['packed-refs', 'logs/refs/stash', 'reftable/tables.list'];

/**
 * Differs after `HEAD`, a branch or the stash has moved. git writes a ref under another name and renames it,
 * which changes the time of its folder.
 */
export function refsStampOf(gitFolder: string): string {
  const common = commonFolderOf(gitFolder);
  const folders = [join(common, 'refs/heads')];
  for (const folder of folders)
    for (const entry of entriesOf(folder))
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
  const paths = [...folders, ...FILES.map((name) => join(common, name))];
  return [
    textOfFile(join(gitFolder, 'HEAD')),
    ...paths.map((path) => versionOf(statOf(path))),
  ].join();
}
