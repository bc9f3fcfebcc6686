import { pathAt } from './computed';
import type { PathUse } from './reading';

/** Its paths are as they were written. */
export type NamedUse = Omit<PathUse, 'command'>;

export function uses(how: PathUse['how'], paths: string[], isDeep = false): NamedUse[] {
  return paths.map((path) => ({ path, how, isDeep }));
}

/** Another file takes the place of the one at `path`. */
export function replacement(path: string, from: string): NamedUse {
  return { path, how: 'replace', isDeep: false, from };
}

export function resolvedIn(cwd: string, use: NamedUse): NamedUse {
  const { path, from } = use;
  return {
    ...use,
    path: pathAt(cwd, path),
    ...(from !== undefined && { from: pathAt(cwd, from) }),
  };
}
