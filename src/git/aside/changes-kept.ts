// A save may go on from an earlier one, or from the staged text that its editor has loaded. Its lines tell which.
import type { Content } from '../../base/file-content';
import { withoutLayout } from '../../base/layout';
import { linesOf } from '../../base/merge-lines';

/** How many of the changes from `base` to `older` are in `newer`, in whatever layout. It takes a shared new line to be `some`. */
export function changesKept(
  ...sides: [base: Content, older: Content, newer: Content]
): 'all' | 'some' | 'none' {
  const counts = new Map<string, [was: number, old: number, now: number]>();
  for (const side of [0, 1, 2] as const) {
    const lines = linesOf(sides[side].bytes.toString('latin1')).map(withoutLayout);
    for (const line of lines.filter(Boolean)) {
      const count = counts.get(line) ?? [0, 0, 0];
      count[side]++;
      counts.set(line, count);
    }
  }
  const all = [...counts];
  if (!all.some(([, [was, old, now]]) => old > was && now >= old)) return 'none';
  const wasTypedOn = (start: string): boolean =>
    all.some(([line, [, old, now]]) => now > old && line.startsWith(start));
  const hasAll = all.every(([line, [was, old, now]]) =>
    old > was ? now >= old || wasTypedOn(line) : old === was || now <= old,
  );
  return hasAll ? 'all' : 'some';
}
