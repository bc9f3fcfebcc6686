import type { HookAnswer } from '../../src/model/answers/answer';
import { isAgentName } from '../../src/model/hooks/agent-runners';
import type { ActionOf } from '../../src/model/hooks/actions';
import type { RunnerChoices } from '../../src/model/hooks/runners';
import { REDACTED } from '../../src/redaction/stream';
import { withApprovedPrompt } from '../approved-file';
import { askAgent } from '../runners/agents/ask-agent';
import { askCommand } from '../runners/command';
import { keepingSecrets } from '../runners/keep-secrets';
import { converse } from '../runners/models/conversation';
import { editorModel } from '../runners/models/editor';
import { openAiModel } from '../runners/models/openai';
import { Preview } from '../runners/preview';
import { mayWriteDuring, StepFailure, type PromptRun } from '../step';
import type { ActionRun } from './action-run';
import { readTemplate, renderPrompt, sourcesOf, type PromptSources } from './render-prompt';

const MARKER_NOTE = `\n\n(${REDACTED} stands for a secret that was removed from this message. The files still hold the real value: never write the placeholder into one.)`;

const AT_NOTE =
  '\n\n(A backslash was added before each at sign in this message. It is no part of the text.)';

export async function runPrompt(action: ActionOf<'prompt'>, run: ActionRun): Promise<HookAnswer> {
  const runner = run.plan.runners[run.index];
  const startedAt = Date.now();
  const sources = { ...sourcesOf(run), base: run.processOptions.base };
  const approved = await withApprovedPrompt(action, run);
  const { prompt, withheld } = await preparePrompt(approved, runner, sources);
  const preview = new Preview(run.startPrompt(prompt, withheld));
  await sendPrompt(prompt, runner, { ...run, preview, access: action.access, startedAt });
  return {};
}

/** The exact text that the runner is to get, and why its end was withheld, if it was. */
export async function preparePrompt(
  action: ActionOf<'prompt'>,
  runner: RunnerChoices[number],
  sources: PromptSources & { base: string },
): Promise<{ prompt: string; withheld?: string }> {
  const template = await readTemplate(action, sources.base);
  const redaction = sources.redactor.redactOrWithhold(await renderPrompt(template, sources));
  let prompt = redaction.text;
  if (runner && 'type' in runner && isAgentName(runner.type)) {
    // An agent takes a leading slash for one of its commands. Only the hook's author may give one.
    if (/^\s*\//.test(prompt) && !/^\s*\//.test(template)) prompt = `Input:\n${prompt}`;
    // It would attach each file that is named after an `@`, past every hook, and has no switch for that.
    if (runner.type === 'gemini' && prompt.includes('@'))
      prompt = prompt.replaceAll('@', '\\@') + AT_NOTE;
    if (action.access === 'edit' && prompt.includes(REDACTED)) prompt += MARKER_NOTE;
  }
  return { prompt, withheld: redaction.withheld };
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
