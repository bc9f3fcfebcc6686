import { resolve } from 'node:path';
import { isObject } from '../../src/base/json';
import type { HookAnswer } from '../../src/model/answers/answer';
import { mergeAnswers } from '../../src/model/answers/merge-answers';
import type { ActionOf } from '../../src/model/hooks/actions';
import { invalid } from '../answers/answer-fields';
import { AnswerReader, objectionIn } from '../answers/answer-reader';
import { answerOfExit, collectorsFor, textOfPrinted } from '../answers/exit-answer';
import { approvedPathOf } from '../approved-code';
import { requireApproved, requireApprovedCode } from '../approved-file';
import { requireUtf8 } from '../matched-files';
import type { ModuleEnd } from '../modules/module-host';
import { both, type OutputCollector, type OutputStream } from '../output';
import { StepFailure } from '../step';
import type { ActionRun } from './action-run';

export async function runModule(
  { module }: ActionOf<'module'>,
  run: ActionRun,
): Promise<HookAnswer> {
  const { plan, event, processOptions } = run;
  if ('repository_root' in event) requireUtf8(plan.files);
  const path = resolve(processOptions.base, module);
  const { base, code } = processOptions;
  if (!plan.hook.background) return askModule(approvedPathOf(path, { base, code }) ?? path, run);
  await Promise.all([requireApproved(path, run), requireApprovedCode(run, path)]);
  const [stdout, stderr] = [consoleOf(run), consoleOf(run)];
  requireSuccess(await run.modules().run(path, { ...run, stdout, stderr }));
  return {};
}

/** A module may also answer as a script does: by what it prints, and by its exit code. */
async function askModule(path: string, step: ActionRun): Promise<HookAnswer> {
  const printed = new AnswerReader(step.event, 'log');
  const texts = collectorsFor(step);
  const end = await step.modules().run(path, {
    ...step,
    stdout: both(consoleOf(step), printed, ...(texts.stdout ? [openOnWrite(texts.stdout)] : [])),
    stderr: both(consoleOf(step), openOnWrite(texts.stderr)),
  });
  const returned = readerOf(end.value, step);
  const said = mergeAnswers(printed.said, returned?.said ?? {});
  if (returned?.isContext) texts.stdout?.add(String(end.value));
  const ofExit = answerOfExit(end.exitCode, step, texts, { said });
  if (ofExit) return ofExit;
  requireSuccess(end);
  const answer = answerOf(end, printed, returned);
  const isText = Object.keys(printed.said).length === 0 && (returned?.isContext ?? true);
  const additionalContext = texts.stdout && isText ? textOfPrinted(texts) : undefined;
  return additionalContext ? { ...answer, additionalContext } : answer;
}

function answerOf(
  { value }: ModuleEnd,
  printed: AnswerReader,
  returned?: AnswerReader,
): HookAnswer {
  if (value === undefined || value === null) return printed.answer();
  if (!returned)
    throw invalid('It must return an object such as { decision: "block" }, or nothing.');
  const answer = returned.answer();
  if (Object.keys(answer).length === 0) return printed.answer();
  const objection = objectionIn(printed.said);
  return objection ? mergeAnswers(answer, objection) : answer;
}

function readerOf(value: unknown, { event, plan }: ActionRun): AnswerReader | undefined {
  if (typeof value !== 'string' && !isObject(value)) return undefined;
  const isText = typeof value === 'string';
  const reader = new AnswerReader(event, isText && plan.hook.textIsContext ? 'context' : 'text');
  reader.write(isText ? value : JSON.stringify(value));
  reader.end();
  return reader;
}

function requireSuccess({ exitCode, hasCalledExit }: ModuleEnd): void {
  if (hasCalledExit) {
    throw new StepFailure(
      `The module called process.exit(${exitCode}). Return to succeed, or throw to fail.`,
    );
  }
  if (exitCode !== 0) throw new StepFailure(`The module exited with code ${exitCode}.`);
}

function consoleOf({ output, report }: ActionRun): OutputStream {
  return openOnWrite(output, report);
}

/** Most modules print nothing, and are spared the cost of a redaction stream. */
function openOnWrite(output: OutputCollector, tap?: ActionRun['report']): OutputStream {
  let stream: OutputStream | undefined;
  return { write: (chunk) => (stream ??= output.open(tap)).write(chunk), end: () => stream?.end() };
}
