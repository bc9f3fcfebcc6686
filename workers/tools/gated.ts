import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { messageOf } from '../../src/base/codes';
import { textOf } from '../../src/base/json';
import type { HookAnswer } from '../../src/model/answers/answer';
import { joinContext } from '../../src/model/answers/join-context';
import { StepFailure, type PromptRun } from '../step';
import { ToolRefusal } from './tool-error';

type Input = Record<string, unknown>;

/** Puts one conversation's tool calls before the same gates as an agent's. */
export class GatedCalls {
  private readonly sessionID = randomUUID();
  private count = 0;

  constructor(private readonly run: PromptRun) {}

  async call(
    tool_name: string,
    given: Input,
    execute: (input: Input) => Promise<string>,
  ): Promise<string> {
    const { engine, event, redactor } = this.run;
    const show = (value: unknown): string => redactor.redactWithinJson(textOf(value));
    const tool_input = { ...given };
    if (typeof given.file_path === 'string') {
      tool_input.file_path = resolve(event.context.workspaceFolder, given.file_path);
    }
    const context = { toolCallsThisTurn: ++this.count };
    const call = {
      tool_name,
      tool_input,
      tool_use_id: randomUUID(),
      sessionID: this.sessionID,
      context,
    };
    const before = requireGoOn(
      await engine.call('gate', { hook_event_name: 'PreToolUse', ...call }),
    );
    if (before.decision === 'block' || before.decision === 'ask') {
      throw new ToolRefusal(joinContext(before.reason, before.additionalContext));
    }
    if (before.result !== undefined)
      return joinContext(show(before.result), before.additionalContext) ?? '';

    let failure: Error | undefined;
    const text = await execute(before.updatedInput ?? given).catch((error: unknown) => {
      failure = error as Error;
      return messageOf(error);
    });
    const after = requireGoOn(
      await engine.call('gate', {
        hook_event_name: 'PostToolUse',
        ...call,
        tool_input: before.updatedInput ?? tool_input,
        tool_response: text,
        tool_output: text,
        error: failure?.message,
      }),
    );
    const shown = after.decision === 'block' ? after.reason : show(after.updatedOutput ?? text);
    const result = joinContext(shown, before.additionalContext, after.additionalContext) ?? '';
    if (failure) throw Object.assign(failure, { message: result });
    return result;
  }
}

function requireGoOn(answer: HookAnswer): HookAnswer {
  if (answer.continue !== false) return answer;
  const message = `A gate ended the model's turn. ${answer.reason ?? ''}`;
  throw new StepFailure(message, { code: 'TOOL_REFUSED', isPermanent: true });
}
