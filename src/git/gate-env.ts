// What a git gate's processes inherit from git. With GIT_DIR or GIT_INDEX_FILE set, a test that makes
// a scratch repository writes to the commit, so neither is passed on. But `git commit -a` keeps its
// index in a file of its own, which the gate's own `git diff --cached` has to see. So for such a
// commit a small `git` leads the PATH, and sets the variable for this repository alone.
import { constants } from 'node:fs';
import { access, mkdir, readFile } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { CodedError } from '../base/codes';
import { realPath, relativePosix } from '../base/paths';
import { withoutRedirects } from './inherited-variables';
import { findGitFolder } from './work-tree/location';

const WRAPPER = `#!/bin/sh
# Agent Hooks: runs git, on the index of the commit under way if this call is about its repository.
path=:$PATH: own=:\${0%/*}:
while case $path in *"$own"*) ;; *) false ;; esac; do path=\${path%%"$own"*}:\${path#*"$own"}; done
path=\${path#:}
PATH=\${path%:}

# Keeps the options that choose a repository. Some commands make another one, with its own index.
git_folder() {
  left=$# next=option
  while [ $left -gt 0 ]; do
    word=$1 left=$((left - 1))
    shift
    case $next:$word in
      value:*) set -- "$@" "$word"; next=option ;;
      option:-[Cc] | option:--git-dir | option:--work-tree | option:--namespace | option:--config-env)
        set -- "$@" "$word"; next=value ;;
      option:--git-dir=* | option:--bare) set -- "$@" "$word" ;;
      option:-*) ;;
      option:init | option:clone | option:worktree) return ;;
      *) shift $left; break ;;
    esac
  done
  git "$@" rev-parse --absolute-git-dir 2>/dev/null </dev/null
}

if [ -z "$GIT_INDEX_FILE" ] && [ -e "$AGENT_HOOKS_INDEX" ] &&
  [ "$(git_folder "$@")" -ef "$AGENT_HOOKS_GIT_DIR" ]; then
  export GIT_INDEX_FILE="$AGENT_HOOKS_INDEX"
fi
exec git "$@"
`;

/** `folder` is ours to write to, and is removed with the host. */
export async function gateEnv(
  given: NodeJS.ProcessEnv,
  { root, indexFile = given.GIT_INDEX_FILE }: { root: string; indexFile?: string },
  folder: string,
  platform = process.platform,
): Promise<NodeJS.ProcessEnv> {
  const env = withoutRedirects(given);
  const gitFolder = findGitFolder(root);
  if (!indexFile || gitFolder === undefined) return env;
  const index = resolve(root, indexFile);
  if (realPath(index) === realPath(join(gitFolder, 'index'))) return env;
  // Programs there start git without a shell, and would not find a script. git reads a relative path
  // from the top of the work tree that it acts on, so in another repository it is not this commit's index.
  if (platform === 'win32')
    return { ...env, GIT_INDEX_FILE: relativePosix(realPath(root), realPath(index)) };
  for (const bin of [join(folder, 'bin'), join(gitFolder, 'agent-hooks-bin')]) {
    if (!(await holdsWrapper(bin))) continue;
    const PATH = [bin, env.PATH].filter(Boolean).join(delimiter);
    return { ...env, PATH, AGENT_HOOKS_INDEX: index, AGENT_HOOKS_GIT_DIR: gitFolder };
  }
  const message = `The gates cannot be shown this commit's index, as no program can be put in ${folder}. Set XDG_STATE_HOME, or stage with "git add" first.`;
  throw new CodedError('GIT_FAILED', message);
}

async function holdsWrapper(bin: string): Promise<boolean> {
  const path = join(bin, 'git');
  if (bin.includes(delimiter)) return false;
  try {
    if ((await readFile(path, 'utf8').catch(() => '')) !== WRAPPER) {
      await mkdir(bin, { recursive: true, mode: 0o700 });
      await writeFileAtomic(path, WRAPPER, { mode: 0o755, fsync: false });
    }
    await access(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
