import { CodedError } from '../../src/base/codes';
import { textOfFile } from '../../src/base/file-stats';
import { scriptsOf } from '../../src/config/hook-code';
import { noteOn } from '../../src/git/aside/notes';
import type { HookAnswer } from '../../src/model/answers/answer';
import { isAgentName } from '../../src/model/hooks/agent-runners';
import type { ActionOf } from '../../src/model/hooks/actions';
import type { Hook } from '../../src/model/hooks/hook';
import type { RunnerChoices } from '../../src/model/hooks/runners';
import { REDACTED } from '../../src/redaction/stream';
import { invalid } from '../answers/answer-fields';
import { JudgedBefore, filesNamedIn } from '../answers/judged-before';
import { withApprovedPrompt } from '../approved-file';
import type { OutputCollector } from '../output';
import { askAgent } from '../runners/agents/ask-agent';
import { askCommand } from '../runners/command';
import { keepingSecrets } from '../runners/keep-secrets';
import { converse } from '../runners/models/conversation';
import { editorModel } from '../runners/models/editor';
import { openAiModel } from '../runners/models/openai';
import { Preview } from '../runners/preview';
import { mayWriteDuring, StepFailure, type PromptRun } from '../step';
import type { ActionRun } from './action-run';
import { askedOf, instructionsFor, schemaFor } from './asked-answer';
import { renderForJudge } from './judge-prompt';
import { takeAnswer } from './read-answer';
import { readTemplate, renderPrompt, sourcesOf, type PromptSources } from './render-prompt';

const MARKER_NOTE = `\n\n(${REDACTED} stands for a secret that was removed from this message. The files still hold the real value: never write the placeholder into one.)`;

const AT_NOTE =
  '\n\n(A backslash was added before each at sign in this message. It is no part of the text.)';

const JUDGED_BEFORE = '(The same content was judged before, so the model was not asked again.)';

interface Prepared {
  prompt: string;
  /** Why its end was withheld, if it was. */
  withheld?: string;
  /** Set for a judge whose prompt holds all that it judges: the hook's own part of that. */
  rules?: string;
  /** As in `JudgePrompt`. */
  unseen?: string[];
}

export async function runPrompt(action: ActionOf<'prompt'>, run: ActionRun): Promise<HookAnswer> {
  const { hook, runners, overLimit } = run.plan;
  const runner = runners[run.index];
  const startedAt = Date.now();
  const sources = { ...sourcesOf(run), hook, base: run.processOptions.base };
  const approved = await withApprovedPrompt(action, run);
  const { prompt, withheld, rules, unseen = [] } = await preparePrompt(approved, runner, sources);
  const asked = askedOf(hook);
  const send = (output: OutputCollector): Promise<void> => {
    if (overLimit) throw new StepFailure(overLimit.reason, { code: overLimit.code, isSkip: true });
    const preview = new Preview(run.startPrompt(prompt, withheld));
    const own = { preview, output, startedAt, schema: asked && schemaFor(asked) };
    return sendPrompt(prompt, runner, { ...run, ...own, access: action.access });
  };
  if (!asked) return send(run.output).then(() => ({}));

  const [systemMessage] = noteOn(
    unseen,
    (names) => `The judge "${hook.id}" was not shown what changed in ${names}, as that is no text.`,
  );
  const note = systemMessage === undefined ? {} : { systemMessage };
  const memory = rules === undefined ? undefined : memoryOf(prompt, rules, run);
  const earlier = memory?.read();
  if (earlier !== undefined) {
    run.output.add(JUDGED_BEFORE);
    return { ...takeAnswer(earlier, prompt, asked, run), ...note };
  }
  const printed = run.output.sibling();
  try {
    await send(printed);
    if (!printed.isWhole)
      throw invalid('A part of the answer was cut out or withheld. Ask for a shorter one.');
    const answer = takeAnswer(printed.text(), prompt, asked, run);
    memory?.keep(printed.text());
    return { ...answer, ...note };
  } catch (error) {
    run.output.append(printed);
    throw error;
  }
}

function memoryOf(prompt: string, rules: string, run: ActionRun): JudgedBefore | undefined {
  const { judgements, runners, hook } = run.plan;
  if (judgements === undefined) return undefined;
  const runner = runners[run.index];
  const scripts = runner && 'command' in runner ? scriptsOf({ ...hook, steps: [runner] }) : [];
  const named = filesNamedIn(rules, run.event.context.workspaceFolder);
  // A call may run a script that has changed since it was judged.
  const { event } = run;
  const called =
    'tool_input' in event ? filesNamedIn(JSON.stringify(event.tool_input), event.cwd) : [];
  const texts = [...scripts, ...named, ...called].map(textOfFile);
  return new JudgedBefore(judgements, [prompt, runner, hook.env, hook.cwd, texts]);
}

/** Its `prompt` is the exact text that the runner is to get. */
export async function preparePrompt(
  action: ActionOf<'prompt'>,
  runner: RunnerChoices[number],
  sources: PromptSources & { hook: Hook; base: string },
): Promise<Prepared> {
  const template = await readTemplate(action, sources.base);
  const judged = sources.hook.judge ? await renderForJudge(template, sources) : undefined;
  const redaction = sources.redactor.redactOrWithhold(
    judged?.text ?? (await renderPrompt(template, sources)),
  );
  if (judged && redaction.withheld !== undefined)
    throw new CodedError(
      'TEXT_WITHHELD',
      `The judge cannot be shown all that it is to judge: ${redaction.withheld}. Narrow your "secretPatterns".`,
    );
  const asked = askedOf(sources.hook);
  let prompt = asked ? `${redaction.text.trimEnd()}\n\n${instructionsFor(asked)}` : redaction.text;
  if (runner && 'type' in runner && isAgentName(runner.type)) {
    // An agent takes a leading slash for one of its commands. Only the hook's author may give one.
    if (/^\s*\//.test(prompt) && !/^\s*\//.test(template)) prompt = `Input:\n${prompt}`;
    // It would attach each file that is named after an `@`, past every hook, and has no switch for that.
    if (runner.type === 'gemini' && prompt.includes('@'))
      prompt = prompt.replaceAll('@', '\\@') + AT_NOTE;
    if (action.access === 'edit' && prompt.includes(REDACTED)) prompt += MARKER_NOTE;
  }
  return {
    prompt,
    withheld: redaction.withheld,
    rules: judged?.isWhole ? template : undefined,
    unseen: judged?.unseen,
  };
}

async function sendPrompt(
  prompt: string,
  runner: RunnerChoices[number],
  run: PromptRun,
): Promise<void> {
  if (!runner || 'code' in runner) {
    throw new StepFailure(runner?.reason ?? 'No runner.', { code: 'NO_RUNNER', isSkip: true });
  }
  switch (runner.type) {
    case 'editor':
      return converse(editorModel(runner, run), prompt, runner, run);
    case 'openai':
      return converse(openAiModel(runner, run), prompt, runner, run);
    case 'command':
      return keepingSecrets(prompt, run, () =>
        mayWriteDuring(run, () =>
          askCommand(runner.command, prompt, { ...run, shell: runner.shell }),
        ),
      );
    default:
      return keepingSecrets(prompt, run, () => askAgent(runner, prompt, run));
  }
}
