import { inspect } from 'node:util';
import { CodedError, messageOf, type Cause } from '../src/base/codes';
import type { Link } from '../src/base/rpc';
import { applyAnswer, type HookAnswer } from '../src/model/answers/answer';
import { mergeAnswers } from '../src/model/answers/merge-answers';
import type { EditorProblem } from '../src/model/contracts/editor-bridge';
import {
  MAX_LIVE_OUTPUT,
  type AttemptPlan,
  type EngineSide,
} from '../src/model/contracts/engine-worker';
import { eventAsHanded } from '../src/model/events/imported-event';
import { traitsOfAction, type Step } from '../src/model/hooks/actions';
import { intoCheckout, outOfCheckout } from '../src/model/runs/checkout';
import type { Outcome, Resume } from '../src/model/runs/live-run';
import type { Redactor } from '../src/redaction/redactor';
import { readCall } from '../src/shell/read-call';
import { perform } from './actions';
import type { ActionRun } from './actions/action-run';
import { callFiles } from './call-files';
import { asCursorsEvent } from './cursor-script';
import { fileFinder } from './findings/file-finder';
import { hasFindings, worstOf } from './findings/finding';
import { readProblems } from './findings/read-problems';
import type { ModuleHost } from './modules/module-host';
import { answerOfUnseen, causeOfNoFiles, needsFiles } from './no-files';
import { OutputCollector } from './output';
import { resolveProcessOptions, type ProcessOptions } from './process/process-options';
import { mayWriteDuring, StepFailure } from './step';
import { Variables } from './variables';
import { withReading } from './with-reading';

/** How much output the engine holds in case this worker has to be terminated. */
const MAX_REPORTED = 16 * 1024;

type Failure = Omit<Exclude<Outcome, { status: 'succeeded' }>, 'output'>;

/** The event as one step gets it. */
interface View extends Pick<AttemptPlan, 'event' | 'filesDoubt'> {
  variables: Variables;
}

interface WorkerTools {
  env: NodeJS.ProcessEnv;
  engine: Link<EngineSide>;
  redactor: Redactor;
  modules: () => ModuleHost;
  signal: AbortSignal;
}

/** One attempt at a hook's steps. After a failure only `"if": "failed"` steps run, and it stands. */
export class Steps {
  private prompt: string | undefined;
  private reported = 0;
  /** Undefined until a step has said what it found, even if that is nothing. */
  private findings: EditorProblem[] | undefined;
  /** The output of the steps that have ended, of the present one, and of its model's preview. */
  private shown: OutputCollector[] = [];

  constructor(
    private readonly plan: AttemptPlan,
    private readonly tools: WorkerTools,
  ) {}

  async run(): Promise<Outcome> {
    const { engine, redactor, signal } = this.tools;
    const { hook, resume: start = { step: 0, previousOutput: '' } } = this.plan;
    const total = new OutputCollector(redactor);
    let { previousOutput, answer = {} } = start;
    let failure: Failure | undefined;
    /** For each step that had its turn: why it was passed over, if it was. */
    const skips: (Cause | undefined)[] = [];

    for (const [index, step] of hook.steps.entries()) {
      if (signal.aborted || failure?.status === 'skipped' || answer.decision === 'block') break;
      if (index < start.step || (step.if === 'failed') !== (failure !== undefined)) continue;
      const here: Resume = { step: index, previousOutput, answer };
      if (index > start.step) {
        engine.tell('stepStarted', index, failure?.resume ?? here);
        this.report(previousOutput);
      }
      const output = new OutputCollector(redactor);
      this.shown = [total, output];
      const view = this.viewAfter(answer);
      const { skip, unseen } = this.checkFiles(index, view, output);
      skips.push(skip);
      const ran = skip ? Promise.resolve({}) : this.runStep(step, here, view, output);
      const said = await ran.catch((error: unknown) => {
        // The engine knows why it stopped the attempt, and gives that as the outcome.
        if (signal.aborted) return;
        const own = describeFailure(error, output, hook.steps.length > 1 ? index : undefined);
        if (failure) failure.reason += ` ${own.reason}`;
        failure ??= { ...own, resume: here };
      });
      if (said && !hook.background) answer = [said, unseen].reduce(mergeAnswers, answer);
      this.warnIfWithheld('output', output.withheld);
      if (!skip) previousOutput = output.text();
      total.append(output);
      this.shown = [total];
    }
    return {
      status: 'succeeded',
      ...(skips[0] && skips.every(Boolean) && { status: 'skipped', ...skips[0] }),
      ...failure,
      output: total.text(),
      prompt: this.prompt,
      problems: this.findings && worstOf(this.findings),
      answer: hook.background ? undefined : answer,
    } as Outcome;
  }

  outputSoFar(): string {
    const parts = this.shown.map((output) => output.latest(MAX_LIVE_OUTPUT)).filter(Boolean);
    return parts
      .reduce((text, part) => (/[^\n]/.test(text.slice(-1)) ? `${text}\n${part}` : text + part), '')
      .slice(-MAX_LIVE_OUTPUT);
  }

