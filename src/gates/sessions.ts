// What one conversation's events have to know of each other. The state is plain data, so that a host
// can keep it for the next engine.
import { createHash, randomUUID } from 'node:crypto';
import { setBounded } from '../base/bounded-map';
import { isObject } from '../base/json';
import type { HookAnswer } from '../model/answers/answer';
import { joinContext } from '../model/answers/join-context';
import { withoutUnset } from '../model/answers/merge-answers';
import type { SessionState } from '../model/contracts/gate-calls';
import type { HookEvent } from '../model/events/event';
import { gateOf } from '../model/triggers';

const MAX_SESSIONS = 200;
const MAX_STOP_BLOCKS = 5;
const MAX_OPEN_CALLS = 50;
const MAX_HELD_LENGTH = 1024 * 1024;
const MAX_HELD_MESSAGE = 10_000;
const KEPT_OF_REASON = 500;
const MAIN_AGENT = 'main';

/** What the record and the person are told of a block that comes too late to count. */
export function stillObjecting(reason = ''): string {
  return `Gates have kept the agent going ${MAX_STOP_BLOCKS} times in a row, so now it may stop. They still object: ${reason}`;
}

/** Whether the event is a stop that no gate may turn down any more. */
export function isPastStopLimit(session: SessionState, event: HookEvent): boolean {
  if (gateOf(event.hook_event_name)?.block !== 'goOn') return false;
  return (session.stopBlocks[stopperOf(event)]?.count ?? 0) >= MAX_STOP_BLOCKS;
}

function stopperOf(event: HookEvent): string {
  return event.hook_event_name === 'SubagentStop' ? hashOf(event.agent_id) : MAIN_AGENT;
}

export function sessionKeyOf({ sessionID, context }: HookEvent): string {
  return hashOf([context.workspaceFolder, sessionID]);
}

/** The sessions that were heard from last. An engine has them, and its host a copy. */
export type Sessions = Map<string, SessionState>;

/** Without a state, the session is over. */
export function keepSession(sessions: Sessions, key: string, state?: SessionState): void {
  if (state) setBounded(sessions, key, state, MAX_SESSIONS);
  else sessions.delete(key);
}

export function newSession(): SessionState {
  return { toolCalls: 0, open: [], stopBlocks: {} };
}

/** Counts the event, and returns it as its hooks are to see it. */
export function beginEvent(session: SessionState, event: HookEvent): HookEvent {
  const name = event.hook_event_name;
  if (name === 'UserPromptSubmit') {
    // Some agents go on after a blocked stop by submitting its reason as a prompt.
    const reason = session.stopBlocks[MAIN_AGENT]?.reason;
    if (reason === undefined || !event.prompt.includes(reason)) session.stopBlocks = {};
  }
  if (name === 'UserPromptSubmit' || name === 'Stop') {
    session.toolCalls = 0;
    session.open = [];
  }
  if (!('tool_name' in event)) return event;
  if (name === 'PreToolUse') session.toolCalls++;
  const counted = { ...event, context: { ...event.context, toolCallsThisTurn: session.toolCalls } };
  if (!('tool_use_id' in counted) || counted.tool_use_id) return counted;
  const call = { id: randomUUID(), tool: hashOf(event.tool_name), input: hashOf(event.tool_input) };
  if (name === 'PreToolUse') {
    session.open = [...session.open.slice(1 - MAX_OPEN_CALLS), call];
    return { ...counted, tool_use_id: call.id };
  }
  const same = session.open.filter(({ tool }) => tool === call.tool);
  const opened = same.find(({ input }) => input === call.input) ?? same[0] ?? call;
  session.open = session.open.filter((other) => other !== opened);
  return { ...counted, tool_use_id: opened.id };
}

/** The answer as the agent is to get it. `onLimit` hears the reason of a block that is past the limit. */
export function finishEvent(
  session: SessionState,
  event: HookEvent,
  answer: HookAnswer,
  { holdsContext, onLimit }: { holdsContext: boolean; onLimit: (reason: string) => void },
): HookAnswer {
  const name = event.hook_event_name;
  if (gateOf(name)?.block === 'goOn') return finishStop(session, stopperOf(event), answer, onLimit);
  const isRefused = answer.decision === 'block' || answer.result !== undefined;
  const call = name === 'PreToolUse' && session.open.find(({ id }) => id === event.tool_use_id);
  if (call && answer.updatedInput) call.input = hashOf(answer.updatedInput);
  if (isRefused) session.open = session.open.filter((other) => other !== call);
  const context = joinContext(session.heldContext, answer.additionalContext);
  const isHeld = holdsContext && !isRefused;
  session.heldContext = isHeld ? context?.slice(-MAX_HELD_LENGTH) : undefined;
  return withoutUnset({ ...answer, additionalContext: isHeld ? undefined : context });
}

/** Adds the messages that earlier events could not show, and keeps them all if this one cannot either. */
export function withHeldMessages(
  session: SessionState,
  answer: HookAnswer,
  holdsMessage: boolean,
): HookAnswer {
  const systemMessage = joinContext(session.heldMessage, answer.systemMessage);
  session.heldMessage = holdsMessage ? systemMessage?.slice(-MAX_HELD_MESSAGE) : undefined;
  return withoutUnset({ ...answer, systemMessage });
}

/** An agent that has stopped hears a message only by going on, which it does once for that. */
function finishStop(
  session: SessionState,
  who: string,
  answer: HookAnswer,
  onLimit: (reason: string) => void,
): HookAnswer {
  const { [who]: { count = 0, gaveContext = false } = {}, ...others } = session.stopBlocks;
  session.stopBlocks = others;
  const { decision, reason, additionalContext, ...rest } = answer;
  if (answer.continue === false) return withoutUnset({ ...rest, reason });
  const hasNews = Boolean(additionalContext) && !gaveContext;
  const goesOn = decision === 'block' || hasNews;
  if (!goesOn) return withoutUnset({ ...rest, decision });
  const message = joinContext(decision === 'block' ? reason : undefined, additionalContext) ?? '';
  if (count >= MAX_STOP_BLOCKS) {
    onLimit(message);
    const last = stillObjecting(message.slice(0, KEPT_OF_REASON));
    return { ...rest, systemMessage: joinContext(rest.systemMessage, last) };
  }
  session.stopBlocks[who] = {
    count: count + 1,
    reason: message.slice(-KEPT_OF_REASON),
    gaveContext: gaveContext || hasNews,
  };
  return { ...rest, decision: 'block', reason: message };
}

/** The same for equal values, in whatever order their keys are. */
function hashOf(value: unknown): string {
  const json = JSON.stringify(value, (_key, part: unknown) =>
    isObject(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
  return createHash('sha256').update(json).digest('base64url');
}
