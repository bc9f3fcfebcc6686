import { at, listAt } from '../../src/base/json';
import { ACTION_CHOICES } from '../../src/model/hooks/actions';

const COMMAND_FIRST = ACTION_CHOICES.toSorted(
  (a, b) => Number(b.key === 'command') - Number(a.key === 'command'),
);

/** Each kind of action, with the keys that go with it. */
export const KINDS: Record<string, { title: string; extras: string[] }> = {
  ...Object.fromEntries(
    COMMAND_FIRST.map(({ key, title, options }) => [key, { title, extras: options }]),
  ),
  steps: { title: 'Several steps', extras: [] },
  // A guard may have a `decision` too, so it has to be looked for first.
  guard: { title: 'Use a built-in guard', extras: ['except', 'decision', 'reason'] },
  decision: { title: 'Decide without a script', extras: ['reason'] },
};

export const ACTION_KEYS = [
  ...new Set(Object.entries(KINDS).flatMap(([kind, { extras }]) => [kind, ...extras])),
];

/** What a guard that only redacts has no use for. */
export const STOPPING_KEYS = ['decision', 'reason'];

export function isRuleKind(kind: string): boolean {
  return kind === 'guard' || kind === 'decision';
}

export function isPrompt(kind: string): boolean {
  return kind.startsWith('prompt');
}

/** Whether a hook, or one of its steps, sends a prompt. */
export function hasPrompt(hook: unknown): boolean {
  const actions = [hook, ...listAt(hook, 'steps')];
  return actions.some((each) => (at(each, 'prompt') ?? at(each, 'promptFile')) !== undefined);
}