  /** For a step that needs files: why it cannot run, and what a gate answers for those that it misses. */
  private checkFiles(
    index: number,
    { event, variables, filesDoubt }: View,
    output: OutputCollector,
  ): { skip?: Cause; unseen: HookAnswer } {
    if (!needsFiles(this.plan, index)) return { unseen: {} };
    const skip = variables.files.length === 0 ? causeOfNoFiles(event, filesDoubt) : undefined;
    const note = skip?.reason ?? filesDoubt;
    if (note === undefined) return { unseen: {} };
    output.add(`${note}\n`);
    return { skip, unseen: answerOfUnseen(this.plan, event, filesDoubt) };
  }

  /** A gate's step resolves with its answer. */
  private async runStep(
    step: Step,
    at: Resume,
    { event, variables }: View,
    output: OutputCollector,
  ): Promise<HookAnswer> {
    const { hook, worktree, checkout } = this.plan;
    const { signal, env, engine, redactor, modules } = this.tools;
    const place = await resolveProcessOptions(hook, variables, env, worktree);
    const processOptions: ProcessOptions = {
      ...place,
      // An absolute `cwd` would lead back to the work tree.
      ...(checkout && { checkout, cwd: hook.cwd ? intoCheckout(checkout, place.cwd) : place.cwd }),
      openPipes: (pid) => engine.call('openPipes', pid).catch(() => undefined),
      witness: this.plan.tellsWrites
        ? {
            running: (program) => engine.tell('running', program),
            heard: (bytes) => engine.tell('heard', bytes),
          }
        : undefined,
    };
    const run: ActionRun = {
      event,
      handed: hook.cursorEvent
        ? await asCursorsEvent(hook.cursorEvent, event)
        : eventAsHanded(hook, event),
      variables: variables.from(processOptions.cwd),
      processOptions,
      output,
      signal,
      mayWrite: (isOn, time) => {
        if (this.plan.tellsWrites) engine.tell('mayWrite', isOn, time);
      },
      plan: this.plan,
      index: at.step,
      previousOutput: at.previousOutput,
      redactor,
      engine,
      modules,
      report: (text) => this.report(text),
      found: (findings) => this.found(findings),
      startPrompt: (prompt, withheld) => {
        this.prompt = prompt;
        this.warnIfWithheld('prompt', withheld);
        const previewed = output.sibling();
        this.shown.push(previewed);
        return previewed;
      },
    };
    const act = (): Promise<HookAnswer> => perform(step, run);
    try {
      return await (traitsOfAction(step).writes === 'any' ? mayWriteDuring(run, act) : act());
    } finally {
      if (step.type !== 'prompt' && hasFindings(hook) && !signal.aborted) {
        const findFile = fileFinder(this.plan, processOptions.cwd, 'tool');
        this.found(
          readProblems(output.text()).flatMap((problem) => {
            const file = findFile(problem.file);
            return file === undefined ? [] : { ...problem, file };
          }),
        );
      }
    }
  }

  private found(findings: EditorProblem[]): void {
    const { checkout } = this.plan;
    const lasting = findings.map((it) =>
      checkout ? { ...it, file: outOfCheckout(checkout, it.file) } : it,
    );
    this.findings = [...(this.findings ?? []), ...lasting];
  }

  /** An earlier step may have rewritten the call. */
  private viewAfter(answer: HookAnswer): View {
    const { hook, files, filesDoubt, toolName } = this.plan;
    const { signal } = this.tools;
    const applied = applyAnswer(this.plan.event, answer);
    if (!answer.updatedInput || !('tool_name' in applied))
      return { event: applied, variables: new Variables(applied, signal, files), filesDoubt };
    const reading = readCall({ ...applied, tool_name: toolName ?? applied.tool_name });
    const own = callFiles(hook, applied, reading, { bases: [applied.context.workspaceFolder] });
    const event = withReading({ ...applied, files: own.shown }, reading);
    return {
      event,
      variables: new Variables(event, signal, own.files),
      filesDoubt: own.filesDoubt,
    };
  }

  private report(text: string): void {
    const part = text.slice(0, MAX_REPORTED - this.reported);
    this.reported += part.length;
    if (part) this.tools.engine.tell('printed', part);
  }

  private warnIfWithheld(what: string, why: string | undefined): void {
    if (why === undefined) return;
    const reason = `The end of the ${what} was withheld: ${why}. Narrow your "secretPatterns".`;
    this.tools.engine.tell('warn', { code: 'TEXT_WITHHELD', reason });
  }
}

function describeFailure(error: unknown, output: OutputCollector, step?: number): Failure {
  const prefix = step === undefined ? '' : `Step ${step + 1}: `;
  if (error instanceof StepFailure) {
    const { code = 'HOOK_FAILED', isSkip, ...policy } = error.details;
    return {
      status: isSkip ? 'skipped' : 'failed',
      code,
      reason: prefix + error.message,
      ...policy,
    };
  }
  if (error instanceof CodedError) {
    return {
      status: 'failed',
      code: error.code,
      reason: prefix + error.message,
      isPermanent: true,
    };
  }
  // Nothing may be shortened or folded before it is redacted.
  const unabridged = { maxStringLength: null, maxArrayLength: null, breakLength: Infinity };
  output.add(`${inspect(error, unabridged)}\n`);
  const message = output.sibling();
  message.add(messageOf(error));
  const [firstLine = ''] = message.text().slice(0, 500).split('\n');
  return { status: 'failed', code: 'HOOK_FAILED', reason: prefix + firstLine };
}
