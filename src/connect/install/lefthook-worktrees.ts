// lefthook's local file is not committed, so a new worktree lacks our commands. git calls `post-index-change`
// as it fills a worktree and before each commit, and lefthook leaves that hook alone. Ours writes the file.
import { join } from 'node:path';
import { LEFTHOOK_FILES } from '../../model/protected-paths';
import type { GitHookName } from '../git-hooks';
import type { GitFolders } from './git-callers';
import { lefthookFile, newLocalName } from './lefthook-file';
import type { Addition } from './reversible';

const HEADER =
  '#!/bin/sh\n# Agent Hooks wrote this to connect each new worktree through lefthook.\n';

export function worktreeSeeder({ hooks, top }: GitFolders, names: GitHookName[]): Addition {
  const name = newLocalName(top);
  return {
    path: join(hooks, 'post-index-change'),
    mode: 0o755,
    async add(text = HEADER) {
      if (!text.startsWith(HEADER)) return text;
      return `${HEADER}[ -f .git ] || exit 0
for file in ${LEFTHOOK_FILES.local.join(' ')}; do [ ! -e $file ] || exit 0; done
cat >${name} <<'END'
${(await lefthookFile(join(top, name), names).add(undefined)).trimEnd()}
END
`;
    },
    remove: (text) => (text.startsWith(HEADER) ? undefined : text),
  };
}

/** git refuses to remove a worktree that has an untracked file, unless that is ignored. */
export function ignoredLocalFile({ common, top }: GitFolders): Addition {
  const lines = `# agent-hooks\n/${newLocalName(top)}\n`;
  return {
    path: join(common, 'info', 'exclude'),
    add: (text = '') => (text.includes(lines) ? text : lines + text),
    remove: (text) => (text === lines ? undefined : text.replace(lines, '')),
  };
}
