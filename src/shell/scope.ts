// What a shell remembers from one command to the next, as far as the line itself tells.
import { setBounded } from '../base/bounded-map';
import { COMPUTED } from './computed';

const MAX_FOLDERS = 4;
const MAX_VARIABLES = 64;

export interface Scope {
  /** More than one after a `cd` that may not have happened. */
  folders: readonly string[];
  variables: ReadonlyMap<string, string>;
  /** `$0`, `$1` and so on. */
  positional?: readonly string[];
  /** Set after an `exit`, so that it adds nothing where two ways meet. */
  isOver?: boolean;
}

export function scopeAt(folder: string): Scope {
  return { folders: [folder], variables: new Map() };
}

export function withVariable(scope: Scope, name: string, value: string): Scope {
  const variables = new Map(scope.variables);
  // One that is forgotten counts as computed.
  setBounded(variables, name, value, MAX_VARIABLES);
  return { ...scope, variables };
}

/** What holds whichever of two ways the shell took. It is `a` itself if `b` adds nothing. */
export function either(a: Scope, b: Scope): Scope {
  if (a === b || b.isOver) return a;
  if (a.isOver) return b;
  const all = [...new Set([...a.folders, ...b.folders])];
  const folders = all.length > MAX_FOLDERS || all.includes(COMPUTED) ? [COMPUTED] : all;
  const names = a.variables === b.variables ? [] : [...a.variables.keys(), ...b.variables.keys()];
  const doubted = names.filter((name) => {
    const value = a.variables.get(name);
    return value !== COMPUTED && value !== b.variables.get(name);
  });
  const positional = a.positional === b.positional ? a.positional : undefined;
  const isSame = folders.length === a.folders.length && folders[0] === a.folders[0];
  if (isSame && doubted.length === 0 && positional === a.positional) return a;
  const variables = new Map(a.variables);
  for (const name of doubted) variables.set(name, COMPUTED);
  return { folders, variables, positional };
}
