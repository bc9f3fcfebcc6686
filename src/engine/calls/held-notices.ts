import { setBounded } from '../../base/bounded-map';
import type { HookAnswer } from '../../model/answers/answer';
import { mergeAnswers } from '../../model/answers/merge-answers';
import { gateOf, traitsOf, type Trigger } from '../../model/triggers';

const MAX_SESSIONS = 200;

/** Tells the person of changes that wait for approval: at a session's start and first tool call, and at each prompt and block. */
export class HeldNotices {
  /** By session, the notice that a tool call has carried. */
  private readonly told = new Map<string, string>();

  add(answer: HookAnswer, trigger: Trigger, session: string, notice?: string): HookAnswer {
    if (notice === undefined) this.told.delete(session);
    const gate = traitsOf(trigger).source === 'agent' ? gateOf(trigger) : undefined;
    if (notice === undefined || !gate) return answer;
    const isFirst = gate.action === 'call' && this.told.get(session) !== notice;
    if (isFirst) setBounded(this.told, session, notice, MAX_SESSIONS);
    const isOpening = trigger === 'SessionStart' || trigger === 'UserPromptSubmit';
    const isDue = isFirst || isOpening || answer.decision === 'block';
    return isDue ? mergeAnswers(answer, { systemMessage: notice }) : answer;
  }
}
