// Filters that are each right, but that no call can satisfy together.
import { misplaced, type Problem } from '../../model/hooks/diagnostic';
import { SHELL_TOOLS } from '../../model/shell-tools';
import type { HookJson } from '../schema/hook-file';
import { spelled } from './meaning';
import { COMMON_TOOLS } from './tool-matcher';

const WRITERS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
const ABLE = {
  commands: SHELL_TOOLS,
  reads: [...SHELL_TOOLS, 'Read', 'Grep', 'WebFetch'],
  writes: [...SHELL_TOOLS, ...WRITERS],
};

/** For a hook on a tool's call, whose filters are in our spelling. */
export function* contradictionsIn(hook: HookJson): Generator<Problem> {
  const names = hook.matcher?.split('|') ?? [];
  const known = [...COMMON_TOOLS, ...SHELL_TOOLS, ...WRITERS];
  const isOnly = (kind: readonly string[]): boolean =>
    names.length > 0 && names.every((name) => kind.includes(name));
  if (hook.files) {
    const globs = spelled([hook.files].flat());
    const why = `looks only at a file tool's arguments, and never into a shell line. Write "writes": ${globs} or "reads": ${globs}.`;
    if (hook.commands || isOnly(SHELL_TOOLS)) yield misplaced('files', why);
    else if (names.includes('Bash') && !hook.guard)
      yield { ...misplaced('files', why), warning: 'CONFIG_SUSPECT' };
  }
  for (const key of ['commands', 'reads', 'writes'] as const) {
    if (!hook[key] || !isOnly(known) || names.some((name) => ABLE[key].includes(name))) continue;
    yield misplaced(key, `can never match a call of ${names.join(' or ')}. Remove the "matcher".`);
  }
  const [reads, writes] = [hook.reads, hook.writes].map((globs) => [globs ?? []].flat().join('\n'));
  if (hook.decision && hook.decision !== 'allow' && reads !== '' && reads === writes) {
    const why =
      'beside the same "reads" matches only a call that does both. Write one hook for each.';
    yield misplaced('writes', why);
  }
}
