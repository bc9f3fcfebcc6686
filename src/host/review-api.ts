import { CodedError, errorOf } from '../base/codes';
import { isObject } from '../base/json';
import { quote, suggest } from '../base/suggest';
import type { UndoOptions, UndoOutcome } from '../model/runs/changes';
import type { ReviewApi } from './api';
import type { EngineQuestions } from './roles';

type Check = [isValid: (value: unknown) => boolean, what: string];

const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
const FLAG: Check = [(value) => typeof value === 'boolean', 'true or false'];
const CHECKS = {
  session: [isText, "the start of a session's id"],
  since: [Number.isFinite, 'a time in milliseconds, as from Date.now()'],
  limit: [(value) => Number.isInteger(value) && Number(value) > 0, 'a whole number from 1'],
  files: [
    (value) => Array.isArray(value) && value.length > 0 && value.every(isText),
    'a list of one or more paths',
  ],
  doubtful: FLAG,
  andLater: FLAG,
} satisfies Record<string, Check>;

export function reviewApi({ askConfigured: ask }: EngineQuestions, folder: string): ReviewApi {
  async function move(
    direction: 'undo' | 'redo',
    id: string,
    options: UndoOptions,
  ): Promise<UndoOutcome> {
    const result = await ask('undoOrRedo', folder, checkedId(id), direction, options);
    if ('unavailable' in result) throw errorOf(result.unavailable);
    return result;
  }
  return {
    turns: async (filter = {}) =>
      ask('listTurns', folder, checked(filter, ['session', 'since', 'limit'])),
    turn: async (id) => ask('showTurn', folder, checkedId(id)),
    async diff(id, options = {}) {
      const result = await ask(
        'diff',
        folder,
        checkedId(id),
        checked(options, ['files', 'doubtful']),
      );
      if ('unavailable' in result) throw errorOf(result.unavailable);
      return result.diff;
    },
    undo: async (id, options = {}) =>
      move('undo', id, checked(options, ['files', 'doubtful', 'andLater'])),
    redo: async (id, options = {}) => move('redo', id, checked(options, ['files', 'andLater'])),
  };
}

function checkedId(id: string): string {
  if (isText(id)) return id;
  throw new CodedError('USAGE', 'Give the "id" of a turn or of a run, as a string.');
}

/** A misspelt `files` must not undo every file. */
function checked<Options>(options: Options, names: (keyof typeof CHECKS)[]): Options {
  if (!isObject(options)) throw new CodedError('USAGE', 'The options must be an object.');
  for (const [key, value] of Object.entries(options)) {
    const name = names.find((known) => known === key);
    if (!name)
      throw new CodedError('USAGE', `Unknown option ${quote(key)}. ${suggest(key, names)}`);
    const [isValid, what] = CHECKS[name];
    if (value !== undefined && !isValid(value))
      throw new CodedError('USAGE', `"${name}" must be ${what}.`);
  }
  return options;
}
