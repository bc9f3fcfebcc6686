import { distance } from 'fastest-levenshtein';
import { at, isObject, textAt } from '../../src/base/json';
import type { Decision, HookAnswer } from '../../src/model/answers/answer';
import { withoutUnset } from '../../src/model/answers/merge-answers';
import { StepFailure } from '../step';

const DECISIONS = new Map<unknown, Decision>([
  ['block', 'block'],
  ['deny', 'block'],
  ['ask', 'ask'],
  ['allow', 'allow'],
  ['approve', 'allow'],
]);

const KEYS = [
  'decision',
  'updatedInput',
  'updatedOutput',
  'additionalContext',
  'hookSpecificOutput',
];
export const STRICTEST_FIRST: Decision[] = ['block', 'ask', 'allow'];

/** One object as an answer. Claude Code's `hookSpecificOutput` form is understood too. */
export function readAnswer(json: Record<string, unknown>): HookAnswer {
  for (const key of Object.keys(json).filter((name) => !KEYS.includes(name) && name.length < 30)) {
    const meant = /^(?:block|blocked|deny)$/.test(key)
      ? 'decision'
      : KEYS.find((name) => distance(name.toLowerCase(), key.toLowerCase()) <= 2);
    if (meant !== undefined)
      throw invalid(`Its answer has the unknown key "${key}". Did you mean "${meant}"?`);
  }
  const specific = at(json, 'hookSpecificOutput');
  const permission = at(specific, 'decision');
  const fields = (...names: string[]): unknown[] =>
    [permission, specific, json]
      .flatMap((level) => (isObject(level) ? names.map((name) => level[name]) : []))
      .filter((value) => value !== undefined && value !== null);
  const field = (...names: string[]): unknown => fields(...names)[0];
  const text = (...names: string[]): string | undefined => {
    const value = field(...names);
    if (value === undefined || typeof value === 'string') return value;
    throw invalid(`"${names[0] ?? ''}" must be a string.`);
  };

  const said = fields('behavior', 'permissionDecision', 'decision').map(decisionOf);
  const decision = STRICTEST_FIRST.find((each) => said.includes(each));
  if (said.length > 0 && !said[0] && decision !== 'block')
    throw invalid('"decision" must be block, ask or allow.');
  const updatedInput = field('updatedInput');
  if (updatedInput !== undefined && !isObject(updatedInput)) {
    throw invalid('"updatedInput" must be an object that holds all of the arguments.');
  }
  const reason =
    text('reason', 'permissionDecisionReason', 'stopReason') ?? at(permission, 'message');
  return withoutUnset({
    decision,
    reason: typeof reason === 'string' && reason.trim() ? reason : undefined,
    updatedInput,
    updatedOutput: field('updatedOutput', 'updatedToolOutput', 'updatedMCPToolOutput'),
    additionalContext: text('additionalContext'),
    systemMessage: [json, specific].map((level) => textAt(level, 'systemMessage')).find(Boolean),
    result: json.result,
    continue: json.continue === false ? false : undefined,
  });
}

export function decisionOf(word: unknown): Decision | undefined {
  return DECISIONS.get(typeof word === 'string' ? word.toLowerCase() : word);
}

export function invalid(message: string): StepFailure {
  return new StepFailure(message, { code: 'ANSWER_INVALID' });
}
