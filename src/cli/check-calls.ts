import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CodedError, messageOf } from '../base/codes';
import { quote } from '../base/suggest';
import { filesChangedFrom, trackedFiles } from '../git/file-sets';
import { currentBranch, requireRepositoryRoot } from '../git/repository';
import { checkoutTopOf, isWorktreeOf } from '../git/worktrees';
import type { Call } from '../model/contracts/gate-calls';
import type { Hook } from '../model/hooks/hook';
import { foldersOf, lacksGitPermission, repositoryOf } from '../model/hooks/scope';
import type { Session } from './session';

const TRIGGER = 'GitPreCommit';

/** Which files `check` judges. With neither, those that are staged. */
export interface FileChoice {
  allFiles?: boolean;
  from?: string;
}

/** The gates that `check` is to run. It tells of those left out, and throws if one could never run. */
export function commitGatesOf({ host, workspace }: Session, tell: (text: string) => void): Hook[] {
  const gates = host.loadedHooks.filter(
    (hook) =>
      hook.trigger === TRIGGER &&
      hook.enabled &&
      !hook.background &&
      foldersOf(hook, [workspace]).includes(workspace),
  );
  const barred = gates.find(lacksGitPermission);
  if (barred) {
    throw new CodedError(
      'GIT_NOT_ALLOWED',
      `Nothing was checked, as the gate ${quote(barred.id)} cannot run. Give it "allowGit": true and a "repositoryRoot", or "enabled": false.`,
    );
  }
  return gates.filter((gate) => {
    const root = repositoryOf(gate, workspace) ?? workspace;
    // A global gate is written for many folders, so one that does not fit this one is no mistake.
    const isElsewhere = gate.source.scope === 'global' && !existsSync(join(root, '.git'));
    const reason =
      host.config.switchedOff.get(gate.key)?.reason ??
      (isElsewhere ? `${root} is not the top of a work tree.` : undefined);
    if (reason !== undefined) tell(`The hook "${gate.id}" did not run. ${reason}`);
    return reason === undefined;
  });
}

/** One for each repository that the gates follow. */
export async function callsFor(
  gates: Hook[],
  workspace: string,
  { allFiles, from }: FileChoice,
): Promise<Call[]> {
  const here = checkoutTopOf(workspace) ?? workspace;
  const declared = gates.flatMap((gate) => repositoryOf(gate, workspace) ?? []);
  const roots = new Set(declared.map((root) => (isWorktreeOf(root, here) ? here : root)));
  const callFor = async (root: string): Promise<Call> => {
    await requireRepositoryRoot(root);
    const event = { hook_event_name: TRIGGER, repository_root: root } as const;
    if (!allFiles && from === undefined) {
      // A hook of git's may be what calls `check`, and `git commit -a` has an index of its own.
      const own = root === here ? process.env.GIT_INDEX_FILE : undefined;
      const index_file = own ? resolve(root, own) : undefined;
      return {
        fields: { ...event, index_file },
        env: { ...process.env, GIT_INDEX_FILE: index_file },
        pid: process.pid,
      };
    }
    const set = await (from === undefined ? trackedFiles(root) : filesChangedFrom(root, from));
    return {
      fields: { ...event, ...set, branch: await currentBranch(root) },
      env: { ...process.env },
    };
  };
  return Promise.all([...roots].map(callFor)).catch((error: unknown) => {
    throw error instanceof CodedError ? error : new CodedError('GIT_FAILED', messageOf(error));
  });
}
