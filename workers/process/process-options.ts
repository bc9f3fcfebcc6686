import { delimiter, dirname, join, relative, resolve } from 'node:path';
import { isInside } from '../../src/base/paths';
import type { EngineSide } from '../../src/model/contracts/engine-worker';
import type { GateCode, Hook } from '../../src/model/hooks/hook';
import { repositoryOf } from '../../src/model/hooks/scope';
import { extendChain } from '../../src/model/runs/chain';
import type { Checkout } from '../../src/model/runs/checkout';
import { CHAIN_VARIABLE, REFLOG_ACTION } from '../../src/model/runs/inherited-env';
import { isGateTrigger, traitsOf } from '../../src/model/triggers';
import type { Variables } from '../variables';
import type { PipeOpener } from './pipes';

/** Where a hook's programs run. */
export interface ProcessOptions {
  /** Where the hook's own files are. */
  base: string;
  /** The counterpart of `base` that the agent works in, if it is another. */
  worktree?: string;
  /** Set if that lies in a private checkout of a pushed commit. */
  checkout?: Checkout;
  code?: GateCode;
  cwd: string;
  /** The whole environment. */
  env: NodeJS.ProcessEnv;
  /** Without it, a program's standard streams are Node's sockets. */
  openPipes?: PipeOpener;
  /** Is told of each program, and the size of each piece of its output. */
  witness?: Pick<EngineSide, 'running' | 'heard'>;
}

/** A global hook starts from the home folder, so a repository cannot supply its programs. */
export async function resolveProcessOptions(
  hook: Hook,
  variables: Variables,
  inherited: NodeJS.ProcessEnv,
  agentWorktree?: string,
): Promise<ProcessOptions> {
  const { base, scope } = hook.source;
  const worktree = scope === 'global' ? undefined : agentWorktree;
  const env = { ...inherited };
  for (const [name, value] of Object.entries(hook.env)) env[name] = await variables.render(value);
  const pathName = pathVariable(env);
  const given = hook.cwd === undefined ? '.' : await variables.render(hook.cwd);
  const cwd = resolve(worktree ?? base, given);
  const folders = scope === 'global' ? [base] : packagesAround(hook, cwd, worktree);
  const bins = folders.map((folder) => join(folder, 'node_modules', '.bin'));
  env[pathName] = [...bins, env[pathName]].filter(Boolean).join(delimiter);
  env[CHAIN_VARIABLE] = extendChain(inherited, hook.key);
  // The reflog is all that the commit watch sees of a commit's origin.
  if (traitsOf(hook.trigger).source === 'git' && !isGateTrigger(hook.trigger))
    env.GIT_REFLOG_ACTION = REFLOG_ACTION;
  return { base, worktree, code: hook.gateCode, cwd, env };
}

/**
 * The folders whose tools a hook finds, nearest first: from its `cwd` up to its folder, or to its
 * repository's root if that is higher. A worktree may have none installed, so the main checkout's follow.
 */
function packagesAround(hook: Hook, cwd: string, worktree?: string): string[] {
  const { base } = hook.source;
  const toCwd = relative(worktree ?? base, cwd);
  const folders = (worktree === undefined ? [base] : [worktree, base]).flatMap((home) => {
    const root = repositoryOf(hook, home) ?? home;
    const top = isInside(root, home) ? root : home;
    return [resolve(home, toCwd), home].flatMap((start) => upTo(top, start));
  });
  return [...new Set(folders)];
}

function upTo(top: string, folder: string): string[] {
  if (!isInside(top, folder)) return [];
  return dirname(folder) === folder ? [folder] : [folder, ...upTo(top, dirname(folder))];
}

/** Windows spells it in any case. */
export function pathVariable(env: NodeJS.ProcessEnv): string {
  if ('PATH' in env) return 'PATH';
  return Object.keys(env).find((name) => /^path$/i.test(name)) ?? 'PATH';
}
