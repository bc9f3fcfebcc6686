// What we add to a prompt whose answer is read: a judge's, or one with `"output": "problems"`.
import type { Decision } from '../../src/model/answers/answer';
import type { Hook } from '../../src/model/hooks/hook';
import { gateOf } from '../../src/model/triggers';
import { WORST_FIRST } from '../findings/finding';

export interface Asked {
  /** Those that a judge may give. Empty for any other prompt. */
  decisions: Decision[];
  wantsFindings: boolean;
}

const MEANINGS: Record<Decision, string> = {
  allow: 'if you have no objection',
  block: 'if you object',
  ask: 'if a person should decide',
};

/** Undefined for a prompt whose answer is only shown. */
export function askedOf({ judge, output, trigger }: Hook): Asked | undefined {
  const canAsk = gateOf(trigger)?.takes.some((it) => it === 'ask' || it === 'grant');
  const decisions: Decision[] = judge
    ? ['allow', 'block', ...(canAsk ? ['ask' as const] : [])]
    : [];
  const wantsFindings = output === 'problems';
  return judge || wantsFindings ? { decisions, wantsFindings } : undefined;
}

/** It has no example, which a runner that repeats its prompt would pass off as an answer. */
export function instructionsFor({ decisions, wantsFindings }: Asked): string {
  const choices = decisions.map((decision) => `"${decision}" ${MEANINGS[decision]}`).join(', or ');
  return [
    'Answer with one JSON object. Its keys are:',
    ...(decisions.length > 0
      ? [
          `- "decision", which is ${choices}.`,
          '- "reason", a few sentences on why. If you object, say what has to change.',
        ]
      : []),
    ...(wantsFindings
      ? [
          '- "findings", a list that is empty if you have none. Each is an object with "file" (its path from the project\'s folder), "line" (its number in the file as it is now, from 1), "severity" ("error", "warning" or "information") and "message".',
        ]
      : []),
  ].join('\n');
}

/** For a runner that has structured output. */
export function schemaFor({ decisions, wantsFindings }: Asked): object {
  const text = { type: 'string' };
  const severity = { ...text, enum: WORST_FIRST };
  const finding = objectOf({ file: text, line: { type: 'integer' }, severity, message: text });
  return objectOf({
    ...(decisions.length > 0 && { decision: { ...text, enum: decisions }, reason: text }),
    ...(wantsFindings && { findings: { type: 'array', items: finding } }),
  });
}

function objectOf(properties: object): object {
  return {
    type: 'object',
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
}
