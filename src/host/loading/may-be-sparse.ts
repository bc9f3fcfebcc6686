import { dirname, join, resolve } from 'node:path';
import type { Disk } from '../../base/disk';

/** Whether the folder's checkout may leave tracked files out. Only git can say which, and a host starts none. */
export async function mayBeSparse(folder: string, disk: Disk): Promise<boolean> {
  const marker = join(folder, '.git');
  const stats = await disk.stat(marker).catch(() => undefined);
  if (!stats) return dirname(folder) !== folder && mayBeSparse(dirname(folder), disk);
  // In a linked worktree or a submodule, `.git` is a file that names the git folder.
  const text = stats.isFile() ? String(await disk.readFile(marker).catch(() => '')) : marker;
  const gitFolder = resolve(folder, text.replace(/^gitdir:/, '').trim());
  return disk.stat(join(gitFolder, 'info', 'sparse-checkout')).then(Boolean, () => false);
}
