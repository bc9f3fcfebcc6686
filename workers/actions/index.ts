import type { HookAnswer } from '../../src/model/answers/answer';
import type { Action, ActionOf } from '../../src/model/hooks/actions';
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

export function perform(action: Action, run: ActionRun): Promise<HookAnswer> {
  return (PERFORMERS[action.type] as Perform<Action>)(action, run);
}
