import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { textOrEmpty } from '../../../src/base/disk';
import { at, parseJson } from '../../../src/base/json';
import { posixPath, realPath } from '../../../src/base/paths';

/**
 * Whether the person has accepted Claude Code's trust dialog for this folder, which `-p` does not ask.
 * Trust in a folder above counts, but not from outside the repository: a clone is somebody else's work.
 */
export async function isTrustedByClaude(cwd: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const file = join(env.CLAUDE_CONFIG_DIR ?? env.HOME ?? homedir(), '.claude.json');
  const projects = at(parseJson(await textOrEmpty(file)), 'projects');
  for (let folder = realPath(cwd); ; folder = dirname(folder)) {
    if (at(projects, posixPath(folder), 'hasTrustDialogAccepted') === true) return true;
    if (folder === dirname(folder) || existsSync(join(folder, '.git'))) return false;
  }
}
