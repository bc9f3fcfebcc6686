// What a step of a hook can do. The compiler asks each action for a row here, for its keys in
// `config/schema/hook-file.ts`, and for the function in `workers/actions` that carries it out.

export type Command = string | string[];

export type ShellName = 'sh' | 'bash' | 'cmd' | 'powershell' | 'pwsh';

export type Access = 'read' | 'edit';

export type Action =
  | { type: 'prompt'; prompt?: string; promptFile?: string; runner?: string; access: Access }
  | { type: 'command'; command: Command; shell?: ShellName; access?: 'edit' }
  | { type: 'module'; module: string; access?: 'edit' }
  | { type: 'additionalContext'; additionalContext: string };

export type ActionOf<Type extends Action['type']> = Extract<Action, { type: Type }>;

export type Step = Action & { if?: 'failed' };

type KeyOf<Own> = Own extends unknown ? Exclude<keyof Own, 'type'> : never;

/** The keys of actions in a hook file. `windows` is gone from the normal form. */
export type ActionKey = KeyOf<Action> | 'windows';

interface ActionTraits<Own extends Action> {
  /** Each key that chooses this action, with its title in the form. */
  chosenBy: Partial<Record<KeyOf<Own>, string>>;
  /** The keys that may stand beside that one. */
  options: (KeyOf<Own> | 'windows')[];
  defaults?: Partial<Own>;
  /** Which files it can change. Where that is `any`, it does not say which, and nothing can forbid it. */
  writes: 'any' | 'asItsRunner' | 'none';
  /** It only tells an agent something, so one must be waiting for it. */
  needsAgent?: true;
  /** For a list of hooks. */
  summary(action: Own): string;
  /** The file that it loads, which is approved and protected along with the hook. */
  file?(action: Own): string | undefined;
}

const ACTIONS: { [Type in Action['type']]: ActionTraits<ActionOf<Type>> } = {
  prompt: {
    chosenBy: { prompt: 'Send a prompt', promptFile: 'Send a prompt from a file' },
    options: ['runner', 'access'],
    defaults: { access: 'read' },
    writes: 'asItsRunner',
    summary: ({ prompt, promptFile }) => `prompt: ${prompt ?? promptFile ?? ''}`,
    file: ({ promptFile }) => promptFile,
  },
  command: {
    chosenBy: { command: 'Run a command' },
    options: ['access', 'shell', 'windows'],
    writes: 'any',
    summary: ({ command }) => [command].flat().join(' '),
  },
  module: {
    chosenBy: { module: 'Run a JavaScript module' },
    options: ['access'],
    writes: 'any',
    summary: ({ module }) => `module ${module}`,
    file: ({ module }) => module,
  },
  additionalContext: {
    chosenBy: { additionalContext: 'Tell the agent something' },
    options: [],
    writes: 'none',
    needsAgent: true,
    summary: ({ additionalContext }) => `context: ${additionalContext}`,
  },
};

export function traitsOfAction({ type }: Pick<Action, 'type'>): ActionTraits<Action> {
  return ACTIONS[type];
}

/** One for each key that chooses an action, with that action's traits. */
export const ACTION_CHOICES = (Object.keys(ACTIONS) as Action['type'][]).flatMap((type) => {
  const traits = traitsOfAction({ type });
  const titles = Object.entries(traits.chosenBy) as [ActionKey, string][];
  return titles.map(([key, title]) => ({ ...traits, type, key, title }));
});

export const ACTION_KEYS = ACTION_CHOICES.map(({ key }) => key);
