import { resolve } from 'node:path';
import { postCommit, postMerge, postRewrite } from './after-pull';
import type { GitHook } from './git-hook';
import { prePush } from './pre-push';

const preCommit: GitHook = {
  trigger: 'GitPreCommit',
  argumentCount: 0,
  fieldsOf: ({ env }) => ({ index_file: env.GIT_INDEX_FILE }),
};

/** git calls this in place of `pre-commit` for a merge that has no conflict. */
const preMergeCommit: GitHook = {
  ...preCommit,
  onlyFor: 'a merge commit without conflicts',
  hasFixedTree: true,
};

const commitMsg: GitHook = {
  trigger: 'GitCommitMessage',
  argumentCount: 1,
  fieldsOf: ({ args: [file = ''], env, cwd }) => ({
    file_path: resolve(cwd, file),
    index_file: env.GIT_INDEX_FILE,
  }),
};

/** By git's own names. */
export const GIT_HOOKS = {
  'pre-commit': preCommit,
  'pre-merge-commit': preMergeCommit,
  'commit-msg': commitMsg,
  'pre-push': prePush,
  'post-merge': postMerge,
  'post-commit': postCommit,
  'post-rewrite': postRewrite,
} satisfies Record<string, GitHook>;

export type GitHookName = keyof typeof GIT_HOOKS;

export const GIT_HOOK_NAMES = Object.keys(GIT_HOOKS) as GitHookName[];
