// What it means when a gate, or all of them, cannot answer. Either the action is blocked, with the
// cause as the reason, or the person is told.
import type { Cause } from '../base/codes';
import type { HookAnswer } from '../model/answers/answer';
import { mergeAnswers } from '../model/answers/merge-answers';
import { fitted, tellsAllOutput } from '../model/answers/printed-context';
import type { GatePolicies, MissingGates } from '../model/contracts/gate-calls';
import type { HookEvent } from '../model/events/event';
import type { Hook } from '../model/hooks/hook';
import type { Outcome } from '../model/runs/live-run';
import { gateOf, type Trigger } from '../model/triggers';

const MAX_LAST_LINE = 300;

type Gate = Pick<Hook, 'id' | 'trigger' | 'onError'> &
  Partial<Pick<Hook, 'judge' | 'textIsContext' | 'isImported'>>;

/** What one gate's run counts as. With `textIsContext`, even a failure's output goes to the agent. */
export function answerOfRun(gate: Gate, outcome: Outcome): HookAnswer {
  const answer = decisionOfRun(gate, outcome);
  if (outcome.status !== 'failed' && outcome.status !== 'timedOut') return answer;
  const output = tellsAllOutput(gate) ? outcome.output.trim() : '';
  if (!output) return answer;
  const how = outcome.status === 'failed' ? 'failed' : 'timed out';
  const additionalContext = `The hook "${gate.id}" ${how}. It printed:\n${fitted(output)}`;
  return { ...answer, additionalContext };
}

function decisionOfRun({ id, trigger, onError, judge }: Gate, outcome: Outcome): HookAnswer {
  const { action, block } = gateOf(trigger) ?? {};
  const { answer = {} } = outcome;
  if (outcome.status === 'skipped' && outcome.code === 'HOOK_SKIPPED')
    return { systemMessage: `The hook "${id}" was skipped. ${outcome.reason}` };
  if (outcome.status === 'skipped' && outcome.code === 'NO_FILES') return answer;
  if (onError === 'warn') return asWarning(id, outcome);
  if (outcome.status === 'succeeded' || answer.decision === 'block') {
    // git shows the reason and nothing else, where an agent says which call it was for.
    if (action !== undefined && action !== 'call' && answer.decision === 'block') {
      const reason = `The hook "${id}" blocked the ${action}.\n${answer.reason ?? ''}`;
      return { ...answer, reason: reason.trim() };
    }
    const needsReason = (answer.decision ?? 'allow') !== 'allow' || answer.continue === false;
    const verb = answer.decision === 'ask' ? 'asks for approval' : 'objected';
    return needsReason ? { reason: `The hook "${id}" ${verb}.`, ...answer } : answer;
  }
  const mayPassOwn = !action || (judge === true && action === 'call');
  if (outcome.code === 'HOOK_DISABLED' || (outcome.code === 'RUN_RECURSIVE' && mayPassOwn))
    return {};
  const lastLine = outcome.output.trim().split('\n').at(-1)?.slice(0, MAX_LAST_LINE);
  const printed = lastLine ? ` It last printed: ${lastLine}` : '';
  if (onError === 'block' && block) {
    // The model reads this reason, and a gate that hides a result may have printed some of it.
    const details = block === 'replaceResult' ? '' : printed;
    const reason = `Blocked, because the hook "${id}" failed. ${outcome.reason}${details}`;
    return { decision: 'block', reason };
  }
  return {
    systemMessage: `Agent Hooks went on without the ${trigger} hook "${id}", which failed. ${outcome.reason}${printed}`,
  };
}

/** git takes an `ask` for a block, so a warning gate keeps no decision at all. */
function asWarning(id: string, outcome: Outcome): HookAnswer {
  const { decision = 'allow', reason, ...messages } = outcome.answer ?? {};
  const hasFailed = outcome.status !== 'succeeded' && outcome.code !== 'HOOK_DISABLED';
  if (decision === 'allow' && !hasFailed) return messages;
  const details = hasFailed ? [outcome.reason, outcome.output] : [reason ?? outcome.output];
  const warning = [`Warning from the hook "${id}":`, ...details].join('\n').trim();
  // The reason reaches only the run's record, and tells it from one that passed.
  return { ...mergeAnswers(messages, { systemMessage: warning }), reason: warning };
}

/**
 * What "unavailable" counts as. It never keeps an agent going: the limit on that lives in the engine,
 * so the turn would have no end.
 */
export function answerWithoutGates(
  trigger: Trigger,
  policies: GatePolicies[],
  { reason: cause }: Cause,
): HookAnswer {
  const wanted = policies.flatMap((each) => each[trigger] ?? []);
  if (wanted.length === 0) return {};
  const { block = 'goOn' } = gateOf(trigger) ?? {};
  return wanted.includes('block') && block !== 'goOn'
    ? { decision: 'block', reason: `Agent Hooks could not run its ${trigger} hooks. ${cause}` }
    : { systemMessage: `Agent Hooks went on without its ${trigger} hooks. ${cause}` };
}

/** What the gates that are not in force count as. The agent may read their file, to help mend it. */
export function answerOfMissing(missing: MissingGates[], event: HookEvent): HookAnswer {
  const isRead = 'tool_name' in event && event.tool_name === 'Read';
  if (isRead && missing.some(({ source }) => source.path === event.files[0])) return {};
  const trigger = event.hook_event_name;
  const answerOf = ({ policies, cause, notice }: MissingGates): HookAnswer => {
    const answer = answerWithoutGates(trigger, [policies], cause);
    if (notice === undefined || answer.decision === 'block') return answer;
    // A slip can hide what a gate was meant to cover, so each call is told. A commit is told only once.
    const isRepeat = trigger === 'GitCommitMessage' && !policies[trigger];
    return isRepeat || !gateOf(trigger) ? {} : { systemMessage: notice };
  };
  return missingIn(event.context.workspaceFolder, missing).map(answerOf).reduce(mergeAnswers, {});
}

/** The person may have withdrawn a grant in the version that is invalid, so the last valid one grants nothing. */
export function withoutStaleGrant(
  answer: HookAnswer,
  { source }: Hook,
  missing: MissingGates[],
): HookAnswer {
  const isStale = missing.some((file) => file.source.path === source.path);
  return isStale && answer.decision === 'allow' ? { ...answer, decision: undefined } : answer;
}

/** The first file for whose missing gates the event is blocked. */
export function blockingFile(missing: MissingGates[], event: HookEvent): MissingGates | undefined {
  return missing.find((file) => answerOfMissing([file], event).decision === 'block');
}

export function missingIn(folder: string, missing: MissingGates[]): MissingGates[] {
  return missing.filter(({ source }) => source.scope === 'global' || source.base === folder);
}
