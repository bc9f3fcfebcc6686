import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { relativePosix } from '../src/base/paths';
import { unlessThrown } from '../src/base/unless-thrown';
import type { ProcessOptions } from './process/process-options';

/**
 * Where the approved content of a gate's script or module is, which `path` names in the hook's folder.
 * Undefined if the work tree has all of the gate's code as it was approved, and so can run its own.
 */
export function approvedPathOf(
  path: string,
  { base, worktree = base, code }: Pick<ProcessOptions, 'base' | 'worktree' | 'code'>,
): string | undefined {
  const name = relativePosix(base, path);
  if (!code?.names.includes(name) || code.root === worktree) return undefined;
  const textIn = (folder: string, one: string): string | undefined =>
    unlessThrown(() => readFileSync(join(folder, one), 'latin1'));
  const isSame = code.names.every((one) => textIn(worktree, one) === textIn(code.root, one));
  return isSame ? undefined : join(code.root, name);
}
