// Attempts for `startInProcess`, in place of what workers would do.
import { readAnswer } from '../../workers/answers/answer-fields';

/** The keys of a hook whose action is of no interest. */
export const ACTION = { command: 'true' };

/** A gate made with `says` gives its answer, read as a worker reads it. Any other hook succeeds. */
export function asSaid({ hook }) {
  const [program, , json] = hook.steps[0].command;
  return program === 'printf' ? { answer: readAnswer(JSON.parse(json)) } : undefined;
}

/** Attempts that last until `release`: those of the hooks named, or else all. */
export function heldAttempts(...ids) {
  let release;
  const released = new Promise((resolve) => (release = () => resolve(undefined)));
  const begun = [];
  function attempt(plan) {
    begun.push(plan.hook.id);
    return ids.length === 0 || ids.includes(plan.hook.id) ? released : asSaid(plan);
  }
  return { attempt, begun, release };
}

export const neverEnding = () => new Promise(() => undefined);
