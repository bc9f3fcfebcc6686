import type { HookAnswer } from './answer';
import { joinContext } from './join-context';

/** A block outranks a result, then an `ask`, then an `allow`. */
export function mergeAnswers(earlier: HookAnswer, later: HookAnswer): HookAnswer {
  const { decision, reason } = rankOf(later) > rankOf(earlier) ? later : earlier;
  const merged = { ...earlier, ...later, decision, reason };
  merged.additionalContext = joinContext(earlier.additionalContext, later.additionalContext);
  merged.systemMessage = joinContext(earlier.systemMessage, later.systemMessage);
  if (earlier.continue === false) merged.continue = false;
  if (decision === 'block') merged.result = merged.updatedInput = undefined;
  else if (merged.continue === false) {
    merged.reason = (earlier.continue === false ? earlier : later).reason;
  }
  return withoutUnset(merged);
}

export function withoutUnset(answer: HookAnswer): HookAnswer {
  return Object.fromEntries(Object.entries(answer).filter(([, value]) => value !== undefined));
}

function rankOf({ decision, result }: HookAnswer): number {
  if (decision === 'block') return 4;
  if (result !== undefined) return 3;
  return decision === 'ask' ? 2 : decision === 'allow' ? 1 : 0;
}
