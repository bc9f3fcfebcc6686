// Which files are followed while an attempt runs.
import { existsSync } from 'node:fs';
import { realPath } from '../../base/paths';
import type { AttemptPlan } from '../../model/contracts/engine-worker';
import { traitsOfAction } from '../../model/hooks/actions';
import { isUndoable } from '../../model/hooks/hook';
import { isGateTrigger } from '../../model/triggers';

const MAX_EVENT_FILES = 2000;

export type Coverage = 'folder' | 'event' | 'none';

export function coverageOf(plan: AttemptPlan): Coverage {
  const { hook, files } = plan;
  if (isUndoable(hook)) return 'folder';
  // The files of any other call are about to be written by its caller, or are not the hook's to write.
  const isTheirs =
    isGateTrigger(hook.trigger) &&
    !['PostToolUse', 'Stop'].includes(hook.trigger) &&
    !hook.stageFixes;
  const mayWrite =
    !isTheirs && usesAny(plan, (type) => type === 'command') && files.some(existsSync);
  return mayWrite ? 'event' : 'none';
}

export function eventFilesOf({ files }: AttemptPlan): string[] {
  return files.slice(0, MAX_EVENT_FILES).map(realPath);
}

/** A bare model writes only through our file tools, which name each file first. */
export function startsPrograms(plan: AttemptPlan): boolean {
  return usesAny(plan, (type) => type !== 'openai' && type !== 'editor');
}

/** Whether a step runs code of the user's, or a prompt on such a runner. */
function usesAny({ hook, runners }: AttemptPlan, isSuch: (runnerType: string) => boolean): boolean {
  return hook.steps.some((step, index) => {
    const runner = runners[index];
    const { writes } = traitsOfAction(step);
    if (writes !== 'asItsRunner') return writes === 'any';
    return runner !== undefined && 'type' in runner && isSuch(runner.type);
  });
}
