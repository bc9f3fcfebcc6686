import { homedir } from 'node:os';
import { isObject, parseJson } from '../../base/json';
import { DIALECTS, senderOf } from '../../model/agents';
import type { HookAnswer } from '../../model/answers/answer';
import { joinContext } from '../../model/answers/join-context';
import { mergeAnswers } from '../../model/answers/merge-answers';
import { HANDED_WORD } from '../../model/contracts/run-guards';
import { gistOf } from '../../model/runs/refusal';
import { gateOf, type Trigger } from '../../model/triggers';
import { translate } from '../dialects/translate';
import { settingsFile } from '../install/settings-file';
import type { Caller } from './caller';
import { noteOfIdleGates, placeOf, type AgentInvocation } from './entry-place';
import { watchFailedCommands } from './failed-output';
import { fileHolds, takeLostGates } from './hook-files';
import { withRunGuards } from './run-guards';
import { shareOf, wholeShare } from './share-call';

/** Puts the payload on stdin before the gates, and prints their answer in the agent's dialect. */
export async function dispatchAgent(invocation: AgentInvocation, caller: Caller): Promise<void> {
  const { caller: named, event: name, reach } = invocation;
  const { env, runGuards } = caller;
  const text = await caller.read();
  const parsed = text === undefined ? undefined : parseJson(text);
  const payload = isObject(parsed) ? parsed : {};
  const agent = senderOf(named, payload);
  const cwd = caller.cwd ?? invocation.workspace ?? homedir();
  const { projectVariable } = DIALECTS[named];
  const project = (projectVariable !== undefined && env[projectVariable]) || cwd;
  const place = placeOf(invocation, project);
  const translation = translate(agent, name, payload, cwd);
  // No file of a project may excuse a global entry, as the agent may not trust that project.
  const isHandledElsewhere =
    agent !== named &&
    reach !== 'global' &&
    fileHolds(settingsFile(agent, 'local', place.workspace), `dispatch ${agent} ${name} `);
  // A hook that started this agent asked for that call, so a gate on every tool must not refuse it.
  const { answerTool } = DIALECTS[agent];
  const isAnswer = runGuards !== undefined && answerTool && payload.tool_name === answerTool;
  if (!translation || isHandledElsewhere || isAnswer) return;

  const { trigger, events, holdsContext, holdsMessage } = translation;
  const reason = `The payload is ${text === undefined ? 'over 16 MB' : 'not a JSON object'}.`;
  const unread = isObject(parsed)
    ? translation.fault
    : ({ code: 'EVENT_DROPPED', reason } as const);
  const call = { trigger, events, fault: unread };
  const { shellScriptVariable } = DIALECTS[agent];
  const script = trigger === 'SessionStart' && shellScriptVariable && env[shellScriptVariable];
  if (invocation.args[0] === HANDED_WORD) {
    if (runGuards === undefined) return;
    if (script) watchFailedCommands(script, { run: runGuards });
    caller.print(
      translation.reply(await withRunGuards(runGuards, 'handed entry', call, [])).stdout,
    );
    return;
  }

  const fault = unread ?? place.fault;
  const share = fault
    ? wholeShare(invocation, place.workspace)
    : shareOf(invocation, place.workspace, { id: caller.id, agent, payload, project });
  if (!share) return;

  const { workspace, stateRoot, scope } = share.target;
  const gates = caller.gatesOf(share.target);
  try {
    const calls = events.map((fields) => ({
      fields,
      env,
      pid: Number.parseInt(caller.id),
      holdsContext,
      holdsMessage,
    }));
    let answers = fault
      ? [await gates.unavailable(trigger, fault, gistOf(agent, payload.tool_name))]
      : await gates.answers(trigger, calls);
    if (script) watchFailedCommands(script, share.target);
    if (runGuards !== undefined)
      answers = await withRunGuards(runGuards, 'installed entry', call, answers);
    if (answers.some((answer) => changesPayload(answer, trigger))) share.rewrote?.();
    const opensAlone = scope === 'global' && trigger === 'SessionStart';
    const systemMessage = joinContext(
      holdsMessage ? undefined : takeLostGates(workspace, stateRoot, scope, 'agent'),
      opensAlone ? noteOfIdleGates(agent, workspace, stateRoot) : undefined,
    );
    if (answers.length === 0 && systemMessage === undefined) return;
    const { stdout, notes } = translation.reply(withMessage(answers, systemMessage));
    for (const note of notes) gates.note(note);
    if (stdout) caller.print(stdout);
  } finally {
    await gates.close();
  }
}

function changesPayload(answer: HookAnswer, trigger: Trigger): boolean {
  const hidesResult = answer.decision === 'block' && gateOf(trigger)?.block === 'replaceResult';
  return hidesResult || answer.updatedInput !== undefined || answer.updatedOutput !== undefined;
}

function withMessage(answers: HookAnswer[], systemMessage: string | undefined): HookAnswer[] {
  const [first = {}, ...rest] = answers;
  return systemMessage === undefined ? answers : [mergeAnswers(first, { systemMessage }), ...rest];
}
