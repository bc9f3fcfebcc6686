import type { HookAnswer } from '../../src/model/answers/answer';
import { joinContext } from '../../src/model/answers/join-context';
import { mergeAnswers, withoutUnset } from '../../src/model/answers/merge-answers';
import type { ActionOf, Command } from '../../src/model/hooks/actions';
import { gateOf } from '../../src/model/triggers';
import { AnswerReader } from '../answers/answer-reader';
import { answerOfExit, collectorsFor, textOfPrinted } from '../answers/exit-answer';
import { requireApprovedCode } from '../approved-file';
import { fromCursorsAnswer } from '../cursor-script';
import { requireUtf8 } from '../matched-files';
import { both, type OutputStream } from '../output';
import { batchesOf, takesFiles } from '../process/batches';
import { buildCommandLine } from '../process/command-line';
import { placeCommand } from '../process/own-scripts';
import { requireSuccess, runProcess, type Exit } from '../process/run-process';
import type { StepRun } from '../step';
import type { ActionRun } from './action-run';

export async function runCommand(
  { command, shell }: ActionOf<'command'>,
  run: ActionRun,
): Promise<HookAnswer> {
  const step = { ...run, shell };
  if (!run.plan.hook.background) return askGate(command, step);
  await requireApprovedCode(step);
  const exits: Exit[] = [];
  for (const call of callsOf(command, step))
    exits.push(await execute(command, call, run.output.open(), run.output.open()));
  for (const exit of exits) requireSuccess(exit, 'The command');
  return {};
}

/** A block does not end the calls, so that a linter reports on all the files. */
async function askGate(command: Command, step: StepRun): Promise<HookAnswer> {
  let answer: HookAnswer | undefined;
  const calls = callsOf(command, step);
  for (const call of calls) {
    const said = await askOnce(command, call, calls.length).catch((error: unknown): HookAnswer => {
      // A failure may count as no objection, and must not take the place of one.
      if (answer?.decision === 'block' && !step.signal.aborted) return {};
      throw error;
    });
    // In git, the reason of a later block holds the output of the earlier calls too.
    const isWhole = gateOf(step.event.hook_event_name)?.anyExitBlocks;
    const earlier = !isWhole && answer?.decision === 'block' ? answer.reason : undefined;
    const reason = said.decision === 'block' && joinContext(...new Set([earlier, said.reason]));
    answer = answer ? { ...mergeAnswers(answer, said), ...(reason && { reason }) } : said;
  }
  return answer ?? {};
}

/** One call as a rule, and several for more files than a command line holds. */
function callsOf(command: Command, step: StepRun): StepRun[] {
  const { variables, plan } = step;
  if (!plan.hook.variables || !takesFiles(command)) return [step];
  return batchesOf(command, requireUtf8(variables.files)).map((batch) => ({
    ...step,
    variables: variables.withFiles(batch),
  }));
}

/** The answer is read from a copy of stdout that is not redacted. */
async function askOnce(command: Command, step: StepRun, calls: number): Promise<HookAnswer> {
  const { event, output, plan } = step;
  const { textIsContext, cursorEvent } = plan.hook;
  const translate = cursorEvent === undefined ? undefined : fromCursorsAnswer(event);
  const reader = new AnswerReader(event, textIsContext ? 'context' : 'text', translate);
  const printed = collectorsFor(step);
  const exit = await execute(
    command,
    step,
    both(output.open(), reader, ...(printed.stdout ? [printed.stdout.open()] : [])),
    both(output.open(), printed.stderr.open()),
  );
  const ofExit = answerOfExit(exit.code, step, printed, { said: reader.said, calls });
  if (ofExit) return ofExit;
  requireSuccess(exit, 'The command');
  const answer = reader.answer();
  if (!printed.stdout || !reader.isContext) return answer;
  return withoutUnset({ ...answer, additionalContext: textOfPrinted(printed) });
}

async function execute(
  command: Command,
  step: StepRun,
  stdout: OutputStream,
  stderr: OutputStream,
): Promise<Exit> {
  const { handed, variables, signal, plan } = step;
  const [placed, processOptions] = placeCommand(command, step);
  const line = await buildCommandLine(
    placed,
    plan.hook.variables ? variables : undefined,
    step.shell,
  );
  return runProcess(line, {
    processOptions,
    input: `${JSON.stringify(handed)}\n`,
    stdout,
    stderr,
    signal,
  });
}
