import { statOf } from '../base/file-stats';
import { pathAt } from './computed';
import { has, valuesOf } from './options';
import { patchUses } from './patch-use';
import type { Command } from './reading';
import { uses, type NamedUse } from './uses';

/** Where git works, after each `-C`. */
export function gitFolderOf(command: Command): string {
  return valuesOf(command, 'directory').reduce(pathAt, command.cwd);
}

/** Only the files that it names. What a checkout or a merge writes is not known. */
export function gitUses(command: Command): NamedUse[] {
  const folder = gitFolderOf(command);
  const named = [...namedBy(command), ...uses('replace', valuesOf(command, 'output'))];
  return named.map(({ path, from, ...use }) => ({
    ...use,
    path: pathAt(folder, path),
    ...(from !== undefined && { from: pathAt(folder, from) }),
  }));
}

function namedBy(command: Command): NamedUse[] {
  const [subcommand, ...words] = command.operands;
  const afterDashes = command.operands.slice(command.beforeDashes ?? Infinity);
  if (has(command, 'dry-run', 'stat', 'name-only', 'name-status')) return [];
  switch (subcommand) {
    case 'show':
    case 'cat-file':
      return uses('read', [
        ...words.flatMap((word) => /:(.+)/.exec(word)?.[1] ?? []),
        ...afterDashes,
      ]);
    case 'diff':
    case 'blame':
      return uses(
        'mention',
        words.filter((word) => !word.includes('..') && /[./]/.test(word)),
      );
    case 'log':
      return uses('mention', has(command, 'patch') ? words : []);
    case 'grep':
      return uses('read', words.slice(has(command, 'regexp') ? 0 : 1), true);
    case 'add':
      return uses('read', words, true);
    case 'rm':
      // Without `--force`, git removes only what it can bring back.
      if (has(command, 'cached')) return [];
      return uses(has(command, 'force') ? 'remove' : 'move', words, has(command, 'recursive'));
    case 'mv': {
      const [sources, path = ''] = [words.slice(0, -1), words.at(-1)];
      const how = has(command, 'force') ? 'replace' : 'edit';
      const written = sources.map((from): NamedUse => ({ path, how, isDeep: false, from }));
      return [...uses('move', sources, true), ...written];
    }
    case 'restore':
      return uses('edit', has(command, 'staged') && !has(command, 'worktree') ? [] : words, true);
    case 'checkout':
      return uses('edit', checkedOut(command), true);
    case 'apply':
      return has(command, 'check') ? [] : patchUses(command);
    default:
      return [];
  }
}

/** Without `--`, the first word is a commit unless it is plainly a path. */
function checkedOut(command: Command): string[] {
  const { operands, beforeDashes } = command;
  if (beforeDashes !== undefined) return operands.slice(beforeDashes);
  if (has(command, 'b', 'B', 'orphan', 'track')) return [];
  const [, first = ''] = operands;
  const isPath = /[./]/.test(first) && statOf(pathAt(gitFolderOf(command), first)) !== undefined;
  return operands.slice(isPath ? 1 : 2);
}
