import type { Command } from './reading';
import { replacement, uses, type NamedUse } from './uses';

/** The headers of a unified diff, and of the patches that Codex's `apply_patch` takes. */
const FILE_HEADER =
  /^(?:(?:---|\+\+\+) (?:[ab]\/)?|\*\*\* (Add File|Update File|Delete File|Move to): )([^\t\r\n]+)/gm;

/** The files that a patch would change, if the line itself holds the patch. */
export function patchUses({ input = '', operands }: Command): NamedUse[] {
  const headers = [input, ...operands].flatMap((text) => [...text.matchAll(FILE_HEADER)]);
  return headers.flatMap(([, verb, path = ''], index) => {
    const previous = headers[index - 1]?.[2];
    if (path === '/dev/null' || (!verb && path === previous)) return [];
    if (verb === 'Move to' && previous) return replacement(path, previous);
    return uses(verb === 'Delete File' ? 'remove' : 'edit', [path]);
  });
}
