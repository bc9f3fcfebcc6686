import { appendFileSync } from 'node:fs';
import type { Command } from 'commander';
import { CodedError, messageOf } from '../../base/codes';
import { printable } from '../../model/runs/log';
import { saveBaseline } from '../bench/baseline';
import { pathInProject, sampleCount, withoutEnding } from '../bench/flags';
import { answerStartRequest } from '../bench/one-start';
import { writeOut } from '../bench/outputs';
import { planBench, type BenchFlags } from '../bench/plan';
import { markdownOf, printReport } from '../bench/report';
import { runBench } from '../bench/run-bench';
import { START_COMMAND } from '../bench/starts';
import { EXIT } from '../exit';
import { withWorkerFlags } from '../flags';
import { printJson } from '../print';
import { onInterrupt } from '../signals';

export function defineBench(program: Command): void {
  const command = program
    .command('bench')
    .description('check that your hooks load and enqueue within the budgets; none of them runs')
    .option('--hooks <file>', "the hook file to measure, instead of the workspace's")
    .option(
      '--file <path>',
      'the relative path whose save is timed (default: the one that most hooks match)',
      pathInProject,
    )
    .option('--samples <count>', 'how many first starts to time', sampleCount, 10)
    .option('--out <path>', 'write the result to <path>.json and <path>.md', withoutEnding)
    .option('--save-baseline <file>', 'keep the result in this new file')
    .option('--baseline <file>', 'fail if slower than the result in this file')
    .option('--json', 'print the result as JSON');
  withWorkerFlags(command).action(async () => {
    const stop = new AbortController();
    const interrupts = onInterrupt(() => stop.abort());
    try {
      process.exitCode = (await bench(command, stop.signal)) ? EXIT.fine : EXIT.failed;
    } catch (error) {
      // Whatever went wrong, CI must not take it for a broken budget.
      process.exitCode = stop.signal.aborted ? EXIT.interrupted : EXIT.usage;
      const lead = error instanceof CodedError ? error.code : 'The bench could not finish:';
      if (!stop.signal.aborted) console.error(printable(`${lead} ${messageOf(error)}`));
    } finally {
      interrupts.dispose();
    }
  });
  program.command(START_COMMAND, { hidden: true }).action(() => {
    if (!process.send)
      throw new CodedError('USAGE', 'This is a part of "agent-hooks bench". Run that.');
    answerStartRequest();
  });
}

/** Resolves with whether it passed. */
async function bench(command: Command, signal: AbortSignal): Promise<boolean> {
  const flags = command.optsWithGlobals<BenchFlags>();
  const plan = await planBench(flags);
  console.error(`Timing ${2 * flags.samples} starts…`);
  const result = await runBench(plan, flags.samples, signal);
  if (flags.json) printJson(result);
  else printReport(result);
  if (flags.out !== undefined) writeOut(flags.out, result);
  if (plan.stepSummary !== undefined) appendFileSync(plan.stepSummary, `\n${markdownOf(result)}`);
  if (flags.saveBaseline !== undefined) {
    saveBaseline(flags.saveBaseline, result);
    console.error(printable(`Saved the baseline ${flags.saveBaseline}`));
  }
  return result.hasPassed;
}
