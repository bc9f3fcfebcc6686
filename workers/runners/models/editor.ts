import type { EditorRunner } from '../../../src/model/hooks/hook';
import { brief } from '../../output';
import { StepFailure, type PromptRun } from '../../step';
import type { Model } from './conversation';

/** The engine cancels the request when it stops the attempt. */
export function editorModel(
  { model }: EditorRunner,
  { engine, redactor, preview }: PromptRun,
): Model {
  return async ({ messages, tools }) => {
    const result = await engine.call('chat', { messages, tools, model });
    if (!('code' in result)) {
      preview.sayWhole(result.text);
      return result;
    }
    const { code, reason } = result;
    throw new StepFailure(brief(reason, redactor), {
      code,
      isSkip: code === 'NO_CONSENT',
      isPermanent: code !== 'RUNNER_FAILED',
    });
  };
}
