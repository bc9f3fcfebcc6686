import type { HookAnswer } from '../../src/model/answers/answer';
import type { ActionOf } from '../../src/model/hooks/actions';
import type { ActionRun } from './action-run';
import { renderPrompt, sourcesOf } from './render-prompt';

export async function addContext(
  action: ActionOf<'additionalContext'>,
  run: ActionRun,
): Promise<HookAnswer> {
  const sources = { ...sourcesOf(run), isForAgent: true };
  const additionalContext = await renderPrompt(action.additionalContext, sources);
  if (!additionalContext.trim()) return {};
  run.output.add(additionalContext);
  return { additionalContext };
}
