import { dirname, join } from 'node:path';
import type { Cause } from '../../base/codes';
import { realPath } from '../../base/paths';
import { counterpartOf } from '../../git/worktrees';
import { DIALECTS, type DialectName } from '../../model/agents';
import { entryEndings } from '../install/shell-word';
import { fileHolds } from './hook-files';

/**
 * A copy or a clone of a project takes its entries along, and they name the original. Its gates would
 * then judge the wrong folder, and its globs match nothing. `project` is where the agent works.
 */
export function faultOfCopy(
  agent: DialectName,
  workspace: string,
  project: string,
): Cause | undefined {
  const own = realPath(workspace);
  for (let folder = realPath(project); folder !== own; folder = dirname(folder)) {
    const file = join(folder, DIALECTS[agent].settings.file);
    if (entryEndings(workspace).some((ending) => fileHolds(file, ending))) {
      if (realPath(counterpartOf(own, folder) ?? own) === folder) return undefined;
      const reason = `They were installed for ${workspace}, and ${file} is a copy. Run "agent-hooks install ${agent}" in ${folder}.`;
      return { code: 'NOT_CONNECTED', reason };
    }
    if (folder === dirname(folder)) break;
  }
  return undefined;
}
