import type { ChatMessage, ChatReply, ChatRequest } from '../../../src/model/chat';
import { REDACTED } from '../../../src/redaction/stream';
import { StepFailure, type PromptRun } from '../../step';
import { FileTools } from '../../tools/file-tools';
import { reportRefusals } from '../refusals';

export type Model = (request: ChatRequest) => Promise<ChatReply>;

const INSTRUCTIONS = `You are run in the background by a hook in a software project, so nobody can answer questions. Use the tools if you need the project's files; paths are relative to its folder. ${REDACTED} stands for a secret that is still in the file: never write it, and edit around it. End with your answer, or a short account of what you changed.`;

/** Lets a model call the file tools until it answers. */
export async function converse(
  model: Model,
  prompt: string,
  { tools: hasTools, maxSteps }: { tools: boolean; maxSteps: number },
  run: PromptRun,
): Promise<void> {
  if (!hasTools && run.access === 'edit') {
    const message = '"access": "edit" needs tools, and the runner has "tools": false. Remove one.';
    throw new StepFailure(message, { code: 'RUNNER_UNAVAILABLE', isPermanent: true });
  }
  const files = new FileTools(run);
  const tools = hasTools ? files.specs : [];
  const messages: ChatMessage[] = [{ role: 'user', text: prompt }];
  if (hasTools) messages.unshift({ role: 'instructions', text: INSTRUCTIONS });

  for (let step = 1; ; step++) {
    const reply = await model({ messages, tools, schema: run.schema });
    if (reply.calls.length === 0) {
      finish(reply.text, messages, files, run);
      return;
    }
    if (!hasTools) {
      run.output.add(reply.text);
      const message =
        'The model called a tool in place of an answer, and the runner has "tools": false. Remove that, or put what the model needs in the prompt.';
      throw new StepFailure(message, { code: 'RUNNER_FAILED' });
    }
    if (step === maxSteps) {
      const message = `The model had not answered after ${maxSteps} request(s). Narrow the prompt, or raise the runner's "maxSteps".`;
      throw new StepFailure(message, { code: 'TOO_MANY_STEPS', isPermanent: true });
    }
    for (const { name } of reply.calls) run.preview.using(name);
    messages.push(
      { role: 'assistant', ...reply },
      { role: 'tools', results: await files.answer(reply.calls) },
    );
  }
}

function finish(answer: string, messages: ChatMessage[], files: FileTools, run: PromptRun): void {
  // What a model says beside its tool calls is no answer, but is kept if it says nothing after them.
  const earlier = messages.flatMap(
    (message) => (message.role === 'assistant' && message.text) || [],
  );
  run.output.add(answer.trim() === '' ? earlier.join('\n\n') : answer);
  reportRefusals(files, run);
  if (answer.trim() !== '' || files.hasChangedFiles) return;
  const message = 'The model gave an empty answer. Try another model, or give the hook a "retry".';
  throw new StepFailure(message, { code: 'RUNNER_FAILED' });
}
