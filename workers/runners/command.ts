import type { Command } from '../../src/model/hooks/actions';
import { buildCommandLine } from '../process/command-line';
import { placeCommand } from '../process/own-scripts';
import { requireSuccess, runProcess } from '../process/run-process';
import type { StepRun } from '../step';

/** Model CLIs draw their progress on stderr, so it joins the output only on a failure. */
export async function askCommand(command: Command, prompt: string, step: StepRun): Promise<void> {
  const { variables, output, signal } = step;
  const [placed, processOptions] = placeCommand(command, step);
  const errors = output.sibling();
  const line = await buildCommandLine(placed, variables, step.shell);
  const exit = await runProcess(line, {
    processOptions,
    input: prompt,
    stdout: output.open(),
    stderr: errors.open(),
    signal,
  });
  if (exit.code !== 0) output.append(errors);
  const isMissing = exit.code === 126 || exit.code === 127;
  requireSuccess(exit, 'The runner', isMissing ? 'RUNNER_UNAVAILABLE' : undefined);
}
