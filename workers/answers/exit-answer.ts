import type { HookAnswer } from '../../src/model/answers/answer';
import { joinContext } from '../../src/model/answers/join-context';
import { withoutUnset } from '../../src/model/answers/merge-answers';
import { fitted, MAX_REPORT, tellsAllOutput } from '../../src/model/answers/printed-context';
import { gateOf } from '../../src/model/triggers';
import type { OutputCollector } from '../output';
import type { StepRun } from '../step';

const BLOCKING_EXIT = 2;
/** From here on, a shell's codes say that a program could not be run, or was killed. */
const FIRST_SHELL_CODE = 126;

/** What one call of a gate has printed. `stdout` is collected only if the agent is to get it. */
export interface Printed {
  stdout?: OutputCollector;
  stderr: OutputCollector;
}

export function collectorsFor({ output, plan }: StepRun): Printed {
  const stdout = tellsAllOutput(plan.hook) ? output.sibling() : undefined;
  return { stdout, stderr: output.sibling() };
}

export function textOfPrinted({ stdout, stderr }: Printed): string | undefined {
  return joinContext(stdout?.text().trim(), stderr.text().trim());
}

/**
 * What a gate's exit code stands for: a block, or a report for the agent. Undefined for a success or a
 * failure. `said` is from its stdout, and `calls` is how many calls of it share the agent's room for context.
 */
export function answerOfExit(
  code: number | null,
  step: StepRun,
  printed: Printed,
  { said, calls = 1 }: { said: HookAnswer; calls?: number },
): HookAnswer | undefined {
  const { event, output, signal, plan } = step;
  const { anyExitBlocks, block } = gateOf(event.hook_event_name) ?? {};
  if (signal.aborted || !code) return undefined;
  const { systemMessage } = said;
  if (!printed.stdout || (code === BLOCKING_EXIT && said.decision === 'block')) {
    if (!anyExitBlocks && code !== BLOCKING_EXIT) return undefined;
    const reason = (anyExitBlocks ? output : printed.stderr).text().trim() || said.reason;
    return withoutUnset({ decision: 'block', reason, systemMessage });
  }
  const whole = textOfPrinted(printed);
  const text = whole && fitted(whole, Math.floor(MAX_REPORT / calls));
  if (code === BLOCKING_EXIT && (block === 'refuse' || block === 'goOn'))
    return withoutUnset({ decision: 'block', reason: text, systemMessage });
  // Where an action can be refused, a guard that has crashed looks the same as a linter that objects.
  const { id, onError, steps } = plan.hook;
  const awaitsFailure = onError === 'block' || steps.some((each) => each.if === 'failed');
  if (!text || code >= FIRST_SHELL_CODE || block === 'refuse' || awaitsFailure) return undefined;
  return { additionalContext: `The hook "${id}" exited with code ${code}:\n${text}` };
}
