// Entries with this machine's paths must not be committed, nor be swept away by `git stash -u`.
import { basename, join, resolve } from 'node:path';
import { textOrEmpty } from '../../base/disk';
import { relativePosix } from '../../base/paths';
import { keepingMark } from '../../base/text';
import { git } from '../../git/git';
import { apply, revert, type Addition } from './reversible';

/** Resolves with whether git now ignores the file. It does not if it tracks it, or outside a repository. */
export async function ignoreInClone(
  path: string,
  workspace: string,
  stateRoot: string,
): Promise<boolean> {
  const exclusion = await exclusionOf(path, workspace);
  if (!exclusion) return false;
  const name = relativePosix(workspace, path);
  if (await git(workspace, ['ls-files', '--', name])) return false;
  await apply(exclusion, stateRoot);
  // A `.gitignore` can overrule the line.
  return (await git(workspace, ['check-ignore', '--', name], { accept: [1] })) !== '';
}

export async function stopIgnoring(
  path: string,
  workspace: string,
  stateRoot: string,
): Promise<void> {
  const exclusion = await exclusionInForce(path, workspace);
  // Other installs have their lines in the same file, so its earlier state must not be restored whole.
  if (exclusion) await revert(exclusion, stateRoot, { exactly: false });
}

/** So it is from an install into this file until the uninstall, even if the file is removed. */
export async function isKeptOutOfGit(path: string, workspace: string): Promise<boolean> {
  return (await exclusionInForce(path, workspace)) !== undefined;
}

async function exclusionInForce(path: string, workspace: string): Promise<Addition | undefined> {
  const exclusion = await exclusionOf(path, workspace);
  const text = exclusion && (await textOrEmpty(exclusion.path));
  return text && (await exclusion.remove(text)) !== text ? exclusion : undefined;
}

async function exclusionOf(path: string, workspace: string): Promise<Addition | undefined> {
  const args = ['rev-parse', '--git-common-dir', '--git-dir', '--show-prefix'];
  const answer = await git(workspace, args).catch(() => undefined);
  if (answer === undefined) return undefined;
  const [common = '', own = '', prefix = ''] = answer.split('\n');
  // Worktrees share the file. Each has its own lines, so that it can take them out by itself.
  const isMain = resolve(workspace, own) === resolve(workspace, common);
  const owner = isMain ? '' : `, for the worktree ${basename(own)}`;
  const pattern = (prefix + relativePosix(workspace, path)).replace(/[\\*?[]/g, '\\$&');
  const lines = `# agent-hooks${owner}\n/${pattern}\n`;
  return {
    path: join(resolve(workspace, common), 'info', 'exclude'),
    add: (text = '') => (text.includes(lines) ? text : keepingMark(text, (rest) => lines + rest)),
    remove: (text) => (text === lines ? undefined : text.replace(lines, '')),
  };
}
