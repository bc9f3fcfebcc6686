import type { HookAnswer } from '../../src/model/answers/answer';
import { mergeAnswers } from '../../src/model/answers/merge-answers';
import type { Action, ActionOf } from '../../src/model/hooks/actions';
import { StepFailure } from '../step';
import type { ActionRun } from './action-run';
import { addContext } from './additional-context';
import { runCommand } from './command';
import { runModule } from './module';
import { runPrompt } from './prompt';

/** A gate's action resolves with its answer, and any other with an empty one. */
type Perform<Own extends Action> = (action: Own, run: ActionRun) => Promise<HookAnswer>;

const PERFORMERS: { [Type in Action['type']]: Perform<ActionOf<Type>> } = {
  prompt: runPrompt,
  command: runCommand,
  module: runModule,
  additionalContext: addContext,
};

/** A gate whose `${diagnostics}` lacks some files does not pass in silence. */
export async function perform(action: Action, run: ActionRun): Promise<HookAnswer> {
  const { id, onError, background } = run.plan.hook;
  let doubt: string | undefined;
  const onUnchecked = (why: string): void => void (doubt = why);
  const answer = await (PERFORMERS[action.type] as Perform<Action>)(action, {
    ...run,
    onUnchecked,
  });
  if (doubt === undefined || background) return answer;
  if (onError === 'block' && answer.decision !== 'block') throw new StepFailure(doubt);
  run.output.add(doubt);
  const systemMessage = `The hook "${id}" may have missed problems. ${doubt}`;
  return mergeAnswers(answer, { systemMessage });
}
