import type { Cause } from '../../base/codes';
import { shortHash } from '../../base/paths';
import type { Hook } from '../hooks/hook';
import { gateOf } from '../triggers';
import { CHAIN_VARIABLE } from './inherited-env';

export const MAX_DEPTH = 3;

export function extendChain(env: NodeJS.ProcessEnv, hookKey: string): string {
  return [...chainIn(env), markOf(hookKey)].join(',');
}

/** Whether this hook led to a process that has this `chain` in its environment. */
export function isInChain(chain: string | undefined, hookKey: string): boolean {
  return chainIn({ [CHAIN_VARIABLE]: chain }).includes(markOf(hookKey));
}

/** As `recursionOf`, by the rule for this kind of hook. A judge passes over the reading that its own model does. */
export function loopOf(hook: Hook, env: NodeJS.ProcessEnv): Cause | undefined {
  const action = hook.background ? undefined : gateOf(hook.trigger)?.action;
  const isJudgesOwn = hook.judge && action === 'call' && isInChain(env[CHAIN_VARIABLE], hook.key);
  return action && !isJudgesOwn ? guardRecursionOf(env, hook.key) : recursionOf(env, hook.key);
}

/** Why a hook must not run for an event that came from a process with this environment. */
export function recursionOf(env: NodeJS.ProcessEnv, hookKey: string): Cause | undefined {
  const chain = chainIn(env);
  if (chain.length === 0) return undefined;
  if (chain.includes(markOf(hookKey))) {
    const reason = 'The event came from a program that this hook started, so it would never end.';
    return { code: 'RUN_RECURSIVE', reason };
  }
  const reason = `The event came from hooks that started each other, ${MAX_DEPTH} deep. Use "steps" instead.`;
  return chain.length >= MAX_DEPTH ? { code: 'RUN_RECURSIVE', reason } : undefined;
}

/**
 * A gate around an action is never skipped, since that would let the action through. It may call an
 * agent that meets it once more. The time after that it fails, and its `onError` applies.
 */
function guardRecursionOf(env: NodeJS.ProcessEnv, hookKey: string): Cause | undefined {
  const chain = chainIn(env);
  if (chain.length < 2 || chain.filter((mark) => mark === markOf(hookKey)).length < 2)
    return undefined;
  const reason = 'The gate keeps starting programs that meet it again. Narrow its "matcher".';
  return { code: 'RUN_RECURSIVE', reason };
}

/** How many hooks led to a process, counting no further than the limit. */
export function depthOf(env: NodeJS.ProcessEnv): number {
  return Math.min(chainIn(env).length, MAX_DEPTH);
}

function chainIn(env: NodeJS.ProcessEnv): string[] {
  return env[CHAIN_VARIABLE]?.split(',').filter(Boolean) ?? [];
}

function markOf(hookKey: string): string {
  return shortHash(hookKey);
}
