// Git LFS adds its hooks only where there are none, and is silent if it cannot. Without its `pre-push`, a
// push succeeds and uploads nothing. So a hook that we create does the work of the one that it keeps out.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { textOrEmpty } from '../../base/disk';
import type { GitHookName } from '../git-hooks';

/** `$f` is our list, in the git folder. */
const NO_OBJECTS = '[ ! -d "${f%/*}/lfs/objects" ]';

const UNLESS: Partial<Record<GitHookName, string>> = {
  'pre-push': `{ ${NO_OBJECTS} && ! git config lfs.storage >/dev/null; }`,
  'post-commit': NO_OBJECTS,
  'post-merge': NO_OBJECTS,
};

/** Shell to follow our own line. It is empty for a hook that LFS does not use. */
export function lfsLine(name: GitHookName): string {
  const unless = UNLESS[name];
  return unless ? `${unless} || git lfs ${name} "$@" || exit $? # agent-hooks\n` : '';
}

export function hasLfsObjects(commonFolder: string): boolean {
  return existsSync(join(commonFolder, 'lfs', 'objects'));
}

export async function callsLfs(hook: string): Promise<boolean> {
  return /\blfs\b/.test(await textOrEmpty(hook));
}
