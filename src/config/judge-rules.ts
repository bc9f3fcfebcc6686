// How `judge` bears on a hook's trigger and on its other keys.
import { misplaced, type Problem } from '../model/hooks/diagnostic';
import { NO_GATE } from '../model/hooks/gate-habits';
import { gateOf, type Trigger } from '../model/triggers';
import type { HookJson, StepJson } from './schema/hook-file';

const isPrompt = (step: StepJson): boolean => (step.prompt ?? step.promptFile) !== undefined;

/** For a hook on a trigger that has gates. */
export function runsInBackground(hook: HookJson): boolean {
  return hook.background === true || (!hook.judge && (hook.steps ?? [hook]).some(isPrompt));
}

export function* judgeProblems(hook: HookJson, trigger: Trigger): Generator<Problem> {
  const actions: StepJson[] = hook.steps ?? [hook];
  const canBlock = gateOf(trigger)?.block !== undefined;
  if (!hook.judge) {
    if (canBlock && (hook.judge ?? hook.background) === undefined && actions.some(isPrompt)) {
      const message = `This prompt ${NO_GATE}. To say that this is meant, add "background": true.`;
      yield { path: ['trigger'], message, warning: 'CONFIG_SUSPECT' };
    }
    return;
  }
  if (!actions.some(isPrompt))
    yield misplaced(
      'judge',
      'belongs beside a "prompt" or a "promptFile". A command or a module is a gate without it.',
    );
  if (!canBlock)
    yield misplaced(
      'judge',
      `cannot apply to ${trigger}, which nothing can block. Use a trigger such as PreToolUse, Stop or GitPreCommit.`,
    );
  if (hook.background)
    yield misplaced(
      'background',
      'cannot be true: nothing would wait for this judge. Remove either.',
    );
  if (hook.stageFixes)
    yield misplaced('stageFixes', 'cannot apply to a judge, which only reads. Remove it.');
  for (const [index, step] of actions.entries())
    if (isPrompt(step) && step.access === 'edit')
      yield misplaced(
        'access',
        'cannot be "edit": a judge only reads. Remove it.',
        hook.steps ? ['steps', index] : [],
      );
}
