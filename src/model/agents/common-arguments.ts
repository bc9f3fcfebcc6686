// Ways to find the common arguments among a tool's own, for the dialects' tables of tools.
import { at, listAt, textOf } from '../../base/json';
import type { Argument, Json, ToolWords } from './dialect';

type Adds = NonNullable<ToolWords['adds']>;

export function argumentAt(input: Json, ...place: (string | number)[]): Argument {
  return { value: at(input, ...place), place };
}

/** Takes our name for each argument to the tool's. */
export function copies(names: Record<string, string>): Adds {
  return (input) => [argumentsAt(input, names)];
}

export function argumentsAt(
  input: Json,
  names: Record<string, string>,
  ...parent: (string | number)[]
): Record<string, Argument> {
  return Object.fromEntries(
    Object.entries(names).map(([ours, own]) => [ours, argumentAt(input, ...parent, own)]),
  );
}

/** One call for each entry of these arguments, each of which is a string or a list. */
export function eachOf(ours: string, ...lists: string[]): Adds {
  return (input) =>
    lists
      .flatMap((own) =>
        typeof input[own] === 'string'
          ? argumentAt(input, own)
          : listAt(input, own).map((_, index) => argumentAt(input, own, index)),
      )
      .map((argument) => ({ [ours]: argument }));
}

/** A shell tool whose command is a line, or a list of words. A line cannot be made words again. */
export function shellTool(own: string): ToolWords {
  return {
    name: 'Bash',
    adds(input) {
      const given = input[own];
      const command = Array.isArray(given)
        ? { value: given.map(shellWord).join(' ') }
        : argumentAt(input, own);
      return [{ command }];
    },
  };
}

export function shellWord(word: unknown): string {
  const text = textOf(word);
  return /^[^\s'"]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
