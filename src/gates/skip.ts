// AGENT_HOOKS_SKIP, by which the caller of git leaves out gates by their ids.
import type { Cause } from '../base/codes';
import { quote } from '../base/suggest';
import type { HookAnswer } from '../model/answers/answer';
import { joinContext } from '../model/answers/join-context';
import type { Hook, HookFile } from '../model/hooks/hook';
import { isGitGateTrigger, type Trigger } from '../model/triggers';

const VARIABLE = 'AGENT_HOOKS_SKIP';

/** An agent can set any variable, so a guard on its tools is never skipped. */
export function skipOf(hook: Hook, env: NodeJS.ProcessEnv): Cause | undefined {
  return isGitGate(hook) && idsIn(env).includes(hook.id)
    ? { code: 'HOOK_SKIPPED', reason: `${VARIABLE} names it.` }
    : undefined;
}

/** Tells of the ids that can skip nothing. One of another git trigger will have its turn. */
export function withNoteOfUnknownSkips(
  answer: HookAnswer,
  trigger: Trigger,
  files: HookFile[],
  env: NodeJS.ProcessEnv = process.env,
): HookAnswer {
  const named = isGitGateTrigger(trigger) ? idsIn(env) : [];
  if (named.length === 0) return answer;
  const known = [
    ...new Set(files.flatMap(({ hooks }) => hooks.filter(isGitGate).map(({ id }) => id))),
  ];
  const unknown = named.filter((id) => !known.includes(id));
  if (unknown.length === 0) return answer;
  const gates = known.length > 0 ? ` The git gates are ${known.slice(0, 30).join(', ')}.` : '';
  const note = `${VARIABLE} skips only git gates, and none has the id ${unknown.map(quote).join(' or ')}.${gates}`;
  return { ...answer, systemMessage: joinContext(answer.systemMessage, note) };
}

function isGitGate({ trigger, background }: Hook): boolean {
  return !background && isGitGateTrigger(trigger);
}

function idsIn(env: NodeJS.ProcessEnv): string[] {
  return [...new Set((env[VARIABLE] ?? '').split(',').map((id) => id.trim()))].filter(Boolean);
}
