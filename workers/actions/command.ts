import type { HookAnswer } from '../../src/model/answers/answer';
import { mergeAnswers } from '../../src/model/answers/merge-answers';
import type { ActionOf, Command } from '../../src/model/hooks/actions';
import { AnswerReader } from '../answers/answer-reader';
import { answerOfExit } from '../answers/exit-answer';
import { requireApprovedCode } from '../approved-file';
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
  for (const call of callsOf(command, step)) {
    const said = await askOnce(command, call).catch((error: unknown): HookAnswer => {
      // A failure may count as no objection, and must not take the place of one.
      if (answer?.decision === 'block' && !step.signal.aborted) return {};
      throw error;
    });
    // The reason of a later block holds the output of the earlier calls too.
    const reason = said.decision === 'block' && said.reason;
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
async function askOnce(command: Command, step: StepRun): Promise<HookAnswer> {
  const { event, output, plan } = step;
  const reader = new AnswerReader(event, plan.hook.textIsContext ? 'context' : 'text');
  const errors = output.sibling();
  const exit = await execute(
    command,
    step,
    both(output.open(), reader),
    both(output.open(), errors.open()),
  );
  const blocked = answerOfExit(exit.code, step, errors, reader.said);
  if (blocked) return blocked;
  requireSuccess(exit, 'The command');
  return reader.answer();
}

async function execute(
  command: Command,
  step: StepRun,
  stdout: OutputStream,
  stderr: OutputStream,
): Promise<Exit> {
  const { handed, variables, signal, plan } = step;
  const [placed, processOptions] = placeCommand(command, step.processOptions);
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
