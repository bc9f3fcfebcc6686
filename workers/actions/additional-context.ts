import type { HookAnswer } from '../../src/model/answers/answer';
import type { ActionOf } from '../../src/model/hooks/actions';
import type { ActionRun } from './action-run';
import { renderPrompt, sourcesOf } from './render-prompt';

export async function addContext(
  action: ActionOf<'additionalContext'>,
  run: ActionRun,
): Promise<HookAnswer> {
  const additionalContext = await renderPrompt(action.additionalContext, sourcesOf(run));
  run.output.add(additionalContext);
  return { additionalContext };
}
