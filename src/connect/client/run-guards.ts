import { messageOf } from '../../base/codes';
import { parseJson } from '../../base/json';
import type { HookAnswer } from '../../model/answers/answer';
import { mergeAnswers } from '../../model/answers/merge-answers';
import type { GuardReply, GuardRequest } from '../../model/contracts/run-guards';
import type { Translation } from '../dialects/translate';
import { tryConnect } from '../socket/address';

/** The gates' answers, and on top of them those of the guards of the run that started this agent. */
export async function withRunGuards(
  address: string,
  from: GuardRequest['from'],
  { trigger, events, fault }: Pick<Translation, 'trigger' | 'events' | 'fault'>,
  answers: HookAnswer[],
): Promise<HookAnswer[]> {
  const isOnTool = trigger === 'PreToolUse' || trigger === 'PostToolUse';
  if (isOnTool && answers.some(({ decision }) => decision === 'block')) return answers;
  const calls = events.map((fields, index) => ({ fields, answer: answers[index] ?? {} }));
  try {
    if (fault) throw new Error(fault.reason);
    const added = await askRunGuards(address, { from, calls: isOnTool ? calls : [] });
    return isOnTool
      ? calls.map(({ answer }, index) => mergeAnswers(answer, added[index] ?? {}))
      : answers;
  } catch (error) {
    const reason = `Agent Hooks could not check this call for secrets. ${messageOf(error)}`;
    return isOnTool ? [{ decision: 'block', reason }] : answers;
  }
}

export async function askRunGuards(address: string, request: GuardRequest): Promise<GuardReply> {
  const socket = await tryConnect(address);
  socket?.setEncoding('utf8').write(`${JSON.stringify(request)}\n`);
  let text = '';
  for await (const piece of (socket ?? []) as AsyncIterable<string>) text += piece;
  const reply = parseJson(text);
  if (Array.isArray(reply)) return reply as GuardReply;
  throw new Error('The run that started this agent gave no answer.');
}
