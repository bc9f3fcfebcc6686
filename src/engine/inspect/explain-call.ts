import { messageOf } from '../../base/codes';
import { withoutStaleGrant } from '../../gates/failure-policy';
import type { MissingGates } from '../../model/contracts/gate-calls';
import type { Explanation } from '../../model/contracts/engine-questions';
import type { Redactor } from '../../redaction/redactor';
import { REDACTED } from '../../redaction/stream';
import { describeReading, type CallReading } from '../../shell/read-call';
import type { RuleCall, Rules } from '../rules/rules';

type Shown = Pick<Explanation, 'commands' | 'reads' | 'writes' | 'unreadable'>;

/** What a call would run, read and write, fit to be shown. */
export function showReading(reading: CallReading, redactor: Redactor): Shown {
  const { commands, reads, writes, unreadable } = describeReading(reading);
  // The flag in front may be all that marks a secret, and any word may be taken for a path.
  const secrets = commands.flatMap(({ program, args }) => {
    const line = [program, ...args].join(' ');
    return redactor.spans(line).map(({ start, end }) => line.slice(start, end));
  });
  const redact = (text: string): string =>
    redactor.redact(secrets.reduce((left, secret) => left.replaceAll(secret, REDACTED), text));
  return {
    commands: commands.map((command) => {
      const [program = '', ...args] = redactWords([command.program, ...command.args], redactor);
      return { ...command, program, args, cwd: redact(command.cwd) };
    }),
    reads: reads.map(redact),
    writes: writes.map(redact),
    unreadable: unreadable && redact(unreadable),
  };
}

export async function showAnswer(
  rules: Rules,
  call: RuleCall,
  missing: MissingGates[],
): Promise<Explanation['answer']> {
  const own = await rules.answer(call).catch((error: unknown) => {
    throw new Error(call.redactor().redact(messageOf(error)));
  });
  const { decision, reason, updatedOutput } = withoutStaleGrant(own, call.hook, missing);
  return {
    decision: decision ?? (updatedOutput === undefined ? 'pass' : 'rewrite'),
    reason: reason && call.redactor().redact(reason),
  };
}

/** The words are searched as one line, and each loses its own part of what is found. */
function redactWords(words: string[], redactor: Redactor): string[] {
  const spans = redactor.spans(words.join(' '));
  let start = 0;
  return words.map((word) => {
    const [from, to] = [start, start + word.length];
    start = to + 1;
    const inside = spans.filter((span) => span.start < to && span.end > from);
    const hidden = inside.reduceRight(
      (text, span) =>
        text.slice(0, Math.max(0, span.start - from)) + REDACTED + text.slice(span.end - from),
      word,
    );
    return inside.length > 0 ? hidden : redactor.redact(word);
  });
}
